//! Figures fit their page, and show only what can be.

use resvg::tiny_skia::Pixmap;

use crate::lab::Lab;

/// The SVG of a figure that needed no note.
fn drawn(lab: &Lab, flags: &str) -> String {
    assert_eq!(lab.notes(&format!("plot {flags} --out f.svg")), "");
    lab.read("f.svg")
}

fn millimetres_tall(svg: &str) -> f64 {
    let (_, rest) = svg.split_once("height=\"").unwrap();
    rest.split_once("mm").unwrap().0.parse().unwrap()
}

/// Sixty rows whose class follows from `x`, beside a column of noise with this name.
fn separable(name: &str) -> Lab {
    let lab = Lab::new();
    let row = |row: usize| {
        format!(
            "{},{},{}\n",
            row / 30 * 100 + row % 5,
            row * 7 % 11,
            row / 30
        )
    };
    lab.write(
        "t.csv",
        format!("x,{name},class\n{}", String::from_iter((0..60).map(row))),
    );
    lab.ok("import t t.csv");
    lab
}

#[test]
fn a_picture_of_chains_has_its_text_and_keeps_inside_its_margins() {
    let lab = Lab::with_corpus();
    lab.ok("resolve demo --system soon");
    assert_eq!(
        lab.notes("plot last --figure chains --no-title --width column --out f.png"),
        ""
    );
    let picture = Pixmap::load_png(lab.path("f.png")).unwrap();
    let width = picture.width() as usize;
    let pixels = picture.pixels().iter().enumerate();
    let inked = Vec::from_iter(
        pixels
            .filter(|(_, pixel)| pixel.green() < 200 && pixel.is_opaque())
            .map(|(at, _)| at % width),
    );
    assert!(inked.len() > picture.pixels().len() / 30);
    assert!(inked.iter().all(|x| (8..width - 8).contains(x)));
}

#[test]
fn duseks_figures_fit_a_page_at_either_width() {
    let lab = Lab::with_pairs();
    lab.ok("study dusek pairs --k 1,3 --repeats 1 --pool gen_agree,num_agree,clause_dist,cand_ord");
    assert!(millimetres_tall(&drawn(&lab, "1 --figure grid --width page")) < 170.0);
    for figure in ["grid", "rankings", "tree", "tree-test", "intervals"] {
        let svg = drawn(&lab, &format!("1 --figure {figure} --width column"));
        assert!(millimetres_tall(&svg) < 240.0, "{figure}");
    }
}

#[test]
fn no_axis_goes_beyond_a_perfect_score() {
    let lab = separable("noise");
    lab.ok("benchmark t --outer 3 --metric auc --method 'a=fit --learner tree'");
    let svg = drawn(&lab, "last --figure features");
    let ticks = svg.split(['<', '>']).filter(|text| text.contains('.'));
    let highest = ticks.filter_map(|text| text.parse().ok()).reduce(f64::max);
    assert_eq!(highest, Some(1.0));
}

#[test]
fn a_letter_that_no_font_has_is_named_in_a_note() {
    // Unicode will never give a letter to this code point.
    let lab = separable("čλж\u{fdd0}");
    lab.ok("rank t --by mi");
    for file in ["f.png", "f.pdf"] {
        let notes = lab.notes(&format!("plot last --out {file}"));
        assert!(
            notes.contains("(U+FDD0)") && notes.contains(".svg"),
            "{notes}"
        );
        assert_eq!(notes.matches("U+").count(), 1);
    }
    drawn(&lab, "last");
}

#[test]
fn a_long_name_keeps_both_its_ends() {
    let lab = separable(&format!("first_{}last", "WIDE_".repeat(30)));
    lab.ok("rank t --by mi");
    let svg = drawn(&lab, "last --width column");
    assert!(svg.contains(">first_") && svg.contains("last<"), "{svg}");
}

#[test]
fn a_search_that_auto_returns_to_is_one_series() {
    let lab = Lab::new();
    lab.ok("demo --data-only");
    lab.ok("select demo_pairs");
    let searches = lab.column::<String>("SELECT search FROM learner_trials ORDER BY trial");
    let turns = searches.chunk_by(|a, b| a == b);
    assert_eq!(turns.filter(|turn| turn[0] == "rfe").count(), 2);
    lab.ok("plot last --figure sizes --out sizes.svg");
    assert_eq!(lab.read("sizes.svg").matches(">rfe<").count(), 1);
}

#[test]
fn rules_are_drawn_with_their_class_and_support() {
    let lab = separable("noise");
    lab.ok("fit t --learner lem2 --discretize mdl");
    let svg = drawn(&lab, "last --figure rules");
    for text in ["→ (class=0) 100%", "→ (class=1) 100%", ">30<"] {
        assert!(svg.contains(text), "{svg}");
    }
}

#[test]
fn latex_has_a_note_on_letters_that_pdflatex_lacks() {
    let lab = separable("доход");
    assert!(lab.notes("describe t --format latex").contains("XeLaTeX"));
    assert_eq!(lab.notes("datasets --format latex"), "");
}
