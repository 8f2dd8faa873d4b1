use super::*;
use crate::matrix::Matrix;
use crate::random::Random;

/// Vectors of two layers. The lower is drawn for the word, and the upper for the word before it.
pub fn by_spelling(passages: &[Passage]) -> Vectors {
    const SIZE: usize = 16;
    let drawn = |word: &str| {
        let mut random = Random::new(0, word, 0);
        [(); SIZE].map(|()| random.unit() as f32)
    };
    let layers = |Passage { words, .. }: &Passage| {
        let before = [""].iter().chain(words).take(words.len());
        [
            words.iter().copied().flat_map(drawn).collect(),
            before.copied().flat_map(drawn).collect(),
        ]
        .map(|cells| Matrix::of(words.len(), SIZE, cells))
    };
    let states = Vec::from_iter(passages.iter().map(layers));
    let projection = Projection::learn(&Vec::from_iter(
        states.iter().map(|layers| layers.as_slice()),
    ))
    .unwrap();
    let bytes = states
        .iter()
        .map(|layers| Arc::new(ByteBuf::from(projection.apply(layers))));
    let documents = passages.iter().map(Passage::key).zip(bytes).collect();
    Vectors {
        encoding: None,
        projection,
        documents,
    }
}

#[test]
fn vectors_are_found_by_the_words_whatever_the_document_is_called() {
    let passage = |id, text: &'static str| Passage {
        id,
        words: text.split(' ').collect(),
        is_training: true,
    };
    let vectors = by_spelling(&[passage("a", "the cat sat"), passage("b", "on the mat")]);
    assert_eq!(
        (vectors.documents(), vectors.words(), vectors.is_sound()),
        (2, 6, true)
    );
    assert!(vectors.of(&passage("other", "the cat sat")).is_some());
    assert!(vectors.of(&passage("a", "the cats at")).is_none());
    assert_eq!(
        vectors.only(&[passage("b", "on the mat")]).unwrap().words(),
        3
    );
}
