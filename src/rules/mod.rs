//! Short lists of rules, which are drawn from boxes and then answer in their place.

mod condition;
mod grid;
mod growth;
mod list;
mod pairs;
mod revision;

#[cfg(feature = "python")]
pub(crate) use condition::OTHER_BIT;
pub use condition::{Condition, Test};
pub(crate) use list::RuleList;

use crate::data::{labels::Label, rows::Rows};
use crate::encode::Encoder;
use crate::error::Result;
use crate::models::{Algorithm, FuzzyArtmap};
use crate::params::{constraints, parameters};
use crate::support::monitor::Monitor;
use grid::Grid;

const SHORT: constraints::Constraint<usize> =
    constraints::Constraint::new("an integer from 1 to 100", |n| (1..=100).contains(n));

parameters! {
    /// An ordered list of short rules, of which the first that holds answers. It is a batch method.
    pub struct RuleArtmap {
        /// The most rules, beside the default at the end.
        fixed max_rules: usize = 10, SHORT;
        /// The most conditions in one rule.
        fixed max_conditions: usize = 4, SHORT;
    }
}

/// One rule of a list. The last has no conditions.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Rule {
    /// All of these must hold.
    pub conditions: Vec<Condition>,
    /// The class that it answers with.
    pub outcome: Label,
    /// The training rows that it answers for.
    pub support: u64,
    /// The share of those that have its class.
    pub purity: f64,
}

/// The translated rows that rules are learned from.
#[derive(Clone, Copy)]
pub(crate) struct Examples<'a> {
    pub rows: Rows<'a>,
    pub classes: &'a [usize],
    pub n_classes: usize,
    /// All the rows, each as often as it counts.
    pub order: &'a [usize],
    /// The rows that the search looks at.
    pub searched: &'a [usize],
    /// No rule tests a column whose weight is 0.
    pub weights: &'a [f64],
}

impl RuleArtmap {
    /// The two networks whose boxes the rules start from.
    pub(crate) fn networks() -> [Algorithm; 2] {
        [0.7, 0.0].map(|vigilance| FuzzyArtmap { vigilance, ..Default::default() }.into())
    }

    /// Each of `boxes` has the rows of its class that it wins, as places in `searched`.
    pub(crate) fn learn(
        &self,
        examples: Examples,
        encoder: &Encoder,
        boxes: &[Vec<usize>],
        monitor: &mut Monitor,
    ) -> Result<RuleList> {
        let grid = Grid::new(examples, encoder, monitor)?;
        let pairs = pairs::Pairs::new(&grid, examples.weights);
        let mut drafts = growth::draft_list(self, &grid, boxes, &pairs, monitor)?;
        revision::revise(&mut drafts, self, &grid, monitor)?;
        let rules = drafts.iter().map(|cuts| grid.conditions(cuts));
        RuleList::counted(rules.collect(), examples, monitor)
    }
}
