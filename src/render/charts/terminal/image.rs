//! A figure as an inline image.

use kitty_graphics_protocol::{Action, Command, ImageFormat, get_window_size};

use crate::error::{Error, Result};
use crate::render::charts::FigureFormat;

/// With so many of the PNG's pixels in a column, its letters are about as large as the terminal's.
const PIXELS_IN_A_COLUMN: u32 = 20;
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
    /// The escape sequences that show a figure in at most `columns`. Its height follows from its shape.
    pub(super) fn escapes(self, svg: String, columns: usize) -> Result<String> {
        let png = FigureFormat::Png.bytes(svg)?;
        let number = |at: usize| {
            png[at..]
                .first_chunk()
                .copied()
                .map_or(1, u32::from_be_bytes)
        };
        let [width, height] = SIZE_AT.map(number);
        let columns = width.div_ceil(PIXELS_IN_A_COLUMN).min(columns as u32);
        let escapes = match self {
            Self::Iterm => iterm2img::from_bytes(png)
                .width(columns.into())
                .inline(true)
                .build(),
            Self::Kitty => Command::builder()
                .action(Action::TransmitAndDisplay)
                .format(ImageFormat::Png)
                .display_area(
                    columns,
                    lines_for(columns, f64::from(height) / f64::from(width)),
                )
                .quiet(NO_RESPONSE)
                .build()
                .serialize_chunked(&png)
                .map_err(Error::failed)?
                .collect(),
        };
        Ok(escapes + "\n")
    }
}

/// The lines that keep an image's shape, which older releases of kitty do not work out for themselves.
fn lines_for(columns: u32, height_over_width: f64) -> u32 {
    let cell = get_window_size()
        .ok()
        .map(|window| [window.cell_width(), window.cell_height()]);
    let [width, height] = cell
        .filter(|cell| !cell.contains(&0))
        .unwrap_or([1, 2])
        .map(f64::from);
    (f64::from(columns) * width * height_over_width / height)
        .round()
        .max(1.0) as u32
}
