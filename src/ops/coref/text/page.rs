//! The chains of plain text: the text itself with its mentions marked, and a list of them.

use crate::coref::{Document, Mention, entities};
use crate::engine::Lab;
use crate::engine::results::chains::Chains;
use crate::error::Result;
use crate::render::charts::svg::shortened;
use crate::render::format::Style;
use crate::render::marked_text::{legend, mark};
use crate::render::{Block, Page, Table};
use crate::store::{RunRecord, row};

/// More would scroll out of a terminal.
const MOST_SENTENCES: usize = 200;
const MOST_CHAINS: usize = 20;
/// What a short page has of a text that is too long to be shown whole.
const FEW_SENTENCES: usize = 2;
const FEW_CHAINS: usize = 7;
const LONGEST_NAME: usize = 30;
const LONGEST_LIST: usize = 50;

pub fn add(page: &mut Page, lab: &Lab, run: &RunRecord, style: &Style) -> Result<()> {
    let Some(chains) = Chains::find(lab, run)? else {
        return Ok(());
    };
    let answers = chains.answers()?;
    let sentences: usize = answers
        .iter()
        .map(|answer| answer.key.text.sentences().len())
        .sum();
    let (shown, most_chains) = match page.is_short && sentences > MOST_SENTENCES {
        true => (FEW_SENTENCES, FEW_CHAINS),
        false => (MOST_SENTENCES, MOST_CHAINS),
    };
    let mut room = shown;
    for answer in &answers {
        if room == 0 {
            break;
        }
        let mut sentences = mark(answer);
        sentences.truncate(room);
        room -= sentences.len();
        if answers.len() > 1 {
            page.paragraph(format!("{}:", answer.key.id));
        }
        page.blocks.push(Block::Marked(sentences));
    }
    let mut table = longest_chains(&chains.documents(), most_chains);
    if page.is_short {
        table = table.without(if answers.len() == 1 {
            &["document"]
        } else {
            &[]
        });
        table.cut_last_column(style);
    }
    page.table(table);
    let extent = match sentences > shown {
        true => format!(" These are the first {shown} of {sentences} sentences."),
        false => String::new(),
    };
    let legend = legend(chains.keys().into_iter());
    page.paragraph(format!(
        "{legend}{extent} For a file, add --out with .html, .txt, .csv, .jsonl or .conllu."
    ));
    Ok(())
}

fn longest_chains(documents: &[(&Document, &[Mention])], most: usize) -> Table {
    let mut chains = Vec::new();
    for &(document, mentions) in documents {
        let found = entities(document, mentions, 2).into_iter();
        chains.extend(found.map(|entity| (document, entity)));
    }
    chains.sort_by_key(|(_, entity)| std::cmp::Reverse(entity.mentions.len()));
    let title = if chains.len() > most {
        "The longest chains"
    } else {
        "Chains"
    };
    let rows = chains.iter().take(most).map(|(document, entity)| {
        row![
            &document.id,
            entity.number,
            shortened(&entity.name, LONGEST_NAME),
            entity.mentions.len(),
            shortened(&entity.aliases.join("; "), LONGEST_LIST)
        ]
    });
    Table::new(
        "chains",
        title,
        &["document", "chain", "name", "mentions", "aliases"],
    )
    .with_rows(rows)
}
