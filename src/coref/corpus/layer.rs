//! The layers of annotation that a resolver can be kept from reading.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::text::Field;
use crate::coref::{Document, Text};

/// A layer of annotation, by its columns in CoNLL-U.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    /// LEMMA
    Lemmas,
    /// UPOS and XPOS
    Pos,
    /// FEATS
    Feats,
    /// HEAD, DEPREL and DEPS
    Syntax,
    /// Each sentence's speaker and addressee
    Speakers,
}

impl Layer {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Lemmas => "lemmas",
            Self::Pos => "pos",
            Self::Feats => "feats",
            Self::Syntax => "syntax",
            Self::Speakers => "speakers",
        }
    }

    fn of(field: Field) -> Option<Self> {
        match field {
            Field::Form => None,
            Field::Lemma => Some(Self::Lemmas),
            Field::Upos | Field::Xpos => Some(Self::Pos),
            Field::Feats => Some(Self::Feats),
            Field::Deprel | Field::Deps => Some(Self::Syntax),
        }
    }
}

impl Text {
    fn hiding(&self, layers: &[Layer]) -> Self {
        let is_hidden = |field| Layer::of(field).is_some_and(|layer| layers.contains(&layer));
        let mut text = self.emptied();
        for sentence in &self.sentences {
            for at in sentence.nodes.clone() {
                let node = self.nodes[at];
                let head = if layers.contains(&Layer::Syntax) {
                    0
                } else {
                    node.head
                };
                let fields = Field::ALL.map(|field| {
                    if is_hidden(field) {
                        ""
                    } else {
                        self.get(at, field)
                    }
                });
                text.push((node.word, node.empty), head, fields);
            }
            let mut sentence = sentence.clone();
            if layers.contains(&Layer::Speakers) {
                sentence.speaker.clear();
                sentence.addressee.clear();
            }
            text.end_sentence(sentence);
        }
        text
    }
}

impl Document {
    /// The document as a resolver would see it if its file lacked these layers. Its nodes and mentions stay.
    pub fn hiding(&self, layers: &[Layer]) -> Cow<'_, Self> {
        if layers.is_empty() {
            return Cow::Borrowed(self);
        }
        let text = self.text.hiding(layers);
        Cow::Owned(Self {
            text,
            ..self.clone()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coref::testing::{conllu, read};

    fn document(speaker: &str, line: &str) -> Document {
        let lines = conllu(&format!("1 {line} Entity=(e1)\n2 ! _ _ _ _ 0 _ _ _"));
        read(&lines.replacen("1\t", &format!("{speaker}1\t"), 1)).remove(0)
    }

    #[test]
    fn a_hidden_layer_is_as_if_the_file_had_left_it_blank() {
        let (speaker, line) = (
            "# speaker = Ash\n# addressee = Elm\n",
            "Me I PRON PRP Person=1 2 obj 2:obj",
        );
        let whole = document(speaker, line);
        for (layer, speaker, line) in [
            (Layer::Lemmas, speaker, "Me _ PRON PRP Person=1 2 obj 2:obj"),
            (Layer::Pos, speaker, "Me I _ _ Person=1 2 obj 2:obj"),
            (Layer::Feats, speaker, "Me I PRON PRP _ 2 obj 2:obj"),
            (Layer::Syntax, speaker, "Me I PRON PRP Person=1 0 _ _"),
            (Layer::Speakers, "", line),
        ] {
            let hidden = whole.hiding(&[layer]);
            assert_ne!(hidden.text, whole.text, "{}", layer.name());
            assert_eq!(
                hidden.text,
                document(speaker, line).text,
                "{}",
                layer.name()
            );
            assert_eq!(hidden.mentions, whole.mentions);
        }
    }
}
