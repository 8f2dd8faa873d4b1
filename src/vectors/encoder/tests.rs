#[path = "../../../tests/support/tiny_encoder.rs"]
mod tiny_encoder;

use std::path::Path;
use std::sync::Mutex;

use serde::Deserialize;

use super::*;
use crate::random::Random;
use crate::vectors::Precision;

const FAMILIES: [&str; 3] = ["bert", "roberta", "xlm-roberta"];
const SENTENCE: [&str; 5] = ["Ann", "saw", "her", "cat", "."];
const KNOWN: [&str; 3] = ["saw", "her", "cat"];

/// Keeps parts in memory, and stops the job rather than keep more than `room` of them.
struct Memory {
    parts: Mutex<BTreeMap<usize, Vec<u8>>>,
    notices: Mutex<String>,
    room: usize,
}

impl Memory {
    fn with_room(room: usize) -> Self {
        Self {
            parts: Mutex::default(),
            notices: Mutex::default(),
            room,
        }
    }
}

impl Host for Memory {
    fn tell(&self, notice: &str) {
        self.notices.lock().unwrap().push_str(notice);
    }

    fn progress(&self, _: &str, _: usize, _: usize) {}

    fn recall(&self, _: &str, part: usize) -> Result<Option<Vec<u8>>> {
        Ok(self.parts.lock().unwrap().get(&part).cloned())
    }

    fn keep(&self, _: &str, parts: &[(usize, Vec<u8>)]) -> Result<()> {
        let mut kept = self.parts.lock().unwrap();
        for (part, bytes) in parts {
            if kept.len() == self.room {
                return Err(Error::Interrupted);
            }
            kept.insert(*part, bytes.clone());
        }
        Ok(())
    }
}

fn options(folder: &Path, precision: Precision) -> EncoderOptions {
    EncoderOptions {
        model: folder.display().to_string(),
        layers: vec![1, 3],
        precision,
    }
}

fn load(folder: &Path, precision: Precision) -> Result<Encoder> {
    let (options, host) = (options(folder, precision), Memory::with_room(0));
    let files = ModelFiles::find(&options.model, &host)?;
    Encoder::load(&files, String::new(), &options, &host)
}

fn tiny() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    tiny_encoder::write(folder.path(), "roberta", &KNOWN, 1);
    folder
}

/// The subwords of the sentence, and all the cells of its states.
fn read_sentence(folder: &Path, precision: Precision) -> Result<(Vec<u32>, Vec<f32>)> {
    let encoder = load(folder, precision)?;
    let ids = encoder.subwords.windows(&SENTENCE)?.remove(0).ids;
    let states = encoder.network.states(&ids)?;
    Ok((
        ids,
        states.into_iter().flat_map(|state| state.cells).collect(),
    ))
}

fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f32::max)
}

#[test]
fn float_states_are_those_of_transformers() {
    #[derive(Deserialize)]
    struct Reference {
        ids: Vec<u32>,
        states: Vec<Vec<f32>>,
    }
    let json = include_str!("../../../tests/fixtures/encoder-states.json");
    let references: BTreeMap<String, Reference> = serde_json::from_str(json).unwrap();
    let models = tempfile::tempdir().unwrap();
    let differs = |family: &&str| {
        let folder = models.path().join(family);
        tiny_encoder::write(&folder, family, &KNOWN, 1);
        let (ids, cells) = read_sentence(&folder, Precision::Float).unwrap();
        references.get(*family).is_none_or(|reference| {
            reference.ids != ids || largest_difference(&reference.states.concat(), &cells) > 1e-3
        })
    };
    let differing = Vec::from_iter(FAMILIES.into_iter().filter(differs));
    assert!(
        differing.is_empty(),
        "{differing:?} differ; if the tiny models have changed, run tests/fixtures/encoder_states.py {}",
        models.keep().display()
    );
}

#[test]
fn eight_bit_products_stay_close_to_floats() {
    let folder = tiny();
    let [float, int8] = [Precision::Float, Precision::Int8]
        .map(|precision| read_sentence(folder.path(), precision).unwrap().1);
    let difference = largest_difference(&float, &int8);
    assert!(difference > 0.0 && difference < 0.2, "{difference}");
}

#[test]
fn each_word_of_a_long_text_is_in_one_window() {
    let (folder, mut random) = (tiny(), Random::new(1, "words", 0));
    let encoder = load(folder.path(), Precision::Float).unwrap();
    let long = "x".repeat(500);
    let pool = ["cat", "Ann", ",", "日本", "\u{200b}", "[SEP]", "n't", &long];
    for _ in 0..40 {
        let count = random.below(300);
        let words = Vec::from_iter((0..count).map(|_| pool[random.below(pool.len())]));
        let windows = encoder.subwords.windows(&words).unwrap();
        assert_eq!(
            windows
                .iter()
                .map(|window| window.words.len())
                .sum::<usize>(),
            count
        );
        for Window { ids, words } in windows {
            assert!(ids.len() <= 64);
            assert!(
                words
                    .iter()
                    .all(|pieces| !pieces.is_empty() && pieces.start > 0 && pieces.end < ids.len())
            );
        }
    }
}

#[test]
fn an_interrupted_job_goes_on_to_the_same_vectors() {
    let (folder, words) = (tiny(), SENTENCE.repeat(150));
    let options = options(folder.path(), Precision::Int8);
    let passages = [Passage {
        id: "long",
        words,
        is_training: true,
    }];
    let whole = embed(&options, &passages, &Memory::with_room(usize::MAX)).unwrap();
    let mut host = Memory::with_room(6);
    assert!(matches!(
        embed(&options, &passages, &host),
        Err(Error::Interrupted)
    ));
    host.room = usize::MAX;
    assert!(embed(&options, &passages, &host).unwrap() == whole);
    assert!(host.notices.lock().unwrap().contains("which finished 5 of"));
}

#[test]
#[allow(clippy::disallowed_methods)]
fn damaged_files_of_a_model_get_an_error_and_no_panic() {
    let (folder, mut random) = (tiny(), Random::new(1, "damage", 0));
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        let path = folder.path().join(name);
        let (sound, mut refused) = (std::fs::read(&path).unwrap(), 0);
        for _ in 0..40 {
            let mut bytes = sound.clone();
            let at = random.below(bytes.len().min(5000));
            match random.below(3) {
                0 => bytes.truncate(at),
                1 => bytes[at] = b'0' + random.below(10) as u8,
                _ => bytes[at] = random.below(256) as u8,
            }
            std::fs::write(&path, bytes).unwrap();
            refused += usize::from(read_sentence(folder.path(), Precision::Int8).is_err());
        }
        assert!(refused > 10, "{name}");
        std::fs::write(&path, sound).unwrap();
    }
}

#[test]
#[allow(clippy::disallowed_methods)]
fn a_vocabulary_is_read_as_its_tokenizer_config_says() {
    let folder = tiny();
    let write = |name, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::remove_file(folder.path().join("tokenizer.json")).unwrap();
    write(
        "vocab.txt",
        "[UNK]\r\n[CLS]\r\n[SEP]\r\nzoe\r\nZoë\r\nzoë\r\ncat\r\n##s\r\n<s>\r\n",
    );
    let ids = || -> Result<Vec<u32>> {
        let subwords = load(folder.path(), Precision::Float)?.subwords;
        Ok(subwords.windows(&["Zoë", "cats", "dog"])?.remove(0).ids)
    };
    assert_eq!(ids().unwrap(), [1, 3, 6, 7, 0, 2]);
    let added = r#"{"added_tokens_decoder": {"9": {"content": "dog", "special": false,
        "lstrip": false, "rstrip": false, "normalized": true, "single_word": false}}}"#;
    for (config, expected) in [
        (
            r#"{"do_lower_case": false, "strip_accents": null}"#,
            [1, 4, 6, 7, 0, 2],
        ),
        (
            r#"{"strip_accents": false, "tokenizer_class": "BertTokenizerFast"}"#,
            [1, 5, 6, 7, 0, 2],
        ),
        (r#"{"cls_token": {"content": "<s>"}}"#, [8, 3, 6, 7, 0, 2]),
        (added, [1, 3, 6, 7, 9, 2]),
    ] {
        write("tokenizer_config.json", config);
        assert_eq!(ids().unwrap(), expected, "{config}");
    }
    for config in [
        r#"{"tokenizer_class": "BertJapaneseTokenizer"}"#,
        r#"{"sep_token": "</s>"}"#,
    ] {
        write("tokenizer_config.json", config);
        assert!(ids().unwrap_err().to_string().contains("import-vectors"));
    }
}
