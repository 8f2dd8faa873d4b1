//! The people whom a text names, and which of its names cannot be one person's.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::english::{self, Gender};
use super::name::{Name, NameReader};
use crate::coref::Span;
use crate::coref::dialogue::Dialogue;
use crate::coref::features::analysis::{Role, Syntax};
use crate::coref::systems::link::ScoredPair;

/// The most names with one word that are compared, so that time stays linear.
const NAMESAKES: usize = 32;
/// Numbers of a name's mentions.
const OFTEN: usize = 4;
const HABITUAL: usize = 12;
const MENTIONS_PER_VOTE: usize = 30;

/// One way to call a person, wherever the text has it.
pub struct Appellation {
    name: Name,
    pub mentions: Vec<usize>,
    pub gender: Option<Gender>,
    /// Whether the narration uses it too often for it to be the narrator's own.
    pub is_third_person: bool,
    /// Whether it stands for one entity throughout the text. Any other only keeps a person from taking a second name.
    pub is_fixed: bool,
}

#[derive(Default)]
pub struct Cast {
    pub appellations: Vec<Appellation>,
    /// By mention: the gender of a "he" or a "she".
    pub genders: Vec<Option<Gender>>,
    /// By mention: whether it is the "I" of the narration.
    pub narrates: Vec<bool>,
    /// The appellations under the first letters of each of their words, and of those words' full forms.
    by_start: HashMap<String, Vec<usize>>,
}

fn starts(name: &Name) -> impl Iterator<Item = String> {
    let words = name.words.iter().map(String::as_str);
    let full = english::full_forms(&name.words[0]).map(|full| -> &str { full });
    words.chain(full).map(|word| word.chars().take(3).collect())
}

impl Cast {
    /// A name is a person's if it has a title, if "he" or "she" refers to it, or if it is part of such a name.
    /// Those are fixed. So is any other, such as a town's, if it is habitual.
    pub fn new(
        syntax: &Syntax,
        spans: &[Span],
        dialogue: Option<&Dialogue>,
        pairs: &[ScoredPair],
    ) -> Self {
        let gender = |span: &Span| {
            english::pronoun_gender(&syntax.words[span.first()].form).filter(|_| span.size() == 1)
        };
        let genders = Vec::from_iter(spans.iter().map(gender));
        let is_narrated = |at: usize| dialogue.is_some_and(|it| !it.is_quoted(spans[at].first()));
        let votes = gender_votes(&genders, pairs);
        let appellation = |(name, mentions): (Name, Vec<usize>)| Appellation {
            gender: name
                .title
                .and_then(|title| title.gender)
                .or(voted_gender(&mentions, &votes)),
            is_third_person: mentions.iter().filter(|&&at| is_narrated(at)).count() >= OFTEN,
            is_fixed: false,
            name,
            mentions,
        };
        let mut all = Self::of(names(syntax, spans).into_iter().map(appellation).collect());
        let is_personal = |it: &Appellation| it.gender.is_some() || it.name.title.is_some();
        let is_fixed = |(at, it): (usize, &Appellation)| {
            let mut others = all.namesakes(at).map(|other| &all.appellations[other]);
            is_personal(it)
                || it.mentions.len() >= HABITUAL
                || others.any(|other| is_personal(other) && it.name.is_part_of(&other.name))
        };
        let are_fixed = Vec::from_iter(all.appellations.iter().enumerate().map(is_fixed));
        for (it, is_fixed) in all.appellations.iter_mut().zip(are_fixed) {
            it.is_fixed = is_fixed;
        }
        let narrates =
            |at: usize| is_narrated(at) && Role::of_span(syntax, &spans[at]) == Some(Role::Speaker);
        Self {
            genders,
            narrates: (0..spans.len()).map(narrates).collect(),
            ..all
        }
    }

    fn of(appellations: Vec<Appellation>) -> Self {
        let mut by_start: HashMap<String, Vec<usize>> = HashMap::default();
        for (at, it) in appellations.iter().enumerate() {
            for start in starts(&it.name) {
                by_start.entry(start).or_default().push(at);
            }
        }
        for namesakes in by_start.values_mut() {
            namesakes.dedup();
            namesakes.sort_by_key(|&at| Reverse(appellations[at].mentions.len()));
            namesakes.truncate(NAMESAKES);
        }
        Self {
            appellations,
            by_start,
            ..Self::default()
        }
    }

    /// The others that may have a word in common with it. One may come twice.
    fn namesakes(&self, at: usize) -> impl Iterator<Item = usize> {
        let lists =
            starts(&self.appellations[at].name).filter_map(|start| self.by_start.get(&start));
        lists.flatten().copied().filter(move |&other| other != at)
    }

    /// The longer and shorter forms of a name that are fixed, the commonest first.
    pub fn variants(&self, at: usize) -> Vec<usize> {
        let own = &self.appellations[at];
        let is_variant = |&other: &usize| {
            let its = &self.appellations[other];
            its.is_fixed && own.is_variant_of(its) && !self.conflict(at, other)
        };
        let mut variants = Vec::from_iter(self.namesakes(at).filter(is_variant));
        variants.sort_by_key(|&other| (Reverse(self.appellations[other].mentions.len()), other));
        variants.dedup();
        variants
    }

    /// Whether it is short for the names of two people, as `Miss Bennet` is.
    pub fn is_ambiguous(&self, at: usize) -> bool {
        let variants = self.variants(at);
        let mut others = variants.iter().skip(1);
        others.any(|&other| self.conflict(variants[0], other))
    }

    /// Whether two names cannot be one person's. The more often both are used, the better they must fit.
    pub fn conflict(&self, a: usize, b: usize) -> bool {
        let [first, second] = [a, b].map(|at| &self.appellations[at]);
        let (one, other) = (&first.name, &second.name);
        let uses = first.mentions.len().min(second.mentions.len());
        let has_both = |at: usize| {
            let full = &self.appellations[at];
            [first, second]
                .iter()
                .all(|it| it.name.is_part_of(&full.name) && !it.contradicts(full))
        };
        if first.contradicts(second) {
            true
        } else if first.is_variant_of(second) || self.namesakes(a).any(has_both) {
            // A text that keeps saying both `Mr. Knightley` and `Mr. John Knightley` does so to tell them apart, and
            // its `Mrs. Bennet` is not its `Jane Bennet`.
            let are_kin =
                one.title.is_some() && one.title == other.title && one.words[0] != other.words[0];
            are_kin && uses >= HABITUAL
                || one.has_title("mrs lady") != other.has_title("mrs lady") && uses >= OFTEN
        } else {
            // Nothing shows that `Tom` is `Mr. Harper`, but he may be.
            let complement = one.title.is_some() != other.title.is_some()
                && one.words.len() + other.words.len() == 2;
            uses >= OFTEN || !complement
        }
    }
}

impl Appellation {
    fn is_variant_of(&self, other: &Self) -> bool {
        self.name.is_part_of(&other.name) || other.name.is_part_of(&self.name)
    }

    fn contradicts(&self, other: &Self) -> bool {
        let titles = self.name.title.zip(other.name.title);
        self.gender.zip(other.gender).is_some_and(|(a, b)| a != b)
            || titles.is_some_and(|(a, b)| a.is_exclusive && b.is_exclusive && a != b)
    }
}

/// Each name with its mentions, in the order of the text.
fn names(syntax: &Syntax, spans: &[Span]) -> Vec<(Name, Vec<usize>)> {
    let (reader, mut found) = (
        NameReader::new(syntax),
        HashMap::<Name, Vec<usize>>::default(),
    );
    for (at, span) in spans.iter().enumerate() {
        // With the head of a mention around it, it is only a part of that one.
        let is_around = |outer: &Span| outer.encloses(span) && span.contains(syntax.head(outer));
        if let Some(name) = reader
            .read(span)
            .filter(|_| !spans[at.saturating_sub(2)..at].iter().any(is_around))
        {
            found.entry(name).or_default().push(at);
        }
    }
    let mut found = Vec::from_iter(found);
    found.sort_unstable_by_key(|it| it.1[0]);
    found
}

/// By mention and gender: how many pronouns have it as their likeliest antecedent.
fn gender_votes(genders: &[Option<Gender>], pairs: &[ScoredPair]) -> Vec<[usize; 2]> {
    let mut votes = vec![[0; 2]; genders.len()];
    for of_anaphor in pairs.chunk_by(|a, b| a.anaphor == b.anaphor) {
        let best = of_anaphor
            .iter()
            .rev()
            .max_by(|a, b| a.score.total_cmp(&b.score));
        if let Some(best) = best.filter(|best| best.score > 0.5)
            && let Some(gender) = genders[best.anaphor as usize]
        {
            votes[best.candidate as usize][gender as usize] += 1;
        }
    }
    votes
}

/// One that has over two thirds of the votes, unless they are so few that they may all be mistakes.
fn voted_gender(mentions: &[usize], votes: &[[usize; 2]]) -> Option<Gender> {
    let count = |gender: Gender| {
        mentions
            .iter()
            .map(|&at| votes[at][gender as usize])
            .sum::<usize>()
    };
    let all = count(Gender::Masculine) + count(Gender::Feminine);
    let is_clear = |&gender: &Gender| {
        3 * count(gender) > 2 * all && MENTIONS_PER_VOTE * count(gender) >= mentions.len()
    };
    [Gender::Masculine, Gender::Feminine]
        .into_iter()
        .find(is_clear)
}
