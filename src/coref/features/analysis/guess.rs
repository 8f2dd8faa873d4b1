//! Parts of speech for a text that has none, from function words, capitals and any treebank tags.

use foldhash::HashMap;

use crate::coref::Text;
use crate::coref::corpus::text::Field;

/// UPOS, FEATS, and the words that have them.
type Entry = (&'static str, &'static str, &'static str);

const ENGLISH: &[Entry] = &[
    (
        "PRON",
        "Number=Sing|Person=1|PronType=Prs",
        "i me my mine myself",
    ),
    (
        "PRON",
        "Number=Plur|Person=1|PronType=Prs",
        "we us our ours ourselves",
    ),
    (
        "PRON",
        "Person=2|PronType=Prs",
        "you your yours yourself yourselves thou thee thy",
    ),
    (
        "PRON",
        "Gender=Masc|Number=Sing|Person=3|PronType=Prs",
        "he him his himself",
    ),
    (
        "PRON",
        "Gender=Fem|Number=Sing|Person=3|PronType=Prs",
        "she her hers herself",
    ),
    (
        "PRON",
        "Gender=Neut|Number=Sing|Person=3|PronType=Prs",
        "it its itself",
    ),
    (
        "PRON",
        "Number=Plur|Person=3|PronType=Prs",
        "they them their theirs themselves",
    ),
    ("PRON", "PronType=Rel", "who whom whose which"),
    ("DET", "Definite=Def|PronType=Art", "the"),
    ("DET", "Definite=Ind|PronType=Art", "a an"),
    ("DET", "Number=Sing|PronType=Dem", "this that"),
    ("DET", "Number=Plur|PronType=Dem", "these those"),
    (
        "ADP",
        "",
        "of in on at to for with from by about into under over",
    ),
    ("CCONJ", "", "and or"),
    ("PART", "", "'s ’s"),
];

const DUTCH: &[Entry] = &[
    (
        "PRON",
        "Number=Sing|Person=1|PronType=Prs",
        "ik mij me mijn",
    ),
    (
        "PRON",
        "Number=Plur|Person=1|PronType=Prs",
        "wij we ons onze",
    ),
    (
        "PRON",
        "Person=2|PronType=Prs",
        "jij je jou jouw u uw gij ge jullie",
    ),
    (
        "PRON",
        "Gender=Masc|Number=Sing|Person=3|PronType=Prs",
        "hij hem zijn",
    ),
    (
        "PRON",
        "Gender=Fem|Person=3|PronType=Prs",
        "zij ze haar heur",
    ),
    ("PRON", "Number=Plur|Person=3|PronType=Prs", "hen hun"),
    ("PRON", "Person=3|PronType=Prs|Reflex=Yes", "zich zichzelf"),
    ("DET", "Definite=Def|PronType=Art", "de het den der"),
    ("DET", "Definite=Ind|PronType=Art", "een"),
    ("DET", "PronType=Dem", "deze die dit dat"),
    ("ADP", "", "van in op aan met voor bij uit naar"),
    ("CCONJ", "", "en of"),
];

const FRENCH: &[Entry] = &[
    (
        "PRON",
        "Number=Sing|Person=1|PronType=Prs",
        "je j' me m' moi mon ma mes",
    ),
    (
        "PRON",
        "Number=Plur|Person=1|PronType=Prs",
        "nous notre nos",
    ),
    (
        "PRON",
        "Person=2|PronType=Prs",
        "tu te toi ton ta tes vous votre vos",
    ),
    (
        "PRON",
        "Gender=Masc|Number=Sing|Person=3|PronType=Prs",
        "il -il",
    ),
    (
        "PRON",
        "Gender=Fem|Number=Sing|Person=3|PronType=Prs",
        "elle -elle",
    ),
    (
        "PRON",
        "Number=Sing|Person=3|PronType=Prs",
        "lui son sa ses",
    ),
    (
        "PRON",
        "Number=Plur|Person=3|PronType=Prs",
        "ils elles eux leur leurs",
    ),
    ("PRON", "PronType=Rel", "qui que dont"),
    ("DET", "Definite=Def|PronType=Art", "le la les l'"),
    ("DET", "Definite=Ind|PronType=Art", "un une"),
    ("DET", "PronType=Dem", "ce cet cette ces"),
    ("ADP", "", "de d' du des à au aux dans en sur pour avec par"),
    ("CCONJ", "", "et ou"),
];

pub struct Guesser(HashMap<&'static str, (&'static str, &'static str)>);

impl Guesser {
    /// Takes the language whose function words are the most frequent in the text.
    pub fn new(text: &Text) -> Self {
        let table = |entries: &[Entry]| -> HashMap<_, _> {
            entries
                .iter()
                .flat_map(|&(upos, feats, words)| {
                    words.split(' ').map(move |word| (word, (upos, feats)))
                })
                .collect()
        };
        let tables = [FRENCH, DUTCH, ENGLISH].map(table).into_iter();
        let best = tables.max_by_key(|table| {
            text.words()
                .filter(|&word| table.contains_key(text.form(word)))
                .count()
        });
        Self(best.unwrap_or_default())
    }

    /// UPOS and FEATS.
    pub fn tags(&self, text: &Text, node: usize, lower: &str) -> (&'static str, &'static str) {
        let form = text.form(node);
        if text.is_empty_node(node) {
            return ("PRON", "PronType=Prs");
        } else if let Some(&tags) = self.0.get(lower) {
            return tags;
        }
        match text.get(node, Field::Xpos) {
            "NN" => ("NOUN", "Number=Sing"),
            "NNS" => ("NOUN", "Number=Plur"),
            "NNP" => ("PROPN", "Number=Sing"),
            "NNPS" => ("PROPN", "Number=Plur"),
            tag if tag.starts_with("VB") => ("VERB", ""),
            tag if tag.starts_with("JJ") => ("ADJ", ""),
            _ if !form.contains(char::is_alphanumeric) => ("PUNCT", ""),
            _ if form.starts_with(char::is_numeric) => ("NUM", ""),
            _ if form.starts_with(char::is_uppercase) => ("PROPN", ""),
            _ => ("NOUN", ""),
        }
    }
}
