use super::tree::{Node, Tree};
use super::*;
use crate::learn::bins::Block;
use crate::learn::tests::{fit, task};
use crate::table::synthetic::{self, Shape, spelt};
use crate::table::{Column, Dataset, Role, Split};

#[test]
fn rows_that_go_down_together_get_the_answers_that_each_would_alone() {
    for classes in [0, 2, 5] {
        let data = synthetic::table(
            1,
            Shape {
                classes,
                ..Shape::default()
            },
        );
        let train = data.labelled_rows(Split::Train);
        let binned = Binned::new(
            task(&data, &train),
            &data.features(),
            ClassWeight::None,
            usize::MAX,
        )
        .unwrap();
        let columns = Vec::from_iter(binned.columns.iter().map(Vec::as_slice));
        let mut random = Random::new(1, "tree", 0);
        let bag = binned
            .bagger
            .bag(bootstrap(train.len(), &mut random), &mut random);
        let grown = grow::grow(&columns, &binned.labels, bag, 2, &mut random).unwrap();
        let alone = (0..train.len())
            .map(|row| grown.tree.walk(0, |feature| columns[feature as usize][row]));
        let block = Block::of_bins(train.len(), columns.concat());
        assert_eq!(grown.tree.answers(&block), Vec::from_iter(alone));
        assert!(grown.tree.leaves() > 20);
    }
}

#[test]
fn a_missing_value_goes_to_its_own_side_at_any_cut() {
    for (cut, is_missing_left) in [(1, true), (1, false), (255, false), (254, true)] {
        let tree = Tree(vec![
            Node::fork(0, cut, is_missing_left, 1),
            Node::leaf(0),
            Node::leaf(1),
        ]);
        for bin in 0..=u8::MAX {
            let goes_right = if bin == 0 {
                !is_missing_left
            } else {
                bin > cut
            };
            assert_eq!(tree.walk(0, |_| bin), u32::from(goes_right));
        }
    }
}

#[test]
fn being_missing_is_learnt_from() {
    let numbers = (0..90).map(|row| {
        if row % 3 == 0 {
            f64::NAN
        } else {
            f64::from(row)
        }
    });
    let classes = (0..90).map(|row| if row % 3 == 0 { "gap" } else { "value" });
    let columns = vec![
        (Role::Feature, Column::from_numbers("x", numbers)),
        (Role::Label, Column::from_levels("class", classes)),
    ];
    let data = Dataset::new(columns, [90, 0, 0], None);
    let predictions = fit("forest", &[], &data)
        .predict(&data.columns, &[30, 31])
        .unwrap();
    assert_eq!(
        (predictions.classes, predictions.scores),
        (vec![0, 1], vec![1.0, 1.0])
    );
}

#[test]
fn levels_of_one_class_become_neighbours() {
    let lines = [("a,x", 9), ("b,y", 9), ("c,z", 2), ("d,x", 9), ("e,y", 9)];
    let data = spelt("word,class", &lines);
    let train = data.labelled_rows(Split::Train);
    let binned = Binned::new(
        task(&data, &train),
        &data.features(),
        ClassWeight::None,
        usize::MAX,
    )
    .unwrap();
    let order = binned.binnings[0].input.levels().concat();
    assert!(["adcbe", "becad"].contains(&order.as_str()), "{order}");
}

#[test]
fn balanced_weights_give_a_mixed_level_to_the_rare_class() {
    let data = spelt("x,class", &[("a,no", 300), ("b,no", 40), ("b,yes", 20)]);
    let class = |weight| {
        let model = fit("forest", &[("class-weight", weight)], &data);
        model.predict(&data.columns, &[310]).unwrap().classes[0]
    };
    assert_eq!([class("none"), class("balanced")], [0, 1]);
}

#[test]
fn the_features_behind_the_label_beat_every_shadow() {
    for classes in [0, 4] {
        let data = synthetic::table(
            2,
            Shape {
                classes,
                noise: 0.1,
                columns: 9,
                ..Shape::default()
            },
        );
        let train = data.labelled_rows(Split::Train);
        let learner = LearnerSpec::new("forest", &[("trees", "100")]).unwrap();
        let forests = ShadowForests::new(task(&data, &train), &data.features(), &learner).unwrap();
        let round = forests.round(1, &Vec::from_iter(0..9)).unwrap();
        let is_hit = |z: &&f64| **z > round.of_best_shadow;
        assert_eq!(round.of_features[..3].iter().filter(is_hit).count(), 3);
        assert!(round.of_features[3..].iter().filter(is_hit).count() < 3);
    }
}
