//! A stored predictor of zeros, and a zero that it predicted.

use serde::{Deserialize, Serialize};

use super::resolver::{StoredClassifier, StoredLexicon};
use super::{Checked, require, stored_as};
use crate::coref::mentions::zeros::{Look, Looks, Zero, ZeroPredictor};

#[derive(Serialize, Deserialize)]
struct StoredPredictor {
    /// Each part of speech with its relations.
    slots: Vec<(String, Vec<String>)>,
    lexicon: StoredLexicon,
    classifier: StoredClassifier,
    looks: Vec<(String, StoredLook)>,
    threshold: f64,
}

#[derive(Serialize, Deserialize)]
struct StoredZero {
    parent: usize,
    relation: String,
    look: StoredLook,
}

/// The form, the lemma, UPOS and FEATS.
#[derive(Serialize, Deserialize)]
struct StoredLook([String; 4]);

stored_as!(ZeroPredictor, StoredPredictor);
stored_as!(Zero, StoredZero);

/// It will be written as a column of CoNLL-U.
fn column(text: String) -> Checked<String> {
    require(
        !text.contains(['\t', '\n', '\r']),
        "a zero has a tab or a line break in it",
    )?;
    Ok(text)
}

impl StoredPredictor {
    fn of(predictor: &ZeroPredictor) -> Self {
        let slots = predictor.slots.iter();
        let looks = predictor.looks.0.iter();
        Self {
            slots: slots
                .map(|(tag, relations)| (tag.clone(), relations.iter().cloned().collect()))
                .collect(),
            lexicon: StoredLexicon::of(&predictor.lexicon),
            classifier: StoredClassifier::of(&predictor.classifier),
            looks: looks
                .map(|(situation, look)| (situation.clone(), StoredLook::of(look)))
                .collect(),
            threshold: predictor.threshold,
        }
    }

    fn restored(self) -> Checked<ZeroPredictor> {
        let slot = |(tag, relations): (String, Vec<String>)| {
            Ok((
                tag,
                relations.into_iter().map(column).collect::<Checked<_>>()?,
            ))
        };
        let look = |(situation, look): (String, StoredLook)| Ok((situation, look.restored()?));
        Ok(ZeroPredictor {
            slots: self.slots.into_iter().map(slot).collect::<Checked<_>>()?,
            lexicon: self.lexicon.restored()?,
            classifier: self.classifier.restored()?,
            looks: Looks(self.looks.into_iter().map(look).collect::<Checked<_>>()?),
            threshold: self.threshold,
        })
    }
}

impl StoredZero {
    fn of(zero: &Zero) -> Self {
        Self {
            parent: zero.parent,
            relation: zero.relation.clone(),
            look: StoredLook::of(&zero.look),
        }
    }

    fn restored(self) -> Checked<Zero> {
        Ok(Zero {
            parent: self.parent,
            relation: column(self.relation)?,
            look: self.look.restored()?,
        })
    }
}

impl StoredLook {
    fn of(
        Look {
            form,
            lemma,
            upos,
            feats,
        }: &Look,
    ) -> Self {
        Self([form, lemma, upos, feats].map(String::clone))
    }

    fn restored(self) -> Checked<Look> {
        let [form, lemma, upos, feats] = self.0.map(column);
        Ok(Look {
            form: form?,
            lemma: lemma?,
            upos: upos?,
            feats: feats?,
        })
    }
}
