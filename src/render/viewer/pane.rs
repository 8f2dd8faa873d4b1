//! One side of a document in the viewer: the list of its entities, and the text with their mentions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use foldhash::HashMap;
use maud::{Markup, PreEscaped, Render, html};

use super::Row;
use crate::coref::score::KEY;
use crate::coref::score::errors::{ErrorType, Located};
use crate::coref::{Document, Entity, Mention, Span, Surface, entities};
use crate::render::charts::svg::shortened;

/// As many as the style has.
const COLOURS: usize = 10;
/// The other entities are folded away.
const MOST_LISTED: usize = 30;
const MOST_ALIASES: usize = 6;
const LONGEST_NAME: usize = 40;

pub struct Pane<'a> {
    document: usize,
    side: usize,
    /// The largest first.
    entities: Vec<Entity<'a>>,
    /// Those of the entities.
    colours: Vec<usize>,
    /// The type and the number of each error that concerns a mention.
    errors: HashMap<Span, Vec<(ErrorType, usize)>>,
}

/// One run of a mention's nodes. Elements must nest, so it is cut where another that began earlier ends.
struct Piece<'a> {
    last: usize,
    span: &'a Span,
    /// Its place among the pane's entities.
    rank: usize,
}

/// With a sign for each control character, which a browser would hide.
pub fn shown(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() && !letter.is_whitespace(),
        "\u{fffd}",
    )
}

impl<'a> Pane<'a> {
    pub fn new(
        number: usize,
        side: usize,
        document: &Document,
        mentions: &'a [Mention],
        least: usize,
    ) -> Self {
        let mut entities = entities(document, mentions, least);
        entities.sort_by_key(|entity| Reverse(entity.mentions.len()));
        Self {
            document: number,
            side,
            colours: (0..entities.len()).map(|rank| rank % COLOURS).collect(),
            entities,
            errors: HashMap::default(),
        }
    }

    pub fn title(&self) -> &'static str {
        if self.side == KEY { "Key" } else { "Response" }
    }

    /// Each entity takes the colour of the one that shares most of its mentions, unless a larger has taken that.
    pub fn take_colours_of(&mut self, other: &Self) {
        let mut ranks = HashMap::default();
        for (rank, entity) in other.entities.iter().enumerate() {
            ranks.extend(entity.mentions.iter().map(|mention| (&mention.span, rank)));
        }
        let (mut taken, mut spare) = (BTreeSet::new(), other.entities.len().min(COLOURS / 2)..);
        for (entity, colour) in self.entities.iter().zip(&mut self.colours) {
            let mut shared: BTreeMap<usize, usize> = BTreeMap::new();
            for &rank in entity
                .mentions
                .iter()
                .filter_map(|mention| ranks.get(&mention.span))
            {
                *shared.entry(rank).or_default() += 1;
            }
            let closest = shared.into_iter().min_by_key(|&(_, count)| Reverse(count));
            *colour = match closest {
                Some((rank, _)) if taken.insert(rank) => other.colours[rank],
                _ => spare.next().unwrap_or_default() % COLOURS,
            };
        }
    }

    pub fn mark(&mut self, errors: &[Located]) {
        for (number, Located { error, spans }) in errors.iter().enumerate() {
            for span in &spans[self.side] {
                self.errors
                    .entry(span.clone())
                    .or_default()
                    .push((*error, number));
            }
        }
    }

    /// The id of an entity's first mention.
    fn anchor(&self, rank: usize) -> String {
        format!(
            "{}-{}-{}",
            self.title(),
            self.document + 1,
            self.entities[rank].number
        )
    }

    fn class(&self, rank: usize) -> String {
        match self.entities[rank].mentions.len() {
            1 => "single".to_string(),
            _ => format!("c{}", self.colours[rank]),
        }
    }

    pub fn list(&self) -> Markup {
        let item = |rank: usize| {
            let entity = &self.entities[rank];
            let aliases = entity.aliases.iter().take(MOST_ALIASES);
            let aliases = Vec::from_iter(aliases.map(|alias| shortened(alias, LONGEST_NAME)));
            let more = entity.aliases.len() - aliases.len();
            html! {
                li {
                    a class=(self.class(rank)) data-entity=(entity.number) href={ "#" (self.anchor(rank)) } {
                        bdi { (shortened(&entity.name, LONGEST_NAME)) }
                    }
                    data value=(entity.mentions.len()) title="Mentions" { (entity.mentions.len()) }
                    @if !aliases.is_empty() {
                        small dir="auto" { (aliases.join("; ")) @if more > 0 { "; and " (more) " more" } }
                    }
                }
            }
        };
        let (all, listed) = (self.entities.len(), self.entities.len().min(MOST_LISTED));
        html! {
            div data-side=(self.title()) {
                @if all == 0 { p { "No entity." } }
                ul { @for rank in 0..listed { (item(rank)) } }
                @if all > listed {
                    details { summary { (all - listed) " more" } ul { @for rank in listed..all { (item(rank)) } } }
                }
            }
        }
    }

    /// One for each row. Their text is the surface's, and nothing else.
    pub fn passages(&self, surface: &Surface, rows: &[Row]) -> Vec<Markup> {
        let mut starting: BTreeMap<usize, Vec<Piece>> = BTreeMap::new();
        for (rank, entity) in self.entities.iter().enumerate() {
            for Mention { span, .. } in &entity.mentions {
                for (first, last) in span.runs() {
                    starting
                        .entry(first)
                        .or_default()
                        .push(Piece { last, span, rank });
                }
            }
        }
        let (mut open, mut waiting): (Vec<Piece>, Vec<Piece>) = (Vec::new(), Vec::new());
        let passage = |row: &Row| {
            let (mut out, mut done) = (String::new(), row.bytes.start);
            let mut write_until = |byte: usize, out: &mut String| {
                shown(&surface.text[done..byte]).render_to(out);
                done = byte;
            };
            for node in row.nodes.clone() {
                waiting.extend(starting.remove(&node).unwrap_or_default());
                waiting.sort_by_key(|piece| Reverse(piece.last));
                for piece in waiting.drain(..) {
                    write_until(surface.nodes[node].start, &mut out);
                    self.write_opening(&piece, node, &mut out);
                    open.push(piece);
                }
                let ends = |piece: &Piece| piece.last == node || node + 1 == row.nodes.end;
                for piece in open.drain(open.iter().position(ends).unwrap_or(open.len())..) {
                    write_until(surface.nodes[node].end, &mut out);
                    out.push_str("</span>");
                    waiting.extend((piece.last > node).then_some(piece));
                }
            }
            write_until(row.bytes.end, &mut out);
            html! { p data-side=(self.title()) dir="auto" { (PreEscaped(out)) } }
        };
        rows.iter().map(passage).collect()
    }

    /// Nothing of the user's is in the tag.
    fn write_opening(&self, &Piece { span, rank, .. }: &Piece, node: usize, out: &mut String) {
        let (entity, class) = (&self.entities[rank], self.class(rank));
        let rest = if node == span.first() { "" } else { " rest" };
        write!(
            out,
            r#"<span class="{class}{rest}" data-entity="{}""#,
            entity.number
        )
        .ok();
        if node == span.first() && std::ptr::eq(span, &entity.mentions[0].span) {
            write!(out, r#" id="{}""#, self.anchor(rank)).ok();
        }
        if let Some(errors) = self.errors.get(span) {
            let names = errors
                .iter()
                .map(|(error, number)| format!("{}-{number}", error.name()));
            let meanings = errors.iter().map(|(error, _)| error.meaning());
            let (names, meanings) = (
                Vec::from_iter(names).join(" "),
                Vec::from_iter(meanings).join("; "),
            );
            write!(out, r#" data-errors="{names}" title="{meanings}""#).ok();
        }
        out.push('>');
    }
}
