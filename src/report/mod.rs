//! What users see: pages of tables made from stored runs, and their forms as text, HTML and SVG.

pub mod figures;
pub mod format;
pub mod html;
pub mod labels;
mod legend;
mod marked_text;
mod page;
pub mod views;

pub use page::{Audience, Block, Cell, Page, Printed, Table};
