//! A figure's SVG as PDF or PNG, in a font that is built in and so is the same on every machine.

use std::path::Path;

use resvg::{tiny_skia, usvg};

use crate::error::{Error, Result};

const FONTS: [&[u8]; 2] = [
    include_bytes!("../../../data/fonts/LiberationSans-Regular.ttf"),
    include_bytes!("../../../data/fonts/LiberationSans-Bold.ttf"),
];
const FAMILY: &str = "Liberation Sans";
/// An SVG's pixels in an inch, and those of a PNG.
const SVG_DPI: f32 = 96.0;
const PNG_DPI: f32 = 300.0;
/// A larger picture gets a lower resolution.
const MOST_PIXELS: f32 = 4e7;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FigureFormat {
    Svg,
    Pdf,
    Png,
}

impl FigureFormat {
    /// By the name's ending. Any that names no other kind of picture means SVG.
    pub fn of_path(path: &Path) -> Result<Self> {
        match crate::files::ending(path).as_str() {
            "pdf" => Ok(Self::Pdf),
            "png" => Ok(Self::Png),
            other @ ("jpg" | "jpeg" | "eps" | "tif" | "tiff" | "html") => Err(Error::usage(
                format!("a figure is not written as .{other}; end the name in .svg, .pdf or .png"),
            )),
            _ => Ok(Self::Svg),
        }
    }

    pub fn bytes(self, svg: String) -> Result<Vec<u8>> {
        match self {
            Self::Svg => Ok(svg.into_bytes()),
            Self::Pdf => {
                let page = svg2pdf::PageOptions { dpi: SVG_DPI };
                svg2pdf::to_pdf(&parse(&svg)?, svg2pdf::ConversionOptions::default(), page)
                    .map_err(undrawable)
            }
            Self::Png => png(&parse(&svg)?),
        }
    }
}

fn undrawable(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!(
        "the figure cannot be drawn ({cause}); write it as .svg"
    ))
}

fn parse(svg: &str) -> Result<usvg::Tree> {
    let mut options = usvg::Options::default();
    let fonts = options.fontdb_mut();
    FONTS
        .iter()
        .for_each(|font| fonts.load_font_data(font.to_vec()));
    // The machine's own fonts supply what the built-in one lacks, such as Chinese.
    if !svg.is_ascii() {
        fonts.load_system_fonts();
    }
    let svg = svg.replacen(super::picture::FONT_FAMILIES, FAMILY, 1);
    usvg::Tree::from_str(&svg, &options).map_err(undrawable)
}

fn png(tree: &usvg::Tree) -> Result<Vec<u8>> {
    let (width, height) = (tree.size().width(), tree.size().height());
    let scale = (PNG_DPI / SVG_DPI).min((MOST_PIXELS / (width * height)).sqrt());
    let pixels = tiny_skia::Pixmap::new((width * scale) as u32, (height * scale) as u32);
    let mut pixels = pixels.ok_or_else(|| undrawable("it has no area"))?;
    resvg::render(
        tree,
        tiny_skia::Transform::from_scale(scale, scale),
        &mut pixels.as_mut(),
    );
    pixels.encode_png().map_err(undrawable)
}
