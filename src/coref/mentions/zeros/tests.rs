use super::*;
use crate::coref::corpus::text::Field;
use crate::coref::format;
use crate::coref::testing::{chains, conllu, read};

fn document() -> Document {
    let lines = "0.1 yo yo PRON _ _ _ _ 1:nsubj Entity=(e1--1)
                 1 vi ver VERB _ _ 0 root 0:root _
                 2-3 del _ _ _ _ _ _ _ _
                 2 de de ADP _ _ 4 case 4:case Entity=(e2--4
                 3 el el DET _ _ 4 det 4:det _
                 3.1 mi mi PRON _ _ _ _ 4:nmod Entity=(e1--1)
                 4 mar mar NOUN _ _ 1 obl 1:obl|3.1:dep Entity=e2)";
    read(&conllu(lines)).remove(0)
}

fn zero(parent: usize, relation: &str) -> Zero {
    let look = Look {
        form: "z".into(),
        ..Look::default()
    };
    Zero {
        parent,
        relation: relation.into(),
        look,
    }
}

/// The document that a reader makes of the written one.
fn written(document: &Document) -> Document {
    read(&format::write(&[(document, &document.mentions)])).remove(0)
}

fn deps(document: &Document) -> Vec<&str> {
    let nodes = 0..document.text.nodes().len();
    nodes
        .map(|node| document.text.get(node, Field::Deps))
        .collect()
}

#[test]
fn a_document_loses_its_empty_nodes_their_mentions_and_its_deps() {
    let bare = without_zeros(&document());
    assert_eq!(bare.text.join(0..bare.text.nodes().len()), "vi de el mar");
    assert_eq!(
        (chains(&bare), bare.mentions[0].head),
        (vec![("2-4".into(), 1)], Some(3))
    );
    assert_eq!(deps(&bare), [""; 4]);
}

#[test]
fn a_response_gives_every_word_its_edge_of_the_tree() {
    let whole = with_zeros(&without_zeros(&document()), &[zero(0, "obj")]);
    assert_eq!(
        deps(&written(&whole)),
        ["1:obj", "0:root", "4:case", "4:det", "1:obl"]
    );
}

#[test]
fn zeros_are_written_where_a_reader_finds_them_again() {
    let bare = without_zeros(&document());
    for parents in [&[0][..], &[1], &[2], &[0, 0, 1, 2, 3, 3]] {
        let zeros = Vec::from_iter(parents.iter().map(|&parent| zero(parent, "obj")));
        let whole = with_zeros(&bare, &zeros);
        let again = written(&whole);
        assert_eq!(
            (again.text.nodes(), chains(&again).len()),
            (whole.text.nodes(), 1 + zeros.len())
        );
        let found = ZeroExample::new(&again)
            .zeros
            .into_iter()
            .map(|(zero, _)| zero);
        assert_eq!(found.collect::<Vec<_>>(), zeros);
    }
    let before_token = with_zeros(&bare, &[zero(1, "obj")]).source;
    assert!(before_token.contains("\t2:obj\t_\n2-3\t"));
}

#[test]
fn a_predicted_zero_takes_the_entity_of_the_true_one_under_its_parent() {
    let example = ZeroExample::new(&document());
    let met = example.with_predicted(&[zero(0, "obj"), zero(0, "nsubj"), zero(3, "obl")]);
    let expected = [("1", 0), ("2", 1), ("4-7", 2), ("6", 1)];
    assert_eq!(
        chains(&met),
        expected.map(|(span, entity)| (span.to_string(), entity))
    );
}

#[test]
fn stored_zeros_that_do_not_fit_their_text_are_refused() {
    let text = without_zeros(&document()).text;
    assert!(check_zeros(&text, &[zero(0, "obj"), zero(3, "obj")]).is_ok());
    assert!(check_zeros(&text, &[zero(4, "obj")]).is_err());
    assert!(check_zeros(&text, &[zero(3, "obj"), zero(0, "obj")]).is_err());
}
