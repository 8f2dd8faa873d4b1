//! The synthetic, model-labelled corpus that is built into the binary.

use std::path::Path;

use crate::coref::Corpus;
use crate::coref::format::{self, Side};
use crate::error::Result;

/// Train, dev and test.
pub const FILES: [&str; 3] = [
    include_str!("../../../data/demo/train.conllu"),
    include_str!("../../../data/demo/dev.conllu"),
    include_str!("../../../data/demo/test.conllu"),
];

pub fn corpus() -> Result<Corpus> {
    let [train, dev, test] =
        FILES.map(|content| format::parse(Path::new("demo"), content, Side::Key));
    Corpus::new([train?.documents, dev?.documents, test?.documents])
}
