//! The figures that runs of several kinds have.

use super::legend::Legend;
use super::{is_regression, metric_of, split_name};
use crate::engine::Lab;
use crate::error::Result;
use crate::render::charts::curves::{Curves, Scale, Series, Strokes};
use crate::render::charts::rows::{ChartRow, Marks, chart};
use crate::render::charts::{Figure, tree};
use crate::render::{heading_of, is_headline};
use crate::stats::Metric;
use crate::store::tables::{CoefficientPathRow, ImportanceRow, MetricRow, ModelRow, RuleRow};
use crate::store::{RunRecord, ScoredSplit, TableRow};

pub const BARS: usize = 25;

pub fn bars<R>(rows: &[R], bar: impl Fn(&R) -> ChartRow) -> Vec<ChartRow> {
    rows.iter().take(BARS).map(bar).collect()
}

/// Collects the figures of one run. One for which the run has stored nothing is left out.
pub struct Figures<'a> {
    pub lab: &'a Lab,
    pub run: &'a RunRecord,
    pub caption: &'a str,
    pub list: Vec<Figure>,
}

impl<'a> Figures<'a> {
    pub fn of(lab: &'a Lab, run: &'a RunRecord, caption: &'a str) -> Self {
        Self {
            lab,
            run,
            caption,
            list: Vec::new(),
        }
    }

    pub fn rows<R: TableRow>(&self) -> Result<Vec<R>> {
        self.lab.store.rows(self.run.id)
    }

    /// The run's metric, as a paper prints it.
    pub fn metric(&self) -> Result<String> {
        Ok(heading_of(&metric_of(self.lab, self.run)?))
    }

    pub fn add_chart(
        &mut self,
        name: &str,
        title: &str,
        measure: &str,
        marks: Marks,
        rows: Vec<ChartRow>,
    ) {
        if !rows.is_empty() {
            let title = format!("{}: {title}", self.caption);
            self.list
                .push(Figure::new(name, chart(&title, measure, marks, rows)));
        }
    }

    /// A tree, or the paths of a linear model's coefficients.
    pub fn model(&self) -> Result<Option<Figure>> {
        let Self {
            lab, run, caption, ..
        } = *self;
        let (title, nodes) = (format!("{caption}: the tree"), Legend::tree(lab, run)?);
        let tree = tree::draw(&title, &nodes, is_regression(lab, run)?);
        Ok(tree
            .map(|tree| Figure::new("tree", tree))
            .or(coefficients(lab, run, caption)?))
    }

    /// Permutation importances, scores, and the strongest rules of a model.
    pub fn add_scores(&mut self) -> Result<()> {
        let losses = bars(&self.rows()?, |row: &ImportanceRow| {
            ChartRow::new(&row.feature, row.loss)
        });
        let measure = format!("{} lost", self.metric()?);
        self.add_chart(
            "importances",
            "permutation importance",
            &measure,
            Marks::Bars,
            losses,
        );
        self.add_chart(
            "scores",
            "scores",
            "score",
            Marks::Bars,
            scores(
                &self.rows()?,
                split_name(self.lab, self.run, ScoredSplit::Cv)?,
            ),
        );
        let rules = strongest_rules(Legend::rules(self.lab, self.run)?);
        let title = "each class's rules of most support, with their confidence";
        self.add_chart(
            "rules",
            title,
            "support, in training rows",
            Marks::Bars,
            rules,
        );
        Ok(())
    }

    /// Ends the list with the curves of the run's held-out predictions.
    pub fn with_predictions(mut self) -> Result<Vec<Figure>> {
        self.list.extend(super::predictions::figures(
            self.lab,
            self.run,
            self.caption,
        )?);
        Ok(self.list)
    }
}

/// All the figures of a run that trains or applies one model.
pub fn model_figures(lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
    let mut figures = Figures::of(lab, run, caption);
    figures.list.extend(figures.model()?);
    figures.add_scores()?;
    figures.with_predictions()
}

/// The classes take turns, so that each has its share of the bars.
fn strongest_rules(mut rules: Vec<RuleRow>) -> Vec<ChartRow> {
    let by_class = |rule: &RuleRow| (rule.decision.clone(), std::cmp::Reverse(rule.support));
    rules.sort_by_key(by_class);
    let classes = rules.chunk_by(|a, b| a.decision == b.decision);
    let mut ranked = Vec::from_iter(classes.flat_map(|rules| rules.iter().enumerate()));
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.truncate(BARS);
    ranked.sort_by_key(|(_, rule)| by_class(rule));
    bars(&ranked, |(_, rule)| {
        let (class, conditions) = (&rule.decision, rule.conditions.replace(")&(", ") & ("));
        let label = format!("{conditions} → {class} {:.0}%", 100.0 * rule.confidence);
        ChartRow::new(label, rule.support as f64)
    })
}

/// `cv` is what the run's folds are called.
fn scores(metrics: &[MetricRow], cv: &str) -> Vec<ChartRow> {
    // A loss has another scale than the other scores, and the opposite direction.
    let is_shown = |row: &&MetricRow| {
        is_headline(&row.name) && !Metric::find(&row.name).is_some_and(Metric::is_loss)
    };
    let of_split = |split: ScoredSplit| {
        metrics
            .iter()
            .filter(move |row| row.split == split.name())
            .filter(is_shown)
    };
    let bar = |row: &MetricRow| {
        ChartRow::new(
            format!("{}, {}", heading_of(&row.name), row.split.replace("cv", cv)),
            row.value,
        )
    };
    ScoredSplit::ALL
        .into_iter()
        .flat_map(of_split)
        .map(bar)
        .collect()
}
pub fn coefficients(lab: &Lab, run: &RunRecord, caption: &str) -> Result<Option<Figure>> {
    let path = lab.store.rows::<CoefficientPathRow>(run.id)?;
    let Some(model) = lab
        .store
        .row::<ModelRow>(run.id)?
        .filter(|_| !path.is_empty())
    else {
        return Ok(None);
    };
    let summary: serde_json::Value = serde_json::from_str(&model.summary).unwrap_or_default();
    let series = |points: &[CoefficientPathRow]| Series {
        name: match &points[0].class {
            Some(class) => format!("{class}: {}", points[0].feature),
            None => points[0].feature.clone(),
        },
        points: points
            .iter()
            .map(|point| (point.lambda, point.value))
            .collect(),
        errors: Vec::new(),
    };
    // A penalty that was given, and not found on the path, lies beyond the path's end.
    let is_reached = |&lambda: &f64| path.iter().any(|point| point.lambda <= lambda);
    let chosen = summary["lambda"].as_f64().filter(is_reached);
    let ending = match chosen {
        Some(_) => ". The line marks the model's penalty",
        None => ", down to just above the model's penalty",
    };
    let curves = Curves {
        x_title: "penalty λ".to_string(),
        y_title: "standardised coefficient".to_string(),
        x_scale: Scale::Falling,
        strokes: Strokes::Named,
        chosen,
        series: path
            .chunk_by(|a, b| (&a.class, &a.feature) == (&b.class, &b.feature))
            .map(series)
            .collect(),
        ..Curves::default()
    };
    let title = format!("{caption}: the paths of the largest coefficients{ending}");
    Ok(Some(Figure::new("coefficients", curves.titled(&title))))
}
