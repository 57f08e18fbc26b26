//! From a batch's targets to the classes of the map field.

use super::{Model, wrong_targets};
use crate::data::rows::Rows;
use crate::data::schema::{Classes, CodedTargets, Outcome, Targets};
use crate::error::{Result, require};
use crate::geometry::Query;

impl Outcome {
    /// What a model answers with if it starts from these targets.
    pub(super) fn of(targets: Targets) -> Self {
        match targets {
            Targets::None => Self::Clusters,
            Targets::Labels(labels) => {
                Self::Classes(Classes::default().including(labels).unwrap_or_default())
            }
            Targets::Values(values) => {
                Self::Outputs { columns: values.width().into(), is_flat: values.width() == 1 }
            }
        }
    }

    /// Has `learn` learn from the targets, with each label as its place among these classes.
    pub(super) fn with_codes<T>(
        &self,
        targets: Targets,
        learn: impl FnOnce(CodedTargets) -> T,
    ) -> T {
        match (targets, self) {
            (Targets::Labels(labels), Self::Classes(classes)) => {
                let codes: Vec<_> = labels.iter().filter_map(|label| classes.code(label)).collect();
                learn(CodedTargets::Classes(&codes))
            }
            (Targets::Labels(_), _) => learn(CodedTargets::Classes(&[])),
            (Targets::Values(values), _) => learn(CodedTargets::Values(values)),
            (Targets::None, _) => learn(CodedTargets::None),
        }
    }
}

impl Model {
    /// Refuses a batch that the model cannot learn.
    pub(super) fn check_batch(&self, rows: Rows, targets: CodedTargets) -> Result<()> {
        self.check_targets(rows, targets, self.n_classes())
    }

    /// The same, for targets that are places among `n_classes`.
    pub(super) fn check_targets(
        &self,
        rows: Rows,
        targets: CodedTargets,
        n_classes: usize,
    ) -> Result<()> {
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

    /// Makes room for new classes. `classes` must include the present ones.
    pub(crate) fn set_classes(&mut self, classes: Classes) -> Result<()> {
        classes.check(self.config.max_classes())?;
        let new_codes: Vec<usize> =
            self.classes().iter().filter_map(|label| classes.code(label)).collect();
        require!(
            matches!(self.outcome, Outcome::Classes(_)) && new_codes.len() == self.classes().len(),
            "only a classifier can take new classes, and it keeps its old ones"
        );
        self.body.relabel(&new_codes)?;
        self.sample.relabel(&new_codes);
        let mut class_rows = vec![0; classes.labels.len()];
        self.class_rows.iter().zip(new_codes).for_each(|(&rows, code)| class_rows[code] = rows);
        self.class_rows = class_rows;
        self.outcome = Outcome::Classes(classes);
        Ok(())
    }
}
