//! A model as the bytes that a store keeps.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

pub fn to_bytes(model: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(model).expect("a model holds plain data")
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes)
        .map_err(|cause| Error::failed(format!("the stored model cannot be read: {cause}")))
}
