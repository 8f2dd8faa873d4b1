//! The operations that look after the store.

pub mod backup;
pub mod compact;
pub mod delete;
pub mod doctor;
pub mod merge;
pub mod resume;

pub fn megabytes(bytes: i64) -> String {
    format!("{:.2} MB", bytes as f64 / 1e6)
}
