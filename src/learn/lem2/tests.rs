use crate::learn::Model;
use crate::learn::tests::fit;
use crate::table::synthetic::spelt;
use crate::table::{Column, Dataset, Role};

fn printed(model: &dyn Model) -> Vec<String> {
    let rules = model.describe().rules;
    rules
        .iter()
        .map(|rule| format!("{}=>{} {}", rule.conditions, rule.decision, rule.support))
        .collect()
}

/// Pronouns with different strings are the boundary: links lead where number agrees, and trail where it clashes.
fn inconsistent() -> Dataset {
    let lines = [
        ("same,pro,ok,yes", 1),
        ("same,pro,clash,yes", 1),
        ("diff,pro,ok,yes", 3),
        ("diff,pro,ok,no", 1),
        ("diff,pro,clash,yes", 1),
        ("diff,pro,clash,no", 2),
        ("diff,noun,clash,no", 4),
    ];
    spelt("string,type,number,link", &lines)
}

fn numbers(values: impl IntoIterator<Item = f64>, classes: &[&str]) -> Dataset {
    let (a, label) = (
        Column::from_numbers("a", values),
        Column::from_levels("class", classes),
    );
    Dataset::new(
        vec![(Role::Feature, a), (Role::Label, label)],
        [classes.len(), 0, 0],
        None,
    )
}

#[test]
fn each_kind_of_rules_covers_its_own_concept() {
    let rules = |flag, value| printed(&*fit("lem2", &[(flag, value)], &inconsistent()));
    assert_eq!(
        rules("rules", "certain"),
        ["(type=noun)=>(link=no) 4", "(string=same)=>(link=yes) 2"]
    );
    assert_eq!(
        rules("rules", "possible"),
        ["(string=diff)=>(link=no) 7", "(type=pro)=>(link=yes) 6"]
    );
    let majority = [
        "(string=diff)&(number=clash)=>(link=no) 6",
        "(number=ok)=>(link=yes) 4",
        "(string=same)=>(link=yes) 2",
    ];
    assert_eq!(rules("rules", "majority"), majority);
    assert_eq!(rules("cover", "0.5"), majority[..2]);
    assert_eq!(
        rules("threshold", "0.3"),
        ["(type=noun)=>(link=no) 4", "(type=pro)=>(link=yes) 6"]
    );
}

#[test]
fn rules_vote_by_support_and_unmatched_rows_get_the_most_frequent_class() {
    let data = inconsistent();
    let possible = fit("lem2", &[("rules", "possible")], &data)
        .predict(&data.columns, &[0, 2])
        .unwrap();
    assert_eq!(
        (possible.classes, possible.scores),
        (vec![1, 0], vec![1.0, 6.0 / 13.0])
    );
    let certain = fit("lem2", &[("rules", "certain")], &data)
        .predict(&data.columns, &[0, 2])
        .unwrap();
    assert_eq!(certain.classes, [1, 0]);
    assert!(certain.remarks[0].starts_with("1 of 2 rows matched no rule"));
}

#[test]
fn whole_numbers_are_nominal_and_the_model_says_so() {
    let description = fit(
        "lem2",
        &[],
        &numbers([1.0, 2.0, 3.0], &["yes", "no", "yes"]),
    )
    .describe();
    assert_eq!(description.size, 3);
    assert!(description.remarks[0].contains("taken as nominal, each a value of its own, in: a;"));
}

#[test]
fn an_empty_lower_approximation_is_no_error() {
    let data = spelt("a,b,class", &[("x,x,yes", 1), ("x,x,no", 1), ("y,x,no", 1)]);
    let model = fit("lem2", &[("rules", "certain")], &data);
    assert_eq!(printed(&*model), ["(a=y)=>(class=no) 1"]);
    assert!(model.describe().remarks[0].starts_with("class 'yes' has no rules"));
}

#[test]
fn cuts_are_stored_and_apply_to_new_numbers() {
    let data = numbers(
        (0..60).map(f64::from),
        &[["out"; 20], ["in"; 20], ["out"; 20]].concat(),
    );
    for settings in [
        &[("discretize", "mdl")][..],
        &[("discretize", "frequency"), ("intervals", "3")],
    ] {
        let model = fit("lem2", settings, &data);
        let rules = [
            "(19.5<=a<39.5)=>(class=in) 20",
            "(a<19.5)=>(class=out) 20",
            "(a>=39.5)=>(class=out) 20",
        ];
        assert_eq!(printed(&*model), rules);
        assert_eq!(
            model
                .predict(&[Column::from_numbers("a", [19.5, 39.5])], &[0, 1])
                .unwrap()
                .classes,
            [0, 1]
        );
    }
}
