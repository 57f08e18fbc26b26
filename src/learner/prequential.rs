//! Learning a batch exactly as if its rows came one at a time, perhaps answering each first.

use super::Model;
use crate::data::outcome::{Classes, CodedTargets, LabelCodes, Targets};
use crate::data::{labels::Label, rows::Rows};
use crate::error::Result;
use crate::support::monitor::Monitor;

impl Model {
    /// Predicts each row, and then learns it. An empty model answers `None`. On failure nothing
    /// changes.
    pub fn test_then_train(&mut self, rows: Rows, labels: &[Label]) -> Result<Vec<Option<Label>>> {
        self.check_memory()?;
        let mut model = self.clone();
        let LabelCodes { new, codes } = self.code_labels(Targets::Labels(labels))?;
        let answers = model.tested_classes(rows, &codes, new, &mut Monitor::silent())?;
        *self = model;
        Ok(answers.into_iter().map(|code| Some(self.classes()[code?].clone())).collect())
    }

    /// The same in place, with each class as its place once the `new` ones have theirs.
    pub(crate) fn tested_classes(
        &mut self,
        rows: Rows,
        codes: &[usize],
        new: Vec<Label>,
        monitor: &mut Monitor,
    ) -> Result<Vec<Option<usize>>> {
        let mut answers = vec![None; rows.count()];
        let targets = CodedTargets::Classes(codes);
        self.learn_in_turn(rows, targets, new, 0..rows.count(), monitor, |model, row, all| {
            let class =
                model.ask(rows.slice(row, 1), |task, batch| task.predict_classes(batch))?[0];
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
        let mut answers = vec![f64::NAN; values.values().len()];
        let width = values.width();
        let test = |model: &Self, row: usize, _: &Classes| {
            let outputs = model.predict_values(rows.slice(row, 1))?;
            answers[row * width..][..width].copy_from_slice(&outputs);
            Ok(())
        };
        let targets = CodedTargets::Values(values);
        self.learn_in_turn(rows, targets, Vec::new(), 0..rows.count(), monitor, test)?;
        Ok(answers)
    }

    /// Learns the rows in `order`, and calls `test` before each once it can answer. It takes each
    /// `new` class only with its first row, since even their number tells of later rows.
    /// `test` also gets all the classes that there will be.
    pub(super) fn learn_in_turn(
        &mut self,
        rows: Rows,
        targets: CodedTargets,
        new: Vec<Label>,
        order: impl Iterator<Item = usize>,
        monitor: &mut Monitor,
        mut test: impl FnMut(&Self, usize, &Classes) -> Result<()>,
    ) -> Result<()> {
        self.check_batch(rows, targets, new.len())?;
        let mut all = Classes { labels: self.classes().to_vec(), dtype: None };
        all.add(new);
        // Only a whole column can show that its text is ambiguous, and in which row.
        let encoder = self.pipeline.encoder.with_column_types(rows, &self.features)?;
        encoder.translate(rows, &self.features)?;
        if self.rows_seen == 0 {
            self.task.drop_classes(&vec![true; self.classes().len()]);
        }
        for row in order {
            if self.rows_seen > 0 {
                test(self, row, &all)?;
            }
            let target = match targets {
                CodedTargets::Classes(codes) => Targets::Labels(&all.labels[codes[row]..][..1]),
                CodedTargets::Values(values) => Targets::Values(values.slice(row, 1)),
                CodedTargets::None => Targets::None,
            };
            self.learn_batch(rows.slice(row, 1), target, monitor)?;
        }
        Ok(())
    }
}
