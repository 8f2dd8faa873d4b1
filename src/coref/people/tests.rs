//! Names are tried through linking, with scores that are wrong on purpose.

use crate::coref::dialogue::Attributor;
use crate::coref::features::analysis::Syntax;
use crate::coref::systems::entity_linking::{Constraints, link};
use crate::coref::systems::link::ScoredPair;
use crate::coref::testing::plain_document;

/// Each mention's entity, where the only pairs are `links` of anaphor and candidate, and all are sure.
fn linked(text: &str, links: &[(u32, u32)]) -> Vec<u32> {
    let document = plain_document(text);
    let (syntax, spans) = (Syntax::new(&document.text), document.spans());
    let pairs = Vec::from_iter(
        links
            .iter()
            .map(|&pair| ScoredPair::new(pair, (true, 0.99))),
    );
    let dialogue = Attributor::learn(&[]).unwrap().dialogue(&syntax, &spans);
    let cast = super::Cast::new(&syntax, &spans, dialogue.as_ref(), &pairs);
    let constraints = Constraints {
        voices: &vec![None; spans.len()],
        dialogue: dialogue.as_ref(),
        cast: Some(&cast),
    };
    link(constraints, &pairs, 0.5).entities
}

/// Whether two names end in one entity, if each is used so often, and every mention is linked to the one before it.
fn are_joined(names: [&str; 2], uses: usize) -> bool {
    let text = names
        .map(|name| format!("and 0:{} . ", name.replace(' ', "_")).repeat(uses))
        .concat();
    let links = Vec::from_iter((1..2 * uses as u32).map(|anaphor| (anaphor, anaphor - 1)));
    let entities = linked(text.trim(), &links);
    entities[0] == entities[2 * uses - 1]
}

#[test]
fn no_link_joins_two_people() {
    for names in [
        ["Mr. Darcy", "Miss Darcy"],
        ["Mrs. Bennet", "Miss Bennet"],
        ["Mr. Darcy", "Mr. Collins"],
        ["Miss Bingley", "Miss King"],
        ["Mr. Fitzwilliam Darcy", "Colonel Fitzwilliam"],
    ] {
        assert!(!are_joined(names, 1), "{names:?}");
    }
    for names in [
        ["Elizabeth", "Charlotte"],
        ["Kitty", "Lady Catherine"],
        ["Mr. Knightley", "Mr. John Knightley"],
        ["Louis", "Louisa"],
        ["London", "Netherfield"],
    ] {
        assert!(!are_joined(names, 20), "{names:?}");
    }
}

#[test]
fn a_person_keeps_the_forms_of_a_name() {
    for names in [
        ["Lizzy", "Elizabeth"],
        ["Miss Eliza", "Elizabeth Bennet"],
        ["Mr. Darcy", "Darcy"],
        ["Captain Wentworth", "poor Wentworth"],
    ] {
        assert!(are_joined(names, 20), "{names:?}");
    }
    assert!(are_joined(["Mr. Holmes", "Mr. Sherlock Holmes"], 2));
    assert!(are_joined(["Mr. Harper", "Tom"], 1));
}

#[test]
fn a_name_needs_no_link_and_a_full_name_unites_its_parts() {
    let text = "0:Emma said 0:she saw 0:Miss_Woodhouse , 1:Mr._Woodhouse , 0:Emma_Woodhouse 0:herself and 0:Emma";
    assert_eq!(linked(text, &[(1, 0), (5, 4)]), [0, 0, 0, 3, 0, 0, 0]);
}

#[test]
fn a_rare_name_joins_no_other_person_though_it_may_join_a_place() {
    let text = "and 0:Elizabeth said 0:she met 1:Charlotte";
    assert_eq!(linked(text, &[(1, 0), (2, 1)]), [0, 0, 2]);
    let text = "and 0:Holland said 0:it was 0:Netherlands";
    assert_eq!(linked(text, &[(1, 0), (2, 1)]), [0, 0, 0]);
}

#[test]
fn a_pronoun_joins_no_entity_of_the_other_gender() {
    assert_eq!(
        linked("0:Mrs._Ash saw 1:a_friend and 1:he left", &[(2, 1)]),
        [0, 1, 1]
    );
    assert_eq!(
        linked("0:Mrs._Ash saw 1:a_friend and 1:he left", &[(2, 0)]),
        [0, 1, 2]
    );
}

#[test]
fn the_i_of_a_quotation_is_its_speaker_and_its_you_is_not() {
    let text = "0:Mr._Ash met 1:Mrs._Elm . “ 1:I see 0:you , ” 1:she said .";
    assert_eq!(linked(text, &[(2, 0), (3, 1), (4, 1)])[2..], [1, 3, 1]);
}
