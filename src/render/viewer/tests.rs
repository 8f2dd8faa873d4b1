use super::*;
use crate::coref::format::plain::{self, Conventions, TextFile};
use crate::coref::score::errors::classify;
use crate::coref::testing::plain_document;
use crate::coref::{Mention, Span};
use crate::render::html::web_page;
use crate::table::Split;

/// The passages of one side, with brackets for their tags. A piece that goes on with a mention has a `+`.
fn bracketed(markup: &str, side: &str) -> String {
    let opening = format!(r#"<p data-side="{side}" dir="auto">"#);
    let passages = markup.split(&opening).skip(1);
    let passages = String::from_iter(passages.map(|rest| rest.split_once("</p>").unwrap().0));
    let passages = passages.replace("</span>", "]");
    let mut parts = passages.split("<span ");
    let mut text = parts.next().unwrap().to_string();
    for (tag, rest) in parts.map(|part| part.split_once('>').unwrap()) {
        let entity = tag.split('"').nth(3).unwrap();
        text += &format!(
            "[{entity}{}{rest}",
            if tag.contains(" rest") { '+' } else { ' ' }
        );
    }
    text
}

fn of_text(text: &str, mentions: &[Mention]) -> String {
    let file = TextFile {
        path: "<i>.txt".into(),
        text: text.to_string(),
    };
    let (corpus, places) = plain::corpus(vec![file], &Conventions::default()).unwrap();
    let document = &corpus.split(Split::Test)[0];
    let answer = Answer::new(document, &document.text, mentions);
    viewer(&[answer], &places, Rules::EXACT).unwrap().0
}

fn mentions<const N: usize>(spans: [(usize, usize, u32); N]) -> [Mention; N] {
    spans.map(|(first, last, entity)| Mention::new(Span::new(first, last), entity))
}

#[test]
fn plain_text_keeps_its_spacing_and_lists_its_entities() {
    let markup = of_text(
        "\n Zoë  came.\r\n\r\n\tThe baker\nsat. She ate.\n",
        &mentions([(0, 0, 0), (3, 4, 0), (7, 7, 0), (8, 8, 1)]),
    );
    assert_eq!(
        bracketed(&markup, "Response"),
        "\n [1 Zoë]  came.\r\n\r\n\t[1 The baker]\nsat. [1 She] ate.\n"
    );
    let item = r##"href="#Response-1-1"><bdi>Zoë</bdi></a><data value="3" title="Mentions">3</data><small dir="auto">the baker<"##;
    assert!(markup.contains(item), "{markup}");
    assert_eq!(markup.matches(r#"id="Response-1-1""#).count(), 1);
    assert!(!markup.contains("Key") && !markup.contains("<select"));
}

#[test]
fn mentions_that_cross_have_gaps_or_leave_their_row_are_cut_into_pieces() {
    let [first, second, third] = mentions([(0, 1, 0), (1, 2, 1), (3, 5, 0)]);
    let gapped = Mention::new(Span::union([(6, 6), (8, 8)]), 1);
    let markup = of_text("a b c d.\n\nE f g h", &[first, second, third, gapped]);
    assert_eq!(
        bracketed(&markup, "Response"),
        "[1 a [2 b]] [2+c] [1 d.]\n\n[1+E] [2 f] g [2+h]"
    );
}

#[test]
fn text_that_looks_like_markup_stays_text_and_only_the_pages_script_may_run() {
    let markup = of_text(
        "</script><img src=\"x\"> &amp; \u{1b} it",
        &mentions([(0, 5, 0), (6, 9, 0)]),
    );
    let page = web_page("<b>", maud::PreEscaped(markup), true);
    assert!(page.contains("&lt;/script&gt;&lt;img") && page.contains("&amp;amp;"));
    assert!(
        ["<img", "<b>", "<i>", "\u{1b}"]
            .iter()
            .all(|tag| !page.contains(tag))
    );
    assert_eq!(page.matches("</script>").count(), 1);
    let nonce = page
        .split("script-src 'nonce-")
        .nth(1)
        .unwrap()
        .split('\'')
        .next()
        .unwrap();
    assert!(page.contains(&format!(r#"<script nonce="{nonce}">"#)));
    assert!(!web_page("", html! {}, false).contains("script"));
}

#[test]
fn the_key_stands_beside_the_response_with_each_error_that_is_counted() {
    let key = plain_document("0:Ann met 1:the_baker . 0:she paid 1:him and 0:she left");
    let response = plain_document("0:Ann met the 1:baker . 0:she paid 1:him and 1:she left");
    let answers = [Answer::new(&key, &key.text, &response.mentions)];
    let markup = viewer(&answers, &[], Rules::EXACT).unwrap().0;
    assert_eq!(
        bracketed(&markup, "Key"),
        "[1 Ann] met [2 the baker].\n[1 she] paid [2 him] and [1 she] left"
    );
    assert_eq!(
        bracketed(&markup, "Response"),
        "[1 Ann] met the [2 baker].\n[1 she] paid [2 him] and [2 she] left"
    );
    for (error, errors) in ErrorType::ALL
        .into_iter()
        .zip(classify(&answers[0], Rules::EXACT))
    {
        assert!(markup.contains(&format!("{} ({})", error.name(), errors.count)));
    }
    let marked = |errors: &str| {
        let tags = markup.split(errors).skip(1);
        Vec::from_iter(tags.map(|rest| rest.split(['>', '<']).nth(1).unwrap().to_string()))
    };
    assert_eq!(marked("span_error-0"), ["the baker", "baker"]);
    assert_eq!(
        marked("conflated_entities-1 divided_entity-2"),
        ["she", "she"]
    );
}
