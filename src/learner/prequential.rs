//! Learning a batch exactly as if its rows came one at a time, perhaps answering each first.

use super::Model;
use crate::data::schema::{Classes, CodedTargets, Outcome, Targets};
use crate::data::{labels::Label, rows::Rows};
use crate::error::Result;
use crate::support::monitor::Monitor;

impl Model {
    /// Predicts each row, and then learns it. An empty model answers `None`. On failure nothing
    /// changes.
    pub fn test_then_train(&mut self, rows: Rows, labels: &[Label]) -> Result<Vec<Option<Label>>> {
        self.check_room()?;
        let mut model = self.clone();
        let known =
            if let Outcome::Classes(known) = &self.outcome { known } else { &Classes::default() };
        let all = known.including(labels).unwrap_or_else(|| known.clone());
        let codes = Outcome::Classes(all.clone())
            .with_codes(Targets::Labels(labels), |targets| {
                model.tested_classes(rows, targets, &all, &mut Monitor::silent())
            })?;
        *self = model;
        Ok(codes.into_iter().map(|code| Some(all.labels[code?].clone())).collect())
    }

    /// The same in place, with each class as its place among `all`.
    pub(crate) fn tested_classes(
        &mut self,
        rows: Rows,
        targets: CodedTargets,
        all: &Classes,
        monitor: &mut Monitor,
    ) -> Result<Vec<Option<usize>>> {
        let mut answers = vec![None; rows.count()];
        self.learn_in_turn(rows, targets, all, 0..rows.count(), monitor, |model, row| {
            let class = model.ask(rows.slice(row, 1), |question| question.classes())?[0];
            answers[row] = all.code(&model.classes()[class]);
            Ok(())
        })?;
        Ok(answers)
    }

    /// A regressor's outputs for each row just before it learns it, or NaN while it is empty.
    #[cfg(feature = "python")]
    pub(crate) fn tested_values(
        &mut self,
        rows: Rows,
        values: Rows,
        monitor: &mut Monitor,
    ) -> Result<Vec<f64>> {
        let (mut answers, width) = (vec![f64::NAN; values.values().len()], values.width());
        let (targets, no_classes) = (CodedTargets::Values(values), Classes::default());
        self.learn_in_turn(rows, targets, &no_classes, 0..rows.count(), monitor, |model, row| {
            answers[row * width..][..width]
                .copy_from_slice(&model.predict_values(rows.slice(row, 1))?);
            Ok(())
        })?;
        Ok(answers)
    }

    /// Learns the rows in `order`, and calls `test` before each once it can answer. It takes each
    /// of `all` the classes only with its first row, since even their number tells of later rows.
    pub(super) fn learn_in_turn(
        &mut self,
        rows: Rows,
        targets: CodedTargets,
        all: &Classes,
        order: impl Iterator<Item = usize>,
        monitor: &mut Monitor,
        mut test: impl FnMut(&Self, usize) -> Result<()>,
    ) -> Result<()> {
        all.check(self.config.max_classes())?;
        self.check_targets(rows, targets, all.labels.len())?;
        // Only a whole column can show that its text is ambiguous, and in which row.
        self.encoder.with_levels(rows, &self.features)?.translate(rows, &self.features)?;
        if let (0, Outcome::Classes(classes)) = (self.rows_seen, &mut self.outcome) {
            classes.labels.clear();
            self.class_rows.clear();
        }
        for row in order {
            if self.rows_seen > 0 {
                test(self, row)?;
            }
            let class;
            let target = match targets {
                CodedTargets::Classes(codes) => {
                    class = [self.admit_class(all, codes[row])?];
                    CodedTargets::Classes(&class)
                }
                CodedTargets::Values(values) => CodedTargets::Values(values.slice(row, 1)),
                CodedTargets::None => CodedTargets::None,
            };
            let row = rows.slice(row, 1);
            let plan = self.plan(row, target, monitor)?;
            self.adopt(plan)?;
            self.learn_from(0, row, target, monitor)?;
        }
        Ok(())
    }

    /// The model's own code for one of `all` the classes, which it takes in if need be.
    fn admit_class(&mut self, all: &Classes, code: usize) -> Result<usize> {
        let label = &all.labels[code];
        self.classes().binary_search(label).or_else(|place| {
            let mut labels = self.classes().to_vec();
            labels.insert(place, label.clone());
            self.set_classes(Classes { labels, dtype: all.dtype.clone() }).map(|()| place)
        })
    }
}
