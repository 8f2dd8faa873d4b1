//! Stanza's `coref_chains`: each word lists the mentions over it, and says which of them start or end there.

use foldhash::HashMap;

use super::MAX_NESTING;
use crate::coref::{Mention, Span};

pub const ATTRIBUTE: &str = "coref_chains=";

#[derive(serde::Deserialize)]
pub struct Entry {
    /// The entity.
    pub index: u64,
    #[serde(default)]
    pub is_start: bool,
    #[serde(default)]
    pub is_end: bool,
}

/// Reads the form that CoNLL-U has, such as `unit-id0,start-repr-id1`.
pub fn entries(value: &str) -> Result<Vec<Entry>, String> {
    let entry = |text: &str| {
        let (place, rest) = text.split_once('-')?;
        let index = rest.trim_start_matches("repr-").strip_prefix("id")?;
        let (is_start, is_end) = match place {
            "unit" => (true, true),
            "start" => (true, false),
            "middle" => (false, false),
            "end" => (false, true),
            _ => return None,
        };
        let index = index.parse().ok()?;
        Some(Entry {
            index,
            is_start,
            is_end,
        })
    };
    let entries: Option<Vec<Entry>> = value.split_terminator(',').map(entry).collect();
    entries.ok_or_else(|| {
        format!("'{ATTRIBUTE}{value}' is not a list such as unit-id0,start-repr-id1")
    })
}

/// Gathers one document's mentions, word by word.
#[derive(Default)]
pub struct Chains {
    entities: HashMap<u64, u32>,
    /// The index and the first node of each open mention.
    open: Vec<(u64, usize)>,
    mentions: Vec<Mention>,
}

impl Chains {
    pub fn read(&mut self, mut entries: Vec<Entry>, node: usize) -> Result<(), String> {
        let starts = entries.iter().filter(|entry| entry.is_start).count();
        if self.open.len() + starts > MAX_NESTING {
            return Err(super::too_deep(0).1);
        }
        // A mention that only ends here began earlier, so it is closed before any other is opened.
        entries.sort_by_key(|entry| (entry.is_start, !entry.is_end));
        for Entry {
            index,
            is_start,
            is_end,
        } in entries
        {
            if is_start {
                let next = self.entities.len() as u32;
                self.entities.entry(index).or_insert(next);
                self.open.push((index, node));
            }
            if is_end {
                let latest = self.open.iter().rposition(|open| open.0 == index);
                let unopened = || format!("a mention of chain {index} ends, and none has started");
                let (_, first) = self.open.remove(latest.ok_or_else(unopened)?);
                let entity = self.entities[&index];
                self.mentions
                    .push(Mention::new(Span::new(first, node), entity));
            }
        }
        Ok(())
    }

    /// The mentions since the last sentence ended.
    pub fn end_sentence(&mut self) -> Result<Vec<Mention>, String> {
        match self.open.first() {
            Some((index, _)) => Err(format!(
                "a mention of chain {index} does not end in its sentence"
            )),
            None => Ok(std::mem::take(&mut self.mentions)),
        }
    }
}
