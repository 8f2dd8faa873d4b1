//! Turns the values of CorefUD's `Entity=` into mentions.

use foldhash::HashMap;

use crate::coref::format::brackets::{self, Bracket};
use crate::coref::format::{Fault, MAX_NESTING, too_deep};
use crate::coref::{Mention, Span};

/// Where an opening bracket has the fields that we read, as `global.Entity` declares.
pub struct Layout<'a> {
    pub fields: &'a str,
    /// `eid` is unique in the file, and GUM's `GRP` only in the document.
    pub ids_span_the_file: bool,
    id: usize,
    entity_type: Option<usize>,
    head: Option<usize>,
}

impl<'a> Layout<'a> {
    pub fn new(fields: &'a str) -> Result<Self, String> {
        let position = |name: &str| {
            fields
                .split('-')
                .position(|field| field.trim().eq_ignore_ascii_case(name))
        };
        let id = position("eid").or_else(|| position("GRP"));
        Ok(Self {
            fields,
            ids_span_the_file: position("eid").is_some(),
            id: id.ok_or_else(|| {
                format!("global.Entity must name the field eid or GRP, and has only '{fields}'")
            })?,
            entity_type: position("etype").or_else(|| position("entity")),
            head: position("head"),
        })
    }

    /// The ids of the entities whose mentions the marks open.
    pub fn opened_ids<'m>(&self, marks: &'m str) -> Vec<&'m str> {
        let items = brackets::split(marks).unwrap_or_default().into_iter();
        let bodies = items
            .filter(|item| item.0 != Bracket::Close)
            .map(|item| item.1);
        let labels = bodies.filter_map(|body| body.split('-').nth(self.id));
        labels.filter_map(piece_of).map(|(id, ..)| id).collect()
    }
}

/// A mention of the sentence being read.
struct Draft<'a> {
    id: &'a str,
    entity: u32,
    line: usize,
    runs: Vec<(usize, usize)>,
    pieces: usize,
    head: &'a str,
    entity_type: &'a str,
}

/// The marks of one document.
#[derive(Default)]
pub struct Marks<'a> {
    /// By id: the entity's number and the line where it first appears.
    entities: HashMap<&'a str, (u32, usize)>,
    drafts: Vec<Draft<'a>>,
    /// The open brackets: label, draft, piece and line.
    open: Vec<(&'a str, usize, usize, usize)>,
    /// Discontinuous drafts that lack a piece.
    waiting: Vec<usize>,
}

/// Splits `e1[2/3]` into the id, the piece and the number of pieces.
fn piece_of(label: &str) -> Option<(&str, usize, usize)> {
    let Some((id, rest)) = label.split_once('[') else {
        return Some((label, 1, 1));
    };
    let (piece, pieces) = rest.strip_suffix(']')?.split_once('/')?;
    Some((id, piece.parse().ok()?, pieces.parse().ok()?))
        .filter(|&(_, piece, pieces)| (1..=pieces).contains(&piece))
}

impl<'a> Marks<'a> {
    pub fn read(
        &mut self,
        marks: &'a str,
        layout: &Layout,
        node: usize,
        line: usize,
    ) -> Result<(), Fault> {
        let items = brackets::split(marks).ok_or_else(|| {
            Fault(
                line,
                format!("'Entity={marks}' is not brackets such as (e1-person-1, e1) or both"),
            )
        })?;
        let mut covering = self.open.len() + self.waiting.len();
        for (bracket, body) in items {
            if bracket == Bracket::Close {
                let label = body.split('-').nth(layout.id).unwrap_or(body);
                let opening = self
                    .open
                    .iter()
                    .rposition(|open| open.0 == label)
                    .ok_or_else(|| {
                        Fault(
                            line,
                            format!(
                                "'{body})' closes a mention that was not opened in this sentence"
                            ),
                        )
                    })?;
                let (_, draft, piece, _) = self.open.remove(opening);
                self.drafts[draft].runs[piece].1 = node;
                continue;
            }
            covering += 1;
            if covering > MAX_NESTING {
                return Err(too_deep(line));
            }
            let field = |at: Option<usize>| {
                at.and_then(|at| body.split('-').nth(at))
                    .unwrap_or_default()
            };
            let label = field(Some(layout.id));
            let at = self.draft_for(label, line)?;
            let draft = &mut self.drafts[at];
            (draft.head, draft.entity_type) = (field(layout.head), field(layout.entity_type));
            if bracket == Bracket::Open {
                self.open.push((label, at, draft.runs.len(), line));
            }
            draft.runs.push((node, node));
        }
        Ok(())
    }

    /// A new draft, or for a later piece the latest draft that waits for it.
    fn draft_for(&mut self, label: &'a str, line: usize) -> Result<usize, Fault> {
        let (id, piece, pieces) = piece_of(label)
            .filter(|(id, ..)| !id.is_empty())
            .ok_or_else(|| {
                Fault(
                    line,
                    format!("'{label}' is not an entity id such as e1 or e1[1/2]"),
                )
            })?;
        if piece == 1 {
            let next = self.entities.len() as u32;
            let entity = self.entities.entry(id).or_insert((next, line)).0;
            self.waiting
                .extend((pieces > 1).then_some(self.drafts.len()));
            self.drafts.push(Draft {
                id,
                entity,
                line,
                runs: Vec::new(),
                pieces,
                head: "",
                entity_type: "",
            });
            return Ok(self.drafts.len() - 1);
        }
        let fits = |draft: &Draft| {
            draft.id == id && draft.pieces == pieces && draft.runs.len() + 1 == piece
        };
        let place = self
            .waiting
            .iter()
            .rposition(|&draft| fits(&self.drafts[draft]));
        let place = place.ok_or_else(|| {
            Fault(
                line,
                format!("'{label}' has no piece before it in this sentence"),
            )
        })?;
        Ok(if piece == pieces {
            self.waiting.remove(place)
        } else {
            self.waiting[place]
        })
    }

    pub fn end_sentence(
        &mut self,
        mentions: &mut Vec<Mention>,
        warnings: &mut Vec<Fault>,
    ) -> Result<(), Fault> {
        if let Some(&(label, _, _, line)) = self.open.first() {
            return Err(Fault(
                line,
                format!("'({label}' opens a mention that is not closed in this sentence"),
            ));
        }
        for Draft {
            id,
            entity,
            line,
            runs,
            pieces,
            head,
            entity_type,
        } in self.drafts.drain(..)
        {
            if runs.len() < pieces {
                return Err(Fault(
                    line,
                    format!(
                        "a mention of {id} has {} of its {pieces} pieces",
                        runs.len()
                    ),
                ));
            }
            let span = Span::union(runs);
            let node = head
                .parse::<usize>()
                .ok()
                .and_then(|position| span.nodes().nth(position.checked_sub(1)?));
            if node.is_none() && !["", "_"].contains(&head) {
                let cause = format!(
                    "head '{head}' is not from 1 to {}, so this mention's first word stands for it",
                    span.size()
                );
                warnings.push(Fault(line, cause));
            }
            mentions.push(Mention {
                span,
                entity,
                head: node.map(|node| node as u32),
                entity_type: entity_type.into(),
            });
        }
        Ok(())
    }

    /// The line where each entity first appears, and its id.
    pub fn into_entities(self) -> Vec<(usize, &'a str)> {
        self.entities
            .into_iter()
            .map(|(id, (_, line))| (line, id))
            .collect()
    }
}
