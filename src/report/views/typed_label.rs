//! The fields from which a program gives a label's values their type again.

use crate::experiment::{Classifier, Lab};
use crate::report::Page;
use crate::store::RunRecord;
use crate::table::{LabelType, Role};

pub(super) fn add(page: Page, classes: &[String], label: LabelType) -> Page {
    page.field("label_classes", classes.to_vec())
        .field("label_type", label.values.name())
        .field("label_categories", label.categories)
        .field("label_is_ordered", i32::from(label.is_ordered))
        .field("label_decomposed", label.decomposed)
        .field("label_dtype", label.dtype)
        .field("label_time_zone", label.time_zone)
}

/// The same for the model of a table, with the columns that it reads and all the features that it was offered.
pub(super) fn add_of_model(page: Page, lab: &Lab, run: &RunRecord) -> Page {
    let (Some(source), Ok(classifier)) = (&run.data, Classifier::of(lab, run)) else {
        return page;
    };
    let trained = classifier.trained_on();
    let read = trained
        .columns
        .iter()
        .filter(|(_, role, _)| *role == Role::Feature);
    let offered = lab
        .dataset(source)
        .map(|data| Vec::from_iter(data.features().iter().map(|feature| feature.name(&data))));
    let page = page
        .field(
            "columns",
            Vec::from_iter(read.map(|(name, ..)| name.clone())),
        )
        .field("dataset_features", offered.unwrap_or_default());
    add(
        page,
        trained.classes,
        lab.model_label_type(run, trained.classes),
    )
}
