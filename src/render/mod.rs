//! What users see: pages of tables, their forms as text and HTML, and charts. It knows no kind of run.

pub mod charts;
pub mod format;
pub mod html;
pub mod marked_text;
mod metrics;
mod page;
pub mod viewer;

pub use metrics::{deviation_bar, heading_of, is_headline, limits_of, p_value, percent};
pub use page::{Audience, Block, Cell, Page, Printed, Stream, Table};
