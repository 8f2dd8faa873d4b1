//! Charts, drawn as SVG or for a terminal.

mod axis;
pub mod curves;
mod export;
pub mod fonts;
mod frame;
pub mod heat_map;
pub mod panels;
pub mod picture;
pub mod rows;
pub mod svg;
pub mod terminal;
pub mod tree;

use picture::Picture;

pub use export::FigureFormat;

pub struct Figure {
    pub name: String,
    pub picture: Picture,
}

impl Figure {
    pub fn new(name: &str, picture: Picture) -> Self {
        Self {
            name: name.to_string(),
            picture,
        }
    }
}
