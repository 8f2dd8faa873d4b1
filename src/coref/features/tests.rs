use super::*;
use crate::coref::corpus::demo;
use crate::coref::testing::{conllu, plain_document, read};
use crate::coref::{Corpus, Document};
use crate::table::{Dataset, Role, Split};

/// "Mr. Ash, the baker, sold Acme Tool Works. He praised ATW and this baker."
fn sample() -> Document {
    let text = conllu(
        "1 Mr. Mr. PROPN NNP Number=Sing 2 nmod:desc _ Entity=(e1-person
         2 Ash Ash PROPN NNP Number=Sing 5 nsubj _ Entity=e1)
         3 the the DET DT Definite=Def|PronType=Art 4 det _ Entity=(e1-person
         4 baker baker NOUN NN Number=Sing 2 appos _ Entity=e1)
         5 sold sell VERB VBD _ 0 root _ _
         6 Acme Acme PROPN NNP Number=Sing 8 compound _ Entity=(e2-organization
         7 Tool Tool PROPN NNP Number=Sing 8 compound _ _
         8 Works Works PROPN NNPS Number=Plur 5 obj _ Entity=e2)

         1 He he PRON PRP Gender=Masc|Number=Sing|Person=3|PronType=Prs 2 nsubj _ Entity=(e1-person)
         2 praised praise VERB VBD _ 0 root _ _
         3 ATW ATW PROPN NNP Number=Sing 2 obj _ Entity=(e2-organization)
         4 this this DET DT PronType=Dem 5 det _ Entity=(e3-person
         5 baker baker NOUN NN Number=Sing 3 conj _ Entity=e3)",
    );
    read(&text).remove(0)
}

fn extracted(set: FeatureSet, train: Vec<Document>, test: Vec<Document>) -> Dataset {
    let [train, test] = [train, test].map(|documents| {
        documents
            .into_iter()
            .map(|mut document| {
                document.id.clear();
                document
            })
            .collect()
    });
    extract(
        &Corpus::new([train, Vec::new(), test]).unwrap(),
        Pairing::latest(set, 3),
        1,
    )
    .unwrap()
}

/// The named cells of each row of a split, with spaces between them.
fn cells(data: &Dataset, split: Split, names: &[&str]) -> Vec<String> {
    let row = |row: u32| {
        names
            .iter()
            .map(move |name| data.column(name).unwrap().cell(row as usize).to_string())
    };
    data.range(split)
        .map(|at| row(at).collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn training_pairs_follow_soons_rule_and_held_out_pairs_fill_the_window() {
    let data = extracted(FeatureSet::Soon, vec![sample()], vec![sample()]);
    let expected = [
        "d#3-4 d#1-2 1",
        "d#9 d#6-8 0",
        "d#9 d#3-4 1",
        "d#11 d#9 0",
        "d#11 d#6-8 1",
    ];
    assert_eq!(
        cells(
            &data,
            Split::Train,
            &["anaph_mention", "cand_mention", "class"]
        ),
        expected
    );
    assert_eq!(data.sizes[2], 1 + 2 + 3 + 3 + 3);
    assert_eq!(
        data.features()
            .iter()
            .map(|feature| feature.name(&data))
            .collect::<Vec<_>>(),
        SOON_FEATURES
    );
    assert_eq!(
        data.with_role(Role::Group).unwrap().cell(1).to_string(),
        "d#9"
    );
}

#[test]
fn jias_features_on_a_case_worked_by_hand() {
    let mut corpus = [vec![sample()], Vec::new(), vec![sample()]];
    corpus[2][0].id = "t".into();
    let data = extract(
        &Corpus::new(corpus).unwrap(),
        Pairing::latest(FeatureSet::Soon, 9),
        1,
    )
    .unwrap();
    let rows = cells(
        &data,
        Split::Test,
        &[&["cand_words", "anaph_words"][..], &SOON_FEATURES].concat(),
    );
    for expected in [
        "Mr. Ash the baker 0 0 1 0 0 1 1 unknown 0 0 1",
        "Mr. Ash He 1 1 0 0 0 1 1 1 0 0 0",
        "Acme Tool Works He 1 1 0 0 0 0 0 0 0 0 0",
        "Acme Tool Works ATW 1 0 0 0 0 0 1 1 1 1 0",
        "the baker this baker 1 0 2 1 1 1 1 unknown 0 0 0",
    ] {
        assert!(
            rows.iter().any(|row| row == expected),
            "{expected} is not among {rows:#?}"
        );
    }
}

#[test]
fn a_training_document_does_not_vote_on_its_own_semantic_classes() {
    let classes = |copies: usize| {
        cells(
            &extracted(FeatureSet::Soon, vec![sample(); copies], Vec::new()),
            Split::Train,
            &["semanticClass"],
        )
    };
    assert_eq!(classes(1), ["unknown"; 5]);
    assert_eq!(classes(2)[..5], ["1", "0", "1", "0", "1"]);
}

#[test]
fn words_alone_give_pronouns_and_strings_and_the_constant_features_are_named() {
    let document =
        plain_document("0:The_old_man_of_the_sea met 1:Mrs_Elm . 1:she saw 0:old_man_of_sea .");
    let data = extracted(FeatureSet::Soon, vec![document], Vec::new());
    let found = cells(
        &data,
        Split::Train,
        &[
            "cand_lemma",
            "pair_pronoun",
            "pair_definite",
            "gender",
            "stringMatch",
        ],
    );
    assert_eq!([&found[0], &found[3]], ["elm 1 0 1 0", "man 0 2 unknown 1"]);
    assert!(
        constant_features(&data, &data.features())
            .unwrap()
            .ends_with("properName, alias, appositive")
    );
}

#[test]
fn a_dropped_subject_is_an_anaphor_and_heads_come_from_the_tree() {
    let text = conllu(
        "1 Stará starý ADJ _ _ 2 amod _ Entity=(e1--1
         2 loď loď NOUN NNFS1-----A---- Gender=Fem|Number=Sing 0 root _ Entity=e1)

         0.1 ona #PersPron PRON _ Gender=Fem|Number=Sing|Person=3|PronType=Prs _ _ 1:nsubj Entity=(e1--1)
         1 Plula plout VERB _ _ 0 root _ _",
    );
    let data = extracted(FeatureSet::Pronoun, read(&text), Vec::new());
    let names = [
        "cand_words",
        "cand_asubpos",
        "anaph_fun",
        "anaph_epar_pos",
        "anaph_tfa",
        "gen_agree",
        "sent_dist",
        "class",
    ];
    assert_eq!(
        cells(&data, Split::Train, &names),
        ["loď tNN nsubj VERB t 1 1 1"]
    );
    assert_eq!(data.features().len(), 54);
}

#[test]
fn trees_with_cycles_and_heads_out_of_range_are_described() {
    let text = conllu(
        "1 cat cat NOUN _ _ 2 nsubj _ Entity=(e1)
         2 dog dog NOUN _ _ 1 conj _ Entity=(e2)
         3 it it PRON _ _ 3 obj _ Entity=(e1)
         4 it it PRON _ _ 99 obj _ Entity=(e1)",
    );
    for set in [FeatureSet::Pronoun, FeatureSet::Soon, FeatureSet::Rich] {
        assert!(extracted(set, read(&text), Vec::new()).len() >= 3);
    }
}

#[test]
fn rich_rows_keep_most_true_antecedents_and_have_distinct_column_names() {
    let corpus = demo::corpus().unwrap();
    let data = extract(&corpus, Pairing::latest(FeatureSet::Rich, 0), 1).unwrap();
    let names: std::collections::BTreeSet<&String> =
        data.columns.iter().map(|column| &column.name).collect();
    assert_eq!(names.len(), data.columns.len());
    let mut linked = cells(&data, Split::Test, &["anaph_mention", "class"]);
    linked.retain(|row| row.ends_with(" 1"));
    linked.dedup();
    let size = corpus.size(Split::Test);
    assert!(
        linked.len() * 100 >= 95 * (size.mentions - size.entities),
        "{} of {size:?}",
        linked.len()
    );
    assert!(!is_sampled(&data));
}
