//! A figure as an inline image.

use kitty_graphics_protocol::{Action, Command, ImageFormat};

use crate::error::{Error, Result};
use crate::render::charts::FigureFormat;

/// With so many of the PNG's pixels in a column, its letters are about as large as the terminal's.
const PIXELS_IN_A_COLUMN: u32 = 20;
/// Where a PNG's header has its width.
const WIDTH_AT: usize = 16;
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
        let width = png[WIDTH_AT..]
            .first_chunk()
            .copied()
            .map_or(0, u32::from_be_bytes);
        let columns = width.div_ceil(PIXELS_IN_A_COLUMN).min(columns as u32);
        let escapes = match self {
            Self::Iterm => iterm2img::from_bytes(png)
                .width(columns.into())
                .inline(true)
                .build(),
            Self::Kitty => Command::builder()
                .action(Action::TransmitAndDisplay)
                .format(ImageFormat::Png)
                .display_area(columns, 0)
                .quiet(NO_RESPONSE)
                .build()
                .serialize_chunked(&png)
                .map_err(Error::failed)?
                .collect(),
        };
        Ok(escapes + "\n")
    }
}
