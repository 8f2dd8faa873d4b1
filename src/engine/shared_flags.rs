//! Groups of flags that several specs and steps share. Of those for reading, only the given ones are written.

use std::path::PathBuf;

use super::command_line::{Argument, CommandLine, Shape};
use super::words::{join_list, join_names};
use crate::coref::features::{FeatureSet, Revision};
use crate::coref::format;
use crate::coref::score::{self, Rules};
use crate::table::read;

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl CommandLine {
    pub fn paths<'a>(
        &mut self,
        name: &'static str,
        shape: Shape,
        paths: impl IntoIterator<Item = &'a PathBuf>,
    ) {
        let text = |path: &PathBuf| Argument::Text(path.display().to_string());
        self.add(name, shape, paths.into_iter().map(text));
    }

    pub fn table_reading(&mut self, options: &read::ReadOptions) {
        let separator = options.separator.map(|separator| match separator {
            '\t' => "tab".to_string(),
            ' ' => "space".to_string(),
            other => other.to_string(),
        });
        // Without a comma, a lone name would be taken for a file.
        let names = match options.names.as_slice() {
            [] => options
                .names_file
                .as_ref()
                .map(|file| file.display().to_string()),
            [_] => Some(join_names(&options.names) + ","),
            names => Some(join_names(names)),
        };
        self.texts("encoding", &options.encoding);
        self.texts("separator", &separator);
        self.texts("quote", &options.quote.map(String::from));
        self.value("decimal", &options.decimal);
        if options.dates.is_some() {
            self.value("dates", &options.dates);
        }
        self.texts("names", &names);
        self.value("header-line", &options.header_line);
        self.list("missing", &options.missing);
        self.texts(
            "missing-only",
            &options.missing_only.as_deref().map(join_list),
        );
        if options.merge_spellings {
            self.switch("merge-spellings", true);
        }
        self.texts("sheet", &options.worksheet);
        if options.transpose {
            self.switch("transpose", true);
        }
        self.revisions.add("table reader", read::REVISION);
    }

    pub fn corpus_reading(&mut self, options: &format::ReadOptions) {
        self.texts("encoding", &options.encoding);
        self.texts("clusters-key", &options.clusters_key);
        self.corpus_formats();
    }

    /// The formats also decide which predicted mentions can be written, and so which are kept.
    pub fn corpus_formats(&mut self) {
        self.revisions.add("corpus formats", format::REVISION);
    }

    pub fn feature_set(&mut self, set: FeatureSet, revision: Revision) {
        if let Some(Argument::Text(name)) = Argument::of(&set) {
            self.revisions
                .add(&format!("{name} features"), revision.into());
        }
    }

    pub fn scoring(&mut self, rules: Rules) {
        self.value("match", &rules.matching);
        self.value("singletons", &rules.singletons);
        self.value("heads", &rules.heads);
        self.revisions.add("scorer", score::REVISION);
    }
}
