use super::*;
use crate::coref::Span;
use crate::coref::format::plain::{self, Conventions, TextFile};
use crate::table::Split;

/// From a text whose mentions are marked as `[1 Anna]`. With a `?` for the space, the link is weak.
fn named(marked: &str) -> String {
    let (mut text, mut open, mut marks) = (String::new(), Vec::new(), Vec::new());
    let mut letters = marked.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '[' => {
                let entity = letters.next().unwrap().to_digit(10).unwrap();
                let score = if letters.next() == Some('?') {
                    0.55
                } else {
                    0.99
                };
                open.push((text.len(), entity, score));
            }
            ']' => marks.push((open.pop().unwrap(), text.len())),
            _ => text.push(letter),
        }
    }
    let file = TextFile {
        path: "story.txt".into(),
        text,
    };
    let (corpus, places) = plain::corpus(vec![file], &Conventions::default()).unwrap();
    let document = &corpus.split(Split::Test)[0];
    let surface = Surface::of_plain(&places[0], &document.text);
    let mut links = Vec::from_iter(marks.into_iter().map(|((start, entity, score), end)| {
        let first = surface.nodes.partition_point(|place| place.end <= start);
        let after = surface.nodes.partition_point(|place| place.start < end);
        (
            Mention::new(Span::new(first, after - 1), entity),
            Some(score),
        )
    }));
    links.sort_by(|a, b| a.0.span.cmp(&b.0.span));
    let (mentions, scores): (Vec<_>, Vec<_>) = links.into_iter().unzip();
    substitute(document, &surface, &mentions, &scores).text
}

fn check(start: &str, cases: &[(&str, &str)]) {
    let unmarked = named(start);
    for (marked, expected) in cases {
        assert_eq!(
            named(&format!("{start} {marked}")),
            format!("{unmarked} {expected}")
        );
    }
}

#[test]
fn possessives_are_told_from_objects() {
    check(
        "[1 Anna] met [2 James] and [3 the girls] at [4 a mill].",
        &[
            (
                "[1 She] read [1 her] book to [2 him].",
                "Anna read Anna's book to James.",
            ),
            (
                "We thanked [1 her] warmly, and sat by [1 her].",
                "We thanked Anna warmly, and sat by Anna.",
            ),
            (
                "We gave [1 her] a loaf of [2 his].",
                "We gave Anna a loaf of James's.",
            ),
            ("We saw [5 [1 her] mother].", "We saw Anna's mother."),
            (
                "We saw [1 her] smile and took [1 her] home.",
                "We saw her smile and took her home.",
            ),
            (
                "Is that [1 hers] or [3 theirs]?",
                "Is that Anna's or the girls'?",
            ),
            (
                "[3 Their] dog likes [4 its] wheel.",
                "The girls' dog likes the mill's wheel.",
            ),
        ],
    );
    check(
        "[1 The children] didn’t come.",
        &[("We ate [1 their] cake.", "We ate the children’s cake.")],
    );
}

#[test]
fn clitics_are_spelt_out_where_they_are_clear() {
    check(
        "[1 Tom] saw [2 the girls].",
        &[
            (
                "[1 He]'s late, and [2 they]'re not.",
                "Tom's late, and the girls are not.",
            ),
            (
                "[1 He]’d never seen that [2 they]’ll go.",
                "Tom had never seen that the girls will go.",
            ),
            (
                "[1 He]'d like to, if [1 he]'d come.",
                "Tom would like to, if he'd come.",
            ),
        ],
    );
}

#[test]
fn capitals_follow_the_pronoun() {
    check(
        "[1 The baker] uses [2 eBay].",
        &[
            (
                "Then [1 she] said, “[1 She] won.”",
                "Then the baker said, “The baker won.”",
            ),
            ("[2 It] pays [1 HER].", "eBay pays THE BAKER."),
        ],
    );
    assert_eq!(named("[1 anna] came. [1 she] sat."), "anna came. anna sat.");
    assert_eq!(
        named("[1 Dogs] bark if [1 they] can. [1 They] bite."),
        "Dogs bark if they can. Dogs bite."
    );
}

#[test]
fn all_else_stays_byte_for_byte() {
    assert_eq!(
        named("\t[1 Zoë\r\nNo\u{ad}vak]  came.\r\n\r\n  _[1 She]_ hurt [1 herself] 🙂 \n"),
        "\tZoë\r\nNo\u{ad}vak  came.\r\n\r\n  _Zoë Novak_ hurt herself 🙂 \n"
    );
}

#[test]
fn what_is_in_doubt_stays() {
    for marked in [
        "When [1 she] came, [1 Anna] sat.",
        "[1 Somebody] came. [1 He] sat.",
        "[1 My father] came. [1 He] sat.",
        "[1 The old man who lived by the mill] came. [1 He] sat.",
        "[1 Tom] is [1 a man with [1 his] own dog].",
        "[1 Mrs. Ash] came. [1 He] sat.",
        "[1 Ash] came. [1 He] sat, and [1 she] ate.",
        "[1 The firm] says that [1 they] are shut.",
        "[1 Tom and Ann] came. [1 He] sat.",
        "[1 Tom] came. [1?He] sat, and [1 he] ate.",
        "[1 Tom] came, didn't [1 he]?",
        "[1 The girls] came. We saw [1 them] all.",
    ] {
        let bare = marked
            .replace("[1 ", "")
            .replace("[1?", "")
            .replace(']', "");
        assert_eq!(named(marked), bare);
    }
}

#[test]
fn a_pronoun_gets_the_latest_name_in_its_usual_form() {
    check(
        "[1 Mr. Darcy] and [1 Mr. Darcy] again.",
        &[
            (
                "[1 Darcy], [1 the fool], knew that [1 he] lost.",
                "Darcy, the fool, knew that Mr. Darcy lost.",
            ),
            (
                "[1 Wickham] knew that [1 he] won.",
                "Wickham knew that Wickham won.",
            ),
            (
                "[1?He] left. [1 Darcy] said [1 he] won.",
                "He left. Darcy said Mr. Darcy won.",
            ),
        ],
    );
}
