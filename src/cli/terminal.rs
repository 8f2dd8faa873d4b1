//! What the terminal can show, as its environment tells.

use std::io::IsTerminal;

use crate::render::charts::terminal::{ImageProtocol, Screen};
use crate::render::format::{Format, Style};

/// `kitty`, `iterm` or `none`, for a terminal that is not recognised.
const IMAGES: &str = "COREFLAB_IMAGES";

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

/// Colours, hints and the pager all depend on this.
pub fn takes_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}

pub fn terminal_width() -> usize {
    terminal_size::terminal_size_of(std::io::stdout())
        .map(|(width, _)| width.0)
        .or_else(|| variable("COLUMNS").parse().ok())
        .map_or(80, usize::from)
        .clamp(30, 1000)
}

pub fn terminal_height() -> Option<usize> {
    terminal_size::terminal_size_of(std::io::stdout()).map(|(_, height)| height.0.into())
}

/// `None` where the answer is for a program or a file.
pub fn screen(style: &Style) -> Option<Screen> {
    (style.format == Format::Table && std::io::stdout().is_terminal()).then(|| Screen {
        width: style.width,
        height: terminal_height().unwrap_or(usize::MAX),
        colour: style.colour,
        images: image_protocol(style.colour),
    })
}

/// The terminal is not asked, since its answer would mix with what the user types ahead.
fn image_protocol(colour: bool) -> Option<ImageProtocol> {
    let (term, program) = (variable("TERM"), variable("TERM_PROGRAM"));
    // These inherit the outer terminal's variables, and do not pass its images on.
    let is_multiplexed = ["TMUX", "STY", "ZELLIJ"]
        .iter()
        .any(|name| !variable(name).is_empty())
        || ["screen", "tmux"].iter().any(|name| term.starts_with(name));
    let is_kitty = ["xterm-kitty", "xterm-ghostty"].contains(&&*term) || program == "ghostty";
    let is_iterm = ["iTerm.app", "WezTerm", "mintty", "rio", "WarpTerminal"].contains(&&*program)
        || term == "wezterm"
        || variable("LC_TERMINAL") == "iTerm2"
        || variable("KONSOLE_VERSION")
            .parse()
            .is_ok_and(|version: u32| version >= 220_400);
    match &*variable(IMAGES).to_lowercase() {
        "kitty" => Some(ImageProtocol::Kitty),
        "iterm" | "iterm2" => Some(ImageProtocol::Iterm),
        "" if is_multiplexed || !colour => None,
        "" if is_kitty => Some(ImageProtocol::Kitty),
        "" if is_iterm => Some(ImageProtocol::Iterm),
        _ => None,
    }
}
