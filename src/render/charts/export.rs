//! A figure's SVG as PDF or PNG, in a font that is built in and so is the same on every machine.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use resvg::usvg::fontdb;
use resvg::{tiny_skia, usvg};

use super::fonts::{FAMILY, FILES, is_built_in};
use crate::error::{Error, Result, first_of};

/// An SVG's pixels in an inch, and those of a PNG.
const SVG_DPI: f32 = 96.0;
const PNG_DPI: f32 = 300.0;
/// A larger picture gets a lower resolution.
const MOST_PIXELS: f32 = 4e7;
const LETTERS_NAMED: usize = 8;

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

    /// Names the letters that become boxes. An SVG leaves its letters to the viewer.
    pub fn missing_letters(self, svg: &str) -> Option<String> {
        if self == Self::Svg || svg.chars().all(is_built_in) {
            return None;
        }
        let mut missing = BTreeSet::new();
        add_missing(parse(svg).ok()?.root(), &mut missing);
        let name = |letter: &char| format!("{letter} (U+{:04X})", u32::from(*letter));
        let names = Vec::from_iter(missing.iter().map(name));
        (!names.is_empty()).then(|| {
            format!(
                "these letters are drawn as boxes, for want of a font: {}. Install a font that has them, such as one of Noto's, and plot again; or write .svg, which uses its viewer's fonts",
                first_of(&names, LETTERS_NAMED)
            )
        })
    }
}

fn add_missing(group: &usvg::Group, missing: &mut BTreeSet<char>) {
    for node in group.children() {
        match node {
            usvg::Node::Group(inner) => add_missing(inner, missing),
            usvg::Node::Text(text) => {
                let glyphs = text
                    .layouted()
                    .iter()
                    .flat_map(|span| &span.positioned_glyphs);
                let boxes = glyphs.filter(|glyph| glyph.id.0 == 0);
                missing.extend(boxes.flat_map(|glyph| glyph.text.chars()));
            }
            _ => {}
        }
    }
}

/// The font with this letter that is most like the one first tried. usvg's own choice may be bold or slanted.
fn fallback(
    letter: char,
    tried: &[fontdb::ID],
    fonts: &mut Arc<fontdb::Database>,
) -> Option<fontdb::ID> {
    let first = fonts.face(*tried.first()?)?;
    let mut faces = Vec::from_iter(fonts.faces().filter(|face| !tried.contains(&face.id)));
    faces.sort_by_key(|face| {
        let name = &face.post_script_name;
        (
            face.style != first.style,
            face.weight.0.abs_diff(first.weight.0),
            (face.monospaced, face.stretch != first.stretch),
            (!name.contains("Sans"), name),
        )
    });
    let has_letter = |data: &[u8], index| {
        ttf_parser::Face::parse(data, index)
            .ok()?
            .glyph_index(letter)
    };
    let mut ids = faces.iter().map(|face| face.id);
    ids.find(|&id| fonts.with_face_data(id, has_letter).flatten().is_some())
}

fn undrawable(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!(
        "the figure cannot be drawn ({cause}); write it as .svg"
    ))
}

fn parse(svg: &str) -> Result<usvg::Tree> {
    let mut options = usvg::Options::default();
    let fonts = options.fontdb_mut();
    FILES
        .iter()
        .for_each(|font| fonts.load_font_data(font.to_vec()));
    // The machine's own fonts supply what the built-in one lacks, such as Chinese.
    if !svg.chars().all(is_built_in) {
        fonts.load_system_fonts();
    }
    options.font_resolver.select_fallback = Box::new(fallback);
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
