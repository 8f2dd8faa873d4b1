//! A run's documents with their chains marked: on a page, in HTML and as a figure.

pub mod figure;
pub mod html;
pub mod page;
