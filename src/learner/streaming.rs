//! Learning from a stream. A plan checks the input before any change, and says whether a row could
//! still be refused.

use std::borrow::Cow;

use super::adapting::Example;
use super::{BatchPredictor, Model, Sample};
use crate::art::network::Workspace;
use crate::data::outcome::{CodedTargets, LabelCodes, Outcome, Targets};
use crate::data::{labels::Label, rows::Rows};
use crate::encode::{Encoder, EncoderChange};
use crate::ensemble::{Lesson, Members};
use crate::error::Result;
use crate::geometry::Query;
use crate::support::monitor::Monitor;

/// What a batch changes before its rows are learned.
pub(crate) struct Plan {
    /// The encoder, if it differs.
    encoder: Option<Box<Encoder>>,
    /// The networks at the new scale, if that differs.
    body: Option<Box<Members>>,
    target_scale: Option<Box<(Encoder, EncoderChange)>>,
    new_classes: Vec<Label>,
    /// Whether to keep the model as it is, to go back to if a row of the batch is refused.
    pub needs_backup: bool,
}

/// Beside learning a batch, it is cheap to copy a model of up to this many times its numbers.
const CHEAP_COPY: usize = 4;

impl Model {
    /// Learns more rows, in the order given. New classes may appear, and bad input changes nothing.
    pub fn partial_fit(&mut self, rows: Rows, targets: Targets) -> Result<()> {
        let mut fresh = (self.rows_seen == 0).then(|| self.restarted(targets)).transpose()?;
        let (model, monitor) = (fresh.as_mut().unwrap_or(self), &mut Monitor::silent());
        model.learn_batch(rows, targets, monitor)?;
        let labels = model.labels_of(rows, model.config.options.threads(), monitor)?;
        model.set_labels(labels);
        if let Some(fresh) = fresh {
            *self = fresh;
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
        let plan = self.plan(rows, targets.coded(&codes), new, monitor)?;
        let backup = plan.needs_backup.then(|| self.check_memory().map(|()| self.clone()));
        let backup = backup.transpose()?;
        let outcome = self.carry_out(plan, rows, targets.coded(&codes), monitor);
        if let (Err(_), Some(backup)) = (&outcome, backup) {
            *self = backup;
        }
        outcome
    }

    /// Whether a row could be refused only once the model has begun to change. That takes a new
    /// level or axis, or more memory. `translated` is `rows` under the batch's `encoder`.
    fn may_fail_midway(&self, encoder: &Encoder, rows: Rows, translated: Rows) -> bool {
        let end = self.rows_seen + rows.count() as u64;
        let starts_again =
            self.sample.is_young(self.rows_seen) && (self.rows_seen + 1).next_power_of_two() <= end;
        let is_surprising = |row| encoder.must_change_for(rows.slice(row, 1), translated.get(row));
        starts_again
            || self.may_exceed_limits
            || CHEAP_COPY * rows.values().len() >= self.body.numbers()
            || (0..rows.count()).any(is_surprising)
    }

    pub(crate) fn plan(
        &self,
        rows: Rows,
        targets: CodedTargets,
        new_classes: Vec<Label>,
        monitor: &mut Monitor,
    ) -> Result<Plan> {
        self.check_batch(rows, targets, new_classes.len())?;
        if !new_classes.is_empty() || self.rows_seen == 0 {
            self.check_class_weight_with(&new_classes)?;
        }
        let target_scale = match (targets, &self.target_module) {
            (CodedTargets::Values(values), Some(module)) => {
                Some(module.plan(values, monitor)?.into())
            }
            _ => None,
        };
        let encoder = self.encoder.with_level_columns(rows, &self.features)?;
        let values = encoder.translate(rows, &self.features)?;
        let translated = Rows::of(&values, rows.width());
        let needs_backup = self.may_fail_midway(&encoder, rows, translated);
        let (rows, describe) = (translated, |i| self.features.describe(i, "X"));
        if !encoder.is_linear() || (self.sample.len() == 0 && encoder.already_covers(rows)) {
            encoder.check_range(rows, describe)?;
            let encoder =
                if let Cow::Owned(encoder) = encoder { Some(encoder.into()) } else { None };
            return Ok(Plan { encoder, body: None, target_scale, new_classes, needs_backup });
        }
        let mut encoder = encoder.into_owned();
        let mut revision = encoder.include(rows, describe, monitor)?;
        let is_first = self.rows_seen == 0;
        if !encoder.is_adaptive() || self.unsampled_share() > 0.0 {
            if is_first {
                encoder.choose_axes(
                    rows.slice(0, if encoder.needs_sample(rows) { rows.count() } else { 1 }),
                );
            }
            encoder.add_to_spread(rows, monitor)?;
            revision.has_new_spread = encoder.adopt_spread(false);
        }
        let kept = self.sample.len();
        let is_doubled = kept > 0 && (kept + rows.count()).ilog2() > kept.ilog2();
        let body = if is_first {
            Some(self.new_body(&encoder, false)?)
        } else if is_doubled && !encoder.is_adaptive() {
            encoder.adopt_spread(true);
            Some(self.replay(&self.sample, &encoder, monitor)?.0)
        } else if revision.is_empty() {
            None
        } else {
            Some(self.body.following(&revision, self.site(&encoder), monitor)?)
        };
        Ok(Plan {
            encoder: Some(encoder.into()),
            body: body.map(Box::new),
            target_scale,
            new_classes,
            needs_backup,
        })
    }

    /// Takes over a plan, and learns its rows until `monitor` stops it.
    pub(crate) fn carry_out(
        &mut self,
        plan: Plan,
        rows: Rows,
        targets: CodedTargets,
        monitor: &mut Monitor,
    ) -> Result<()> {
        self.check_online()?;
        self.check_memory()?;
        if let Some(encoder) = plan.encoder {
            self.encoder = *encoder;
        }
        if let Some(body) = plan.body {
            (self.body, self.sample.peers) = (*body, None);
        }
        if let Some((module, scale)) = self.target_module.as_mut().zip(plan.target_scale) {
            module.adopt(*scale);
        }
        if std::mem::take(&mut self.may_exceed_limits) {
            self.enforce_limits()?;
        }
        self.add_classes(plan.new_classes)?;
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
        let mut x = Vec::new();
        let mut learn = |row: usize, query: &mut Query| {
            self.check_memory()?;
            let class = self.learn_class(targets, row, query)?;
            self.learn_row(rows.slice(row, 1), class, targets.values(row), &mut x, query)?;
            self.count_row(class);
            self.epochs = self.epochs.max(1);
            monitor.tick()
        };
        Workspace::with(0, |workspace| {
            (first..rows.count()).try_for_each(|row| learn(row, workspace.query()))
        })
    }

    /// `x` and `query` are working space.
    fn learn_row(
        &mut self,
        row: Rows,
        class: usize,
        targets: &[f64],
        x: &mut Vec<f64>,
        query: &mut Query,
    ) -> Result<()> {
        let (is_young, is_adaptive) =
            (self.sample.is_young(self.rows_seen), self.encoder.is_adaptive());
        let mut values = self.encoder.translate(row, &self.features)?;
        let starts_again = is_adaptive && is_young && (self.rows_seen + 1).is_power_of_two();
        if starts_again || self.encoder.must_change_for(row, &values) {
            let mut encoder = self.encoder.clone();
            encoder.count_levels(row);
            values = encoder.translate(row, &self.features)?;
            if starts_again {
                return self.start_again(
                    encoder,
                    Example { values: &values, class, targets },
                    &mut Monitor::silent(),
                );
            }
            let revision = encoder.add_axes_for(&values);
            if self.rows_seen == 0 {
                (self.body, self.encoder) = (self.new_body(&encoder, false)?, encoder);
            } else {
                self.revise(encoder, &revision)?;
            }
        } else {
            self.encoder.observe(&values);
        }
        let example = Example { values: &values, class, targets };
        if is_adaptive && !is_young {
            self.keep_up()?;
            if !self.encoder.is_linear() && self.unsampled_share() > 0.0 {
                self.encoder
                    .add_to_spread(Rows::of(&values, values.len()), &mut Monitor::silent())?;
            }
        }
        x.resize(self.encoder.dim(), 0.0);
        self.encoder.encode(&values, x);
        if self.encoder.learns_weights() && !is_young {
            self.weigh(example, x)?;
        }
        let lesson = Lesson { x, class, time: self.rows_seen, class_rows: &self.class_rows };
        let learned = self.body.learn(lesson, query)?;
        self.body.flush(&mut Monitor::silent())?;
        for means in self.target_module.iter_mut().flat_map(|module| &mut module.means) {
            means.learn_with(&learned, targets, x, &mut self.body);
        }
        self.keep_cluster_numbers(&learned.dropped);
        if is_adaptive || (is_young && self.needs_true_scale()) {
            self.offer(example, x);
        }
        if !is_adaptive && self.sample.len() == Sample::capacity(&self.encoder) {
            self.sample = Sample::default();
        }
        Ok(())
    }

    /// Whether the first rows of a stream would be learned at a scale that does lasting harm.
    fn needs_true_scale(&self) -> bool {
        let needs = self.body.needs();
        needs.spread || (needs.true_scale && !self.encoder.is_fixed())
    }

    /// A clusterer's [`Model::labels`] for rows that it has just learned. Other models have none.
    pub(crate) fn labels_of(
        &self,
        rows: Rows,
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<Vec<usize>> {
        if self.outcome != Outcome::Clusters {
            return Ok(Vec::new());
        }
        BatchPredictor::new(self, rows, threads, monitor).clusters()
    }

    pub(crate) fn set_labels(&mut self, labels: Vec<usize>) {
        self.clusters.labels = labels;
    }

    /// A clusterer's clusters for the rows that it learned last.
    pub fn labels(&self) -> &[usize] {
        &self.clusters.labels
    }
}
