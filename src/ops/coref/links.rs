//! Each mention's link, beside the one that the key has.

use rayon::prelude::*;

use crate::coref::score::decisions::{Decision, Outcome, Traits, decisions, have_gold, traits};
use crate::coref::score::{Answer, Overlay};
use crate::coref::{Document, Span};
use crate::engine::results::chains::Chains;
use crate::engine::steps::expressions::column_of;
use crate::error::{Error, Result};
use crate::interrupt;
use crate::ops::data::export::rows_of;
use crate::store::{Rows, Value};
use crate::table::Column;

/// A mention of the response, or an anaphor of the key that it lacks.
pub struct Link<'a> {
    pub document: &'a Document,
    pub corpus: Option<&'a str>,
    pub id: String,
    /// The id of the key's mention that it stands for.
    pub id_in_key: Option<String>,
    /// Its first node, as the key counts them.
    pub start: usize,
    pub words: String,
    pub context: String,
    pub head: String,
    /// The closest earlier mention of its entity in the key, if there is a key, and in the response.
    pub gold: Option<String>,
    pub predicted: String,
    pub outcome: Outcome,
    pub traits: Traits,
    /// The resolver's score for the link.
    pub score: Option<f64>,
}

pub struct Links<'a> {
    pub links: Vec<Link<'a>>,
    /// Says why some have no outcome.
    pub note: Option<String>,
}

/// Rows of mentions, ready to be filtered and listed.
pub struct Listing {
    /// The first `shown` of them are shown unasked.
    pub columns: Vec<Column>,
    pub shown: usize,
    /// So many of those are shown where there is little room.
    pub essential: usize,
    pub is_mistake: Vec<bool>,
    pub note: Option<String>,
}

impl Listing {
    /// Shows only the essential columns. The result names the others that were shown.
    pub fn narrow(&mut self) -> Vec<&str> {
        let left_out = self.essential..std::mem::replace(&mut self.shown, self.essential);
        self.columns[left_out]
            .iter()
            .map(|column| column.name.as_str())
            .collect()
    }

    /// These rows, with the usual columns and the `extra` ones.
    pub fn rows(&self, rows: impl Iterator<Item = u32>, extra: &[String]) -> Result<Rows> {
        let mut shown = Vec::from_iter(&self.columns[..self.shown]);
        for name in extra {
            if shown.iter().any(|column| column.name == *name) {
                continue;
            }
            let found = self.columns.iter().find(|column| column.name == *name);
            let known = self.columns.iter().map(|column| &column.name);
            shown.push(found.ok_or_else(|| Error::unknown("column", name, known))?);
        }
        Ok(rows_of(&shown, rows))
    }
}

impl<'a> Links<'a> {
    pub fn of(chains: &'a Chains) -> Result<Self> {
        let (answers, sources) = (chains.answers()?, chains.sources());
        let has_gold = have_gold(&chains.keys());
        let of_document = |at: usize| {
            interrupt::check()?;
            Ok(links_of(
                &answers[at],
                chains.link_scores(at),
                sources[at],
                has_gold[at],
            ))
        };
        let links: Vec<Vec<Link>> = (0..answers.len())
            .into_par_iter()
            .map(of_document)
            .collect::<Result<_>>()?;
        let (documents, unjudged) = (has_gold.len(), has_gold.iter().filter(|has| !**has).count());
        Ok(Self {
            links: links.into_iter().flatten().collect(),
            note: (unjudged > 0).then(|| {
                format!("{unjudged} of {documents} documents mark no coreference, so their links have no outcome")
            }),
        })
    }

    pub fn listing(self) -> Listing {
        let column = |name: &str, value: fn(&Link) -> Value| {
            column_of(name, self.links.iter().map(value).collect())
        };
        let mut columns = vec![
            Column::from_numbers("row", (1..=self.links.len()).map(|row| row as f64)),
            column("document", |link| (&link.document.id).into()),
            column("anaph_context", |link| (&link.context).into()),
            column("gold", |link| link.gold.as_ref().into()),
            column("predicted", |link| (&link.predicted).into()),
            column("outcome", |link| link.outcome.name().into()),
        ];
        let essential = columns.len();
        columns.extend([
            column("head", |link| (&link.head).into()),
            column("kind", |link| link.traits.kind.into()),
            column("distance", |link| link.traits.distance.into()),
            column("score", |link| link.score.into()),
        ]);
        let shown = columns.len();
        columns.extend([
            column("size", |link| link.traits.size.into()),
            column("genre", |link| link.document.genre_name().into()),
            column("corpus", |link| link.corpus.into()),
            column("anaph_mention", |link| (&link.id).into()),
            column("anaph_words", |link| (&link.words).into()),
        ]);
        let is_mistake = self
            .links
            .iter()
            .map(|link| link.outcome.is_mistake())
            .collect();
        Listing {
            columns,
            shown,
            essential,
            is_mistake,
            note: self.note,
        }
    }
}

fn links_of<'a>(
    answer: &Answer<'a>,
    scores: &[Option<f32>],
    corpus: Option<&'a str>,
    has_gold: bool,
) -> Vec<Link<'a>> {
    let overlay = Overlay::of(answer);
    let text = &overlay.document.text;
    let decisions = decisions(&overlay.document, &overlay.response, has_gold);
    let words = |span: &Span| text.join(span.nodes());
    let antecedent = |span: Option<&Span>| span.map_or("(new)".into(), words);
    let score = |position: usize| scores.get(overlay.origins[position])?.map(f64::from);
    let link = |(decision, traits): (&Decision, Traits)| Link {
        document: answer.key,
        corpus,
        id: overlay.mention_id(decision.span),
        id_in_key: decision
            .partner
            .map(|partner| overlay.mention_id(&partner.span)),
        start: overlay.ends(decision.span)[0],
        words: words(decision.span),
        context: text.context(decision.span),
        head: text.form(traits.head).to_string(),
        gold: has_gold.then(|| antecedent(decision.gold)),
        predicted: antecedent(decision.predicted),
        outcome: decision.outcome,
        traits,
        score: decision.position.and_then(score),
    };
    decisions
        .iter()
        .zip(traits(&overlay.document, &decisions))
        .map(link)
        .collect()
}
