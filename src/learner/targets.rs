//! From a batch's targets to the classes of the map field.

use std::collections::BTreeSet;

use super::{Model, wrong_targets};
use crate::data::labels::Label;
use crate::data::outcome::{Classes, CodedTargets, LabelCodes, Outcome, Targets};
use crate::data::rows::Rows;
use crate::error::{Result, require};
use crate::geometry::Query;

impl Outcome {
    /// What a model answers with if it starts from these targets.
    pub(super) fn of(targets: Targets) -> Self {
        match targets {
            Targets::None => Self::Clusters,
            Targets::Labels(labels) => {
                let distinct: BTreeSet<&Label> = labels.iter().collect();
                Self::Classes(Classes {
                    labels: distinct.into_iter().cloned().collect(),
                    dtype: None,
                })
            }
            Targets::Values(values) => {
                Self::Outputs { columns: values.width().into(), is_flat: values.width() == 1 }
            }
        }
    }
}

impl<'a> Targets<'a> {
    /// The same, with the [`LabelCodes::codes`] in place of labels.
    pub(super) fn coded(self, codes: &'a [usize]) -> CodedTargets<'a> {
        match self {
            Targets::Labels(_) => CodedTargets::Classes(codes),
            Targets::Values(values) => CodedTargets::Values(values),
            Targets::None => CodedTargets::None,
        }
    }
}

impl Model {
    /// What the labels of a batch will be to the model. Other targets need nothing.
    pub(crate) fn code_labels(&self, targets: Targets) -> Result<LabelCodes> {
        match (targets, &self.outcome) {
            (Targets::Labels(labels), Outcome::Classes(classes)) => {
                classes.code_labels(labels, self.config.max_classes())
            }
            _ => Ok(LabelCodes::default()),
        }
    }

    /// Refuses a batch that the model cannot learn once it has `n_new` more classes.
    pub(super) fn check_batch(
        &self,
        rows: Rows,
        targets: CodedTargets,
        n_new: usize,
    ) -> Result<()> {
        let n_classes = self.n_classes() + n_new;
        let count = match (targets, &self.outcome) {
            (CodedTargets::None, Outcome::Clusters) => rows.count(),
            (CodedTargets::Classes(classes), Outcome::Classes(_)) => {
                require!(
                    classes.iter().all(|&class| class < n_classes),
                    "every class must be below {n_classes}"
                );
                classes.len()
            }
            (CodedTargets::Values(values), Outcome::Outputs { columns, .. }) => {
                columns.check_rows(values, "y", false)?;
                values.count()
            }
            _ => return Err(wrong_targets(&self.config)),
        };
        require!(count == rows.count(), "X has {} rows, but y has {count}", rows.count());
        self.features.check_rows(rows, "X", true)
    }

    /// A row's class. A regressor's second module learns the row's targets to find it.
    pub(super) fn learn_class(
        &mut self,
        targets: CodedTargets,
        row: usize,
        query: &mut Query,
    ) -> Result<usize> {
        match (targets, &mut self.target_module) {
            (CodedTargets::Classes(classes), _) => Ok(classes[row]),
            (CodedTargets::Values(values), Some(module)) => module.learn(values.get(row), query),
            _ => Ok(0),
        }
    }

    /// Notes that a row has been learned.
    pub(super) fn count_row(&mut self, class: usize) {
        self.rows_seen += 1;
        if let Some(rows) = self.class_rows.get_mut(class) {
            *rows += 1;
        }
    }

    /// Makes room for the classes of [`LabelCodes::new`], in a model that can learn from a stream.
    pub(super) fn add_classes(&mut self, new: Vec<Label>) -> Result<()> {
        let Outcome::Classes(classes) = &mut self.outcome else { return Ok(()) };
        let moved = classes.add(new);
        self.class_rows.resize(classes.labels.len(), 0);
        let Some(moved) = moved else { return Ok(()) };
        for (old, &new) in moved.iter().enumerate().rev().take_while(|entry| entry.0 < *entry.1) {
            self.class_rows.swap(old, new);
        }
        self.sample.relabel(&moved);
        self.body.relabel(&moved)
    }
}
