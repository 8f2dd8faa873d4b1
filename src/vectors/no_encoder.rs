//! Stands in for the encoder in a build without it.

use super::{EncoderOptions, Encoding, Host, Passage, Projection, Vectors};
use crate::error::{Error, Result};

fn absent() -> Error {
    Error::failed(
        "this coreflab was built without its encoder; install it with the default features, or use `import-vectors`",
    )
}

pub fn embed(_: &EncoderOptions, _: &[Passage], _: &dyn Host) -> Result<Vectors> {
    Err(absent())
}

pub fn embed_like(
    _: &Encoding,
    _: &Projection,
    _: &str,
    _: &[Passage],
    _: &dyn Host,
) -> Result<Vectors> {
    Err(absent())
}
