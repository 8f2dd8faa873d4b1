//! A figure in a terminal: as an image where the terminal shows those, and else in characters.

mod curves;
mod heat_map;
mod image;
mod rows;
mod sheet;

use anstyle::Style;

use super::picture::{Layout, Picture};
use super::svg::shortened;
use crate::error::Result;
use crate::render::format::wrap;
use sheet::Sheet;

pub use image::ImageProtocol;

/// A wider drawing is no easier to read.
const WIDEST: usize = 120;

#[derive(Debug, Clone, Copy)]
pub struct Screen {
    /// In characters.
    pub width: usize,
    pub height: usize,
    pub colour: bool,
    pub images: Option<ImageProtocol>,
}

/// What to send to the terminal. No escape sequence in it comes from a user's text.
#[derive(Debug, Clone)]
pub enum Drawn {
    Image(String),
    Characters(String),
}

pub(super) trait InCharacters {
    fn write(&self, sheet: &mut Sheet);
}

impl Screen {
    /// `None` if it takes characters, and the picture has no such form.
    pub fn draw(self, picture: &Picture, layout: Layout) -> Result<Option<Drawn>> {
        if let Some(protocol) = self.images {
            let escapes = protocol.escapes(picture.svg(layout), self)?;
            return Ok(Some(Drawn::Image(escapes)));
        }
        let Some(chart) = &picture.in_characters else {
            return Ok(None);
        };
        let mut sheet = Sheet::new(self.width.min(WIDEST), self.colour);
        let title = shortened(layout.title.unwrap_or(&picture.title), 400);
        for line in wrap(title.trim(), sheet.width).lines() {
            sheet.text(0, line, Style::new().bold());
            sheet.end_line();
        }
        chart.write(&mut sheet);
        Ok(Some(Drawn::Characters(sheet.finish())))
    }
}
