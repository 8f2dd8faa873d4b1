//! One command over a grid of settings.

use serde::{Deserialize, Serialize};

use super::bootstrap::{Bootstrap, Resampling};
use super::evidence::Evidence;
use super::{Experiment, Job, Lab, Run};
use crate::error::Result;

pub const MAX_CHILDREN: usize = 10_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sweep {
    pub children: Vec<Job>,
    /// Whether each child's score gets an interval, as the points of a learning curve do.
    pub intervals: bool,
}

impl Sweep {
    pub fn of(children: Vec<Job>) -> Self {
        let mut sweep = Self {
            children,
            intervals: false,
        };
        let flags = Job::new(sweep.clone(), 0).parts().flags;
        sweep.intervals = flags
            .iter()
            .any(|(flag, values)| flag == "train-fraction" && values.len() > 1);
        sweep
    }
}

impl Experiment for Sweep {
    fn check(&self, lab: &Lab) -> Result<()> {
        self.children.iter().try_for_each(|child| child.check(lab))
    }

    fn run(&self, run: &Run) -> Result<()> {
        let children = run.children(&self.children)?;
        let mut bootstraps = Vec::new();
        for child in children.iter().filter(|_| self.intervals) {
            if let Some(split) = Evidence::held_out_split(run.lab, child)? {
                let resampling = Resampling {
                    reps: 1000,
                    ..Resampling::usual(run.lab, child, split)?
                };
                bootstraps.push(Job::new(
                    Bootstrap {
                        of: child.into(),
                        resampling,
                        size: None,
                    },
                    child.seed,
                ));
            }
        }
        run.children(&bootstraps).map(drop)
    }
}
