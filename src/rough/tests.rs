use super::reducts::reducts_within;
use super::textbook::Rows;
use super::*;
use crate::table::synthetic::{self, Shape, spelt};
use crate::table::{Dataset, Feature, Split};

/// Small tables, consistent and not, of two and three classes.
fn tables() -> impl Iterator<Item = Dataset> {
    (0..60).map(|seed| {
        let (rows, columns, classes) = (4 + seed * 7 % 45, 1 + seed % 8, 2 + seed % 3 / 2);
        synthetic::table(
            seed as u64,
            Shape {
                rows,
                columns,
                classes,
                widths: &[2, 3, 2, 4],
                ..Shape::default()
            },
        )
    })
}

fn find(data: &Dataset, wanted: Wanted) -> Reducts {
    reducts(
        data,
        &data.labelled_rows(Split::Train),
        &data.features(),
        Discretize::None,
        wanted,
    )
    .unwrap()
}

fn mask(features: impl AsRef<[Feature]>) -> u64 {
    features
        .as_ref()
        .iter()
        .map(|feature| 1 << feature.column)
        .sum()
}

#[test]
fn reducts_are_the_minimal_sets_that_keep_the_positive_region() {
    let mut inconsistent = 0;
    for data in tables() {
        let (rows, attributes) = (Rows::new(&data), data.features().len());
        let region = rows.positive_region(u64::MAX);
        let keeps: Vec<bool> = (0..1 << attributes)
            .map(|set| rows.positive_region(set) == region)
            .collect();
        let minimal = |set: &u64| {
            (0..attributes).all(|at| set >> at & 1 == 0 || !keeps[*set as usize ^ 1 << at])
        };
        let expected: Vec<u64> = (0..1 << attributes)
            .filter(|&set| keeps[set as usize])
            .filter(minimal)
            .collect();
        assert_eq!(rows.all_reducts(), expected);

        let all = find(&data, Wanted::All(DEFAULT_LIMIT));
        let mut found: Vec<u64> = all.reducts.iter().map(mask).collect();
        found.sort_unstable();
        assert_eq!((found, all.cut_short), (expected.clone(), false));
        assert_eq!(
            mask(&all.core),
            expected.iter().fold(u64::MAX, |core, reduct| core & reduct)
        );
        assert_eq!(
            all.positive_region as usize,
            region.iter().filter(|&&certain| certain).count()
        );
        assert_eq!(find(&data, Wanted::Shortest).reducts, all.reducts[..1]);
        assert!(expected.contains(&mask(&find(&data, Wanted::Johnson).reducts[0])));
        inconsistent += usize::from(region.contains(&false));
    }
    assert!((15..50).contains(&inconsistent));
}

#[test]
fn attributes_beyond_one_word_of_bits_are_searched_too() {
    let shape = Shape {
        rows: 9,
        columns: 70,
        widths: &[2],
        noise: 1.0,
        ..Shape::default()
    };
    let data = synthetic::table(1, shape);
    let (all, shortest) = (
        find(&data, Wanted::All(usize::MAX)),
        find(&data, Wanted::Shortest),
    );
    assert!(
        !all.cut_short
            && all
                .reducts
                .iter()
                .flatten()
                .any(|feature| feature.column >= 64)
    );
    assert_eq!(shortest.reducts, all.reducts[..1]);
}

#[test]
fn lem2_makes_the_textbook_rules_for_lower_and_upper_approximations() {
    let rare_values = synthetic::table(
        9,
        Shape {
            rows: 400,
            widths: &[3, 2, 90, 4],
            ..Shape::default()
        },
    );
    for data in tables().chain([rare_values]) {
        // Intervals keep each number apart and in numeric order, as the textbook's codes do.
        let (train, rows) = (data.labelled_rows(Split::Train), Rows::new(&data));
        let table = DecisionTable::new(&data, &train, &data.features(), Discretize::Frequency(100))
            .unwrap();
        let (matcher, blocks) = (Matcher::new(&table.blocks), table.blocks.len());
        let ids = Blocks::new(&table.attributes, &data.columns, &train)
            .unwrap()
            .1
            .ids()
            .to_vec();
        let rows_of = |pair: u32| -> Vec<usize> {
            (0..ids.len())
                .filter(|&row| matcher.has(ids[row] as usize, pair))
                .collect()
        };
        let lower = Bits::of(
            blocks,
            (0..blocks).filter(|&block| table.pure_class(block) == Some(0)),
        );
        let upper = Bits::of(
            blocks,
            (0..blocks).filter(|&block| table.rows_of(block, 1) > 0),
        );
        for concept in [lower, upper] {
            let as_plain = |&pair: &u32| {
                let attribute = matcher.conditions[pair as usize].attribute as usize;
                (attribute, rows.values[rows_of(pair)[0]][attribute])
            };
            let rules = cover(&matcher, &table.blocks.sizes, &concept, 1.0).unwrap();
            let rules: Vec<Vec<_>> = rules
                .iter()
                .map(|rule| rule.iter().map(as_plain).collect())
                .collect();
            let marked: Vec<bool> = ids
                .iter()
                .map(|&block| concept.has(block as usize))
                .collect();
            assert_eq!(rules, rows.lem2(&marked));
            let covered: std::collections::BTreeSet<usize> =
                rules.iter().flat_map(|rule| rows.matches(rule)).collect();
            assert!(
                covered
                    .into_iter()
                    .eq((0..marked.len()).filter(|&row| marked[row]))
            );
        }
    }
}

#[test]
fn two_rows_have_two_reducts_and_no_core() {
    let found = find(
        &spelt("a,b,class", &[("x,x,yes", 1), ("y,y,no", 1)]),
        Wanted::All(2),
    );
    assert_eq!(
        (
            found.reducts.iter().map(mask).collect::<Vec<_>>(),
            mask(&found.core)
        ),
        (vec![1, 2], 0)
    );
    assert!(!found.cut_short);
}

#[test]
fn an_empty_reduct_is_explained() {
    let remark = |lines| {
        find(&spelt("a,class", lines), Wanted::Shortest)
            .remarks
            .concat()
    };
    assert!(remark(&[("x,yes", 1), ("y,yes", 1)]).contains("of one class"));
    assert!(remark(&[("x,yes", 1), ("x,no", 1)]).contains("positive region is empty"));
}

#[test]
fn limits_are_stated_and_johnson_is_offered() {
    let data = synthetic::table(
        5,
        Shape {
            rows: 200,
            columns: 200,
            widths: &[2],
            numeric: 0,
            ..Shape::default()
        },
    );
    let rows = data.labelled_rows(Split::Train);
    let stopped = reducts_within(
        1_000_000,
        &data,
        &rows,
        &data.features(),
        Discretize::None,
        Wanted::Shortest,
    );
    assert!(stopped.unwrap_err().to_string().contains("--johnson"));
    assert!(find(&data, Wanted::Johnson).remarks[0].contains("heuristic"));
    let some = find(&data, Wanted::All(3));
    assert!(
        some.cut_short && some.reducts.len() == 3 && some.remarks[0].contains("cut short at 3")
    );
}

#[test]
fn whole_weights_give_the_reducts_of_repeated_rows() {
    let tables = synthetic::weighted_and_repeated(&synthetic::table(1, Shape::default()));
    for discretize in [Discretize::None, Discretize::Frequency(3), Discretize::Mdl] {
        let [a, b] = tables.each_ref().map(|data| {
            let rows = data.labelled_rows(Split::Train);
            reducts(data, &rows, &data.features(), discretize, Wanted::All(50)).unwrap()
        });
        assert_eq!(a, b);
    }
}
