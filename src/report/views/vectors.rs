//! What some stored word vectors are.

use crate::report::Page;
use crate::workspace::vectors::StoredVectors;

pub fn summary(StoredVectors { data, vectors }: &StoredVectors) -> Page {
    let (words, documents, dimensions) = (
        vectors.words(),
        vectors.documents(),
        vectors.shape().width(),
    );
    let encoding = vectors.encoding.as_ref();
    let origin = encoding.map_or("Imported".to_string(), |encoding| {
        let layers =
            Vec::from_iter(encoding.options.layers.iter().map(usize::to_string)).join(", ");
        format!(
            "From layers {layers} of {} (weights {:.12})",
            encoding.options.model, encoding.weights
        )
    });
    Page::titled(format!(
        "Vectors {} ({:.12}): {words} words of {documents} documents, {dimensions} bytes each\n{origin}. \
         Use them with `resolve CORPUS --vectors {0}`.",
        data.name, data.hash
    ))
    .field("name", &data.name)
    .field("hash", &data.hash)
    .field("documents", documents)
    .field("words", words)
    .field("dimensions", dimensions)
    .field("model", encoding.map(|encoding| &encoding.options.model))
    .field("weights", encoding.map(|encoding| &encoding.weights))
}
