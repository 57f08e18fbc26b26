//! Learning from a stream. A plan checks the input before any change, and says whether a row could
//! still be refused.

use super::{Model, stream_context};
use crate::art::workspace::Workspace;
use crate::data::outcome::{CodedTargets, LabelCodes, Targets};
use crate::data::{labels::Label, rows::Rows, selection::Selection};
use crate::error::{Result, require};
use crate::stream::{PendingRescale, RowBuffers, RowEffect};
use crate::support::monitor::Monitor;

/// What `partial_fit` is to change before it learns its rows.
pub(crate) struct PartialFitPlan {
    batch: PendingRescale,
    new_classes: Vec<Label>,
    /// Whether to keep the model as it is, to go back to if a row of the batch is refused.
    pub needs_backup: bool,
}

impl Model {
    /// Learns more rows, in the order given. New classes may appear, and bad input changes nothing.
    pub fn partial_fit(&mut self, rows: Rows, targets: Targets) -> Result<()> {
        let monitor = &mut Monitor::silent();
        if self.rows_seen == 0 {
            let mut model = self.restarted(targets)?;
            model.learn_batch(rows, targets, monitor)?;
            *self = model;
        } else {
            self.learn_batch(rows, targets, monitor)?;
        }
        if self.keeps_labels() {
            self.set_labels(self.predict_clusters(rows)?);
        }
        Ok(())
    }

    pub(crate) fn learn_batch(
        &mut self,
        rows: Rows,
        targets: Targets,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let LabelCodes { new, codes } = self.code_labels(targets)?;
        let targets = targets.coded(&codes);
        let weighted = self.weighted_rows(rows, targets, new.len())?;
        let (rows, targets) =
            weighted.as_ref().map_or((rows, targets), |it| it.view(rows, targets));
        if rows.count() == 0 {
            return Ok(());
        }
        let plan = self.plan(rows, targets, new, monitor)?;
        if !plan.needs_backup {
            return self.carry_out(plan, rows, targets, monitor);
        }
        self.check_memory()?;
        let backup = self.clone();
        let outcome = self.carry_out(plan, rows, targets, monitor);
        if outcome.is_err() {
            *self = backup;
        }
        outcome
    }

    /// The rows of a stream's batch that have any weight. `None` if that is all of them.
    pub(crate) fn weighted_rows(
        &self,
        rows: Rows,
        targets: CodedTargets,
        n_new: usize,
    ) -> Result<Option<Selection>> {
        if rows.weights().is_none() {
            return Ok(None);
        }
        require!(
            self.settings.streams_weights,
            "{} takes no sample_weight on a stream",
            self.config.kind()
        );
        self.check_batch(rows, targets, n_new)?;
        Selection::of_weighted(rows, targets)
    }

    pub(crate) fn plan(
        &self,
        rows: Rows,
        targets: CodedTargets,
        new_classes: Vec<Label>,
        monitor: &mut Monitor,
    ) -> Result<PartialFitPlan> {
        self.check_batch(rows, targets, new_classes.len())?;
        let batch = self.stream.plan(&self.pipeline, rows, self.stream_context(), monitor)?;
        let needs_backup = batch.may_fail_midway || self.may_exceed_limits;
        Ok(PartialFitPlan { batch, new_classes, needs_backup })
    }

    /// Takes over a plan, and learns its rows until `monitor` stops it.
    pub(crate) fn carry_out(
        &mut self,
        plan: PartialFitPlan,
        rows: Rows,
        targets: CodedTargets,
        monitor: &mut Monitor,
    ) -> Result<()> {
        self.check_online()?;
        self.check_memory()?;
        let moved_classes = self.task.begin_batch(targets, plan.new_classes)?;
        self.stream.adopt(&mut self.pipeline, plan.batch);
        let members = &mut self.pipeline.members;
        if self.may_exceed_limits {
            let dropped = members.enforce_limits()?;
            self.task.note_dropped(&dropped, members.n_categories());
            self.may_exceed_limits = false;
        }
        if let Some(moved_classes) = moved_classes {
            self.stream.relabel(&moved_classes);
            self.pipeline.relabel(&moved_classes)?;
        }
        self.learn_from(0, rows, targets, monitor)
    }

    /// Goes on with the rows of a plan from `first` on. Each is learned whole or not at all.
    pub(crate) fn learn_from(
        &mut self,
        first: usize,
        rows: Rows,
        targets: CodedTargets,
        monitor: &mut Monitor,
    ) -> Result<()> {
        Workspace::with(0, |workspace| {
            let mut buffers = RowBuffers { x: Vec::new(), query: workspace.query() };
            for row in first..rows.count() {
                self.check_memory()?;
                let class = self.task.class_for_row(targets, row, buffers.query)?;
                self.learn_row(rows.slice(row, 1), class, targets.values(row), &mut buffers)?;
                monitor.tick()?;
            }
            Ok(())
        })
    }

    fn learn_row(
        &mut self,
        row: Rows,
        class: usize,
        targets: &[f64],
        buffers: &mut RowBuffers,
    ) -> Result<()> {
        self.task.note_row(row, class, &self.pipeline.encoder, self.rows_seen);
        let context = stream_context(&self.features, &*self.task, &self.settings, self.rows_seen);
        match self.stream.learn_row(&mut self.pipeline, row, class, targets, context, buffers)? {
            RowEffect::Learned(dropped) if dropped.is_empty() => {}
            RowEffect::Learned(dropped) => {
                self.task.note_dropped(&dropped, self.pipeline.members.n_categories());
            }
            RowEffect::Restarted => self.task.note_restart(),
        }
        self.task.count_row(class);
        self.rows_seen += 1;
        self.epochs = self.epochs.max(1);
        Ok(())
    }

    /// Whether it is to be given the [`Model::labels`] of each batch.
    pub(crate) fn keeps_labels(&self) -> bool {
        self.task.labels().is_some()
    }

    pub(crate) fn set_labels(&mut self, labels: Vec<usize>) {
        self.task.set_labels(labels);
    }
}
