//! A run keeps the type that its label had, whatever is imported later.

use super::Run;
use crate::engine::lab::Lab;
use crate::store::RunRecord;
use crate::store::tables::LabelTypeRow;
use crate::table::{LabelType, ValueType};

impl Run<'_> {
    pub fn emit_label_type(&self) {
        if self.is_recorded()
            && let Some(data) = self.job.command_line().data.first()
            && let Some(label) = self.lab.imported_label_type(data)
        {
            let label_type = serde_json::to_string(&label).expect("a type has a JSON form");
            self.emit(LabelTypeRow { label_type });
        }
    }
}

impl Lab {
    /// The type of a run's label, unless it is the one that its values spell.
    pub fn label_type_of(&self, run: &RunRecord) -> Option<LabelType> {
        let row: LabelTypeRow = self.store.row(run.id).ok()??;
        serde_json::from_str(&row.label_type).ok()
    }

    /// The type of the answers of a run's model, which has these classes.
    pub fn model_label_type(&self, run: &RunRecord, classes: &[String]) -> LabelType {
        self.label_type_of(run).unwrap_or_else(|| match classes {
            [] => ValueType::Float.into(),
            classes => ValueType::of_classes(classes).into(),
        })
    }
}
