//! The start of one document, with its chains and mistakes.

use maud::html;

use crate::engine::Lab;
use crate::engine::results::chains::Chains;
use crate::error::{Error, Result};
use crate::interrupt;
use crate::render::charts::Figure;
use crate::render::charts::fonts::{bold_width, text_width};
use crate::render::charts::picture::{Drawing, Picture};
use crate::render::charts::svg::{Canvas, INK, MARGIN};
use crate::render::marked_text::{Word, legend, mark};
use crate::store::RunRecord;

const USUAL_WIDTH: f64 = 700.0;
const MOST_LINES: usize = 45;
/// More than so many lines hold at any width of a page.
const MOST_WORDS: usize = 2000;
const LINE_HEIGHT: f64 = 17.0;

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
    interrupt::check()?;
    let mut words = Vec::from_iter(mark(answer).into_iter().flatten().take(MOST_WORDS + 1));
    interrupt::check()?;
    for piece in words.iter_mut().flatten() {
        piece.text = in_the_font(&piece.text);
    }
    let legend = in_the_font(&legend(std::iter::once(document)));
    let title = format!("Chains in {}. {legend}", document.id);
    let picture = Picture::new(&title, move |room| {
        draw(&words, room.unwrap_or(USUAL_WIDTH))
    });
    Ok(Some(Figure::new("chains", picture)))
}

/// The built-in font lacks the signs of a wrong link and of an empty node, and has these like them.
fn in_the_font(text: &str) -> String {
    text.replace('✗', "×").replace('∅', "Ø")
}

fn line_width(words: &[Word]) -> f64 {
    let spelt = |word: &Word| String::from_iter(word.iter().map(|piece| piece.text.as_str()));
    let bold = words.iter().flatten().filter(|piece| piece.is_mistake);
    let extra = bold.map(|piece| bold_width(&piece.text) - text_width(&piece.text));
    text_width(&Vec::from_iter(words.iter().map(spelt)).join(" ")) + extra.sum::<f64>()
}

fn draw(words: &[Word], room: f64) -> Drawing {
    let (mut canvas, mut rest) = (Canvas::default(), &words[..words.len().min(MOST_WORDS)]);
    let (mut width, mut y) = (room, 0.7 * LINE_HEIGHT);
    for _ in 0..MOST_LINES {
        if rest.is_empty() {
            break;
        }
        let fits = |&count: &usize| line_width(&rest[..count]) <= room - 2.0 * MARGIN;
        let line;
        (line, rest) = rest.split_at((2..=rest.len()).take_while(fits).last().unwrap_or(1));
        width = width.max(line_width(line) + 2.0 * MARGIN);
        canvas.add(html! {
            text x=(MARGIN) y=(format!("{y:.1}")) {
                @for word in line {
                    @for piece in word {
                        tspan fill=(piece.colour.unwrap_or(INK)) font-weight=[piece.is_mistake.then_some("bold")] { (piece.text) }
                    }
                    " "
                }
            }
        });
        y += LINE_HEIGHT;
    }
    if !rest.is_empty() || words.len() > MOST_WORDS {
        canvas.text(MARGIN, y - 4.0, "start", INK, "(the document goes on)");
        y += LINE_HEIGHT;
    }
    Drawing {
        canvas,
        width,
        height: y - 0.4 * LINE_HEIGHT,
    }
}
