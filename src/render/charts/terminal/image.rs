//! A figure as an inline image.

use kitty_graphics_protocol::{Action, Command, ImageFormat, get_window_size};

use super::Screen;
use crate::error::{Error, Result};
use crate::render::charts::FigureFormat;

/// With so many of the PNG's pixels in a column, its letters are about as large as the terminal's.
const PIXELS_IN_A_COLUMN: f64 = 20.0;
/// A tall figure shrinks so far to fit the screen, and then scrolls.
const SMALLEST_SCALE: f64 = 0.65;
/// For the text after the figure, and the prompt.
const SPARE_LINES: usize = 3;
/// Where a PNG's header has its width and its height.
const SIZE_AT: [usize; 2] = [16, 20];
/// Keeps the terminal from answering, since its answer would be read as typing.
const NO_RESPONSE: u8 = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ImageProtocol {
    Kitty,
    Iterm,
}

impl ImageProtocol {
    /// The escape sequences that show a figure.
    pub(super) fn escapes(self, svg: String, screen: Screen) -> Result<String> {
        let png = FigureFormat::Png.bytes(svg)?;
        let number = |at: usize| {
            png[at..]
                .first_chunk()
                .copied()
                .map_or(1, u32::from_be_bytes)
        };
        let [width, height] = SIZE_AT.map(number).map(f64::from);
        let lines_in_a_column = cell_shape() * height / width;
        let natural = (width / PIXELS_IN_A_COLUMN).min(screen.width as f64);
        let fitting = screen.height.saturating_sub(SPARE_LINES) as f64 / lines_in_a_column;
        let columns = fitting.clamp(SMALLEST_SCALE * natural, natural).round();
        let lines = (columns * lines_in_a_column).round().max(1.0);
        let escapes = match self {
            Self::Iterm => iterm2img::from_bytes(png)
                .width(columns as u64)
                .inline(true)
                .build(),
            Self::Kitty => Command::builder()
                .action(Action::TransmitAndDisplay)
                .format(ImageFormat::Png)
                // Older releases of kitty do not work out the lines for themselves.
                .display_area(columns as u32, lines as u32)
                .quiet(NO_RESPONSE)
                .build()
                .serialize_chunked(&png)
                .map_err(Error::failed)?
                .collect(),
        };
        Ok(escapes + "\n")
    }
}

/// The width of a character's cell over its height.
fn cell_shape() -> f64 {
    let cell = get_window_size()
        .ok()
        .map(|window| [window.cell_width(), window.cell_height()]);
    let [width, height] = cell.filter(|cell| !cell.contains(&0)).unwrap_or([1, 2]);
    f64::from(width) / f64::from(height)
}
