//! The start of one document, with its chains and mistakes.

use maud::html;
use unicode_width::UnicodeWidthStr;

use crate::engine::Lab;
use crate::engine::results::chains::Chains;
use crate::error::{Error, Result};
use crate::interrupt;
use crate::render::charts::Figure;
use crate::render::charts::svg::{Canvas, FONT_SIZE, INK};
use crate::render::marked_text::{Word, legend, mark};
use crate::store::RunRecord;

const LETTERS: usize = 110;
/// That of a monospace font, with a little to spare.
const LETTER_WIDTH: f64 = 0.63 * FONT_SIZE;
const MOST_LINES: usize = 45;
const LINE_HEIGHT: f64 = 19.0;

/// Of the named document, or else of the first. `None` for a run without chains.
pub fn figure(lab: &Lab, run: &RunRecord, name: Option<&str>) -> Result<Option<Figure>> {
    let Some(chains) = Chains::find(lab, run)? else {
        return Ok(None);
    };
    let answers = chains.answers()?;
    let ids = answers.iter().map(|answer| &answer.key.id);
    let answer = answers
        .iter()
        .find(|answer| name.is_none_or(|name| answer.key.id == name))
        .ok_or_else(|| Error::unknown("document", name.unwrap_or_default(), ids))?;
    let document = answer.key;
    let letters = |word: &Word| word.iter().map(|piece| piece.text.width()).sum::<usize>() + 1;
    let mut lines: Vec<(usize, Vec<Word>)> = Vec::new();
    interrupt::check()?;
    let marked = mark(answer);
    interrupt::check()?;
    for word in marked.into_iter().flatten() {
        if lines.len() > MOST_LINES {
            break;
        }
        match lines
            .last_mut()
            .filter(|(used, _)| used + letters(&word) <= LETTERS)
        {
            Some((used, words)) => {
                *used += letters(&word);
                words.push(word);
            }
            None => lines.push((letters(&word), vec![word])),
        }
    }
    let extent = if lines.len() > MOST_LINES {
        "the start of "
    } else {
        ""
    };
    lines.truncate(MOST_LINES);
    let mut canvas = Canvas::default();
    for (at, (_, words)) in lines.iter().enumerate() {
        canvas.add(html! {
            text x="12" y=(LINE_HEIGHT * (at as f64 + 0.7)) font-family="monospace" {
                @for word in words {
                    @for piece in word {
                        tspan fill=(piece.colour.unwrap_or(INK)) font-weight=[piece.is_mistake.then_some("bold")] { (piece.text) }
                    }
                    " "
                }
            }
        });
    }
    let width = LETTER_WIDTH * lines.iter().map(|line| line.0).max().unwrap_or(0) as f64 + 24.0;
    let legend = legend(std::iter::once(document));
    let title = format!("Chains in {extent}{}. {legend}", document.id);
    Ok(Some(Figure::new(
        "chains",
        canvas.finish(&title, width, LINE_HEIGHT * lines.len() as f64 + 10.0),
    )))
}
