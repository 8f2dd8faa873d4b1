//! `rank`: a filter ranking of the training split.

use clap::Args;
use serde::{Deserialize, Serialize};

use super::training::rows::TrainingData;
use crate::engine::values::Bins;
use crate::engine::{Children, CommandLine, Experiment, Lab, Run, Scores, limits, memory};
use crate::error::Result;
use crate::ops::answers::Recorded;
use crate::ops::flags::{ArgExt, name_of, within};
use crate::ops::operation::{Context, Operation};
use crate::ops::pages::figures::{BARS, Figures, bars};
use crate::ops::sweep::Lists;
use crate::ops::workspace::{Workspace, or_default, specs_of};
use crate::rank::{Method, REVISION, rank};
use crate::render::charts::Figure;
use crate::render::charts::panels::{ranking_panel, rankings};
use crate::render::charts::rows::{ChartRow, Marks};
use crate::render::{Page, Table};
use crate::store::tables::RankingRow;
use crate::store::{DataRef, RunRecord};
use crate::table::{Dataset, Feature, Split};

pub const DEFAULT_RANKING: Method = Method::Mrmr;

pub const DEFAULT_BINS: Bins = Bins(Some(10));

/// Rank the features on the training split
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  rank pairs --by mrmr --top 10")]
#[non_exhaustive]
pub struct RankRequest {
    /// The dataset's name
    pub dataset: String,
    /// A comma list makes a sweep
    #[arg(long, value_delimiter = ',', ignore_case = true, usual(name_of(&DEFAULT_RANKING)))]
    pub by: Vec<Method>,
    /// How many to rank
    #[arg(long, value_name = "N", value_parser = within(limits::TOP), usual("all"))]
    pub top: Option<usize>,
    /// Rank each level of a categorical column by itself
    #[arg(long)]
    pub one_hot: bool,
    /// Bins of equal frequency for numeric columns
    #[arg(long, value_name = "N|none", usual(DEFAULT_BINS))]
    pub bins: Option<Bins>,
}

impl RankRequest {
    /// With every default.
    pub fn new(dataset: &str) -> Self {
        let dataset = dataset.to_string();
        Self {
            dataset,
            ..Self::default()
        }
    }
}

impl Operation for RankRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        let data = workspace.store().find::<Dataset>(&self.dataset)?;
        let spec = |by| Rank {
            data: data.clone(),
            by,
            bins: self.bins.unwrap_or(DEFAULT_BINS),
            top: self.top,
            one_hot: self.one_hot,
        };
        let specs = specs_of(or_default(&self.by, DEFAULT_RANKING).into_iter().map(spec));
        workspace.launch(specs, Lists::default().with("by", &self.by))
    }

    fn page(&self, run: Recorded, context: &Context) -> Result<Page> {
        context.page(run)
    }
}

/// A leak or an id would stand among so many at the top.
const EXAMINED: usize = 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Rank {
    pub data: DataRef,
    pub by: Method,
    pub bins: Bins,
    pub top: Option<usize>,
    pub one_hot: bool,
}

impl Experiment for Rank {
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("data", &self.data);
        line.value("by", &self.by);
        line.value("bins", &self.bins);
        line.value("top", &self.top);
        line.switch("one-hot", self.one_hot);
        line.revisions.add("ranking", REVISION);
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        vec![(&self.data, Split::Train)]
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        limits::BINS.check("bins", self.bins.0)?;
        limits::TOP.check("top", self.top)?;
        TrainingData::new(lab, &self.data, self.one_hot).map(drop)
    }

    fn children(&self, _: u64) -> Result<Children> {
        Ok(Children::none())
    }

    fn scores(&self) -> Scores {
        Scores::None
    }

    fn run(&self, run: &Run) -> Result<()> {
        let rows = TrainingData::new(run.lab, &self.data, self.one_hot)?;
        let top = self.top.unwrap_or(usize::MAX);
        let mut ranking = emit_ranking(run, &rows, self.by, self.bins, top)?;
        ranking.truncate(EXAMINED);
        ranking.sort_unstable();
        memory::examine_features(run, &self.data, &ranking)
    }

    fn chosen_features(&self, lab: &Lab, run: &RunRecord) -> Result<Option<Vec<String>>> {
        let ranking = lab.store.rows::<RankingRow>(run.id)?.into_iter();
        Ok(Some(ranking.map(|row| row.feature).collect()))
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        let title = format!("Ranking by {}", name_of(&self.by));
        page.long_table(Table::of_stored(
            "ranking",
            title,
            lab.store.rows::<RankingRow>(run.id)?,
        ));
        Ok(())
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        let mut figures = Figures::of(lab, run, caption);
        figures.add_ranking(self.by)?;
        figures.add_ranking_curve(self.by)?;
        Ok(figures.list)
    }
}

/// Ranks all features, once for all the runs of a command, and stores the first `top` with this run.
pub fn emit_ranking(
    run: &Run,
    rows: &TrainingData,
    by: Method,
    bins: Bins,
    top: usize,
) -> Result<Vec<Feature>> {
    // Only ReliefF draws rows, so the other rankings serve every seed.
    let seed = if by == Method::Relieff { run.seed } else { 0 };
    let ranking = run.lab.once(
        &format!("ranking {} {by:?} {bins} {top} {seed}", rows.key),
        || {
            let features = rows.features_or_all(&[])?;
            rank(
                &rows.data,
                &rows.train,
                &features,
                by,
                bins.0,
                top.min(features.len()),
                seed,
            )
        },
    )?;
    for (position, &(feature, score)) in (1..).zip(ranking.iter()) {
        let feature = feature.name(&rows.data);
        run.emit(RankingRow {
            position,
            feature,
            score,
        });
    }
    Ok(ranking.iter().map(|&(feature, _)| feature).collect())
}

impl Figures<'_> {
    pub fn add_ranking(&mut self, by: Method) -> Result<()> {
        let top = bars(&self.rows()?, |row: &RankingRow| {
            ChartRow::new(&row.feature, row.score)
        });
        self.add_chart(
            "ranking",
            "the top of the ranking",
            &name_of(&by),
            Marks::Bars,
            top,
        );
        Ok(())
    }

    /// For a ranking that is too long for its bars.
    pub fn add_ranking_curve(&mut self, by: Method) -> Result<()> {
        let ranking = self.rows::<RankingRow>()?;
        if ranking.len() > BARS {
            let title = format!("{}: scores in rank order", self.caption);
            let curve = rankings(&title, vec![ranking_panel(&name_of(&by), &ranking)]);
            self.list.push(Figure::new("curve", curve));
        }
        Ok(())
    }
}
