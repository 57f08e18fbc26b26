//! Learning from a stream. All that can fail on the input happens in a plan, before any change.

use super::{Model, Question};
use crate::data::rows::Rows;
use crate::data::schema::{CodedTargets, Outcome, Targets};
use crate::encode::{Encoder, Revision};
use crate::ensemble::Body;
use crate::error::Result;
use crate::geometry::Query;
use crate::support::monitor::Monitor;

/// What a batch changes before its rows are learned.
pub(crate) struct Plan {
    encoder: Encoder,
    /// The networks at the new scale, if that differs.
    body: Option<Body>,
    target_scale: Option<(Encoder, Revision)>,
}

impl Model {
    /// Learns more rows, in the order given. New classes may appear, and bad input changes nothing.
    pub fn partial_fit(&mut self, rows: Rows, targets: Targets) -> Result<()> {
        let mut grown = None;
        if self.rows_seen == 0 {
            grown = Some(self.restarted(targets)?);
        } else if let (Targets::Labels(labels), Outcome::Classes(classes)) =
            (targets, &self.outcome)
            && let Some(classes) = classes.including(labels)
        {
            self.check_room()?;
            grown.insert(self.clone()).set_classes(classes)?;
        }
        let (model, monitor) = (grown.as_mut().unwrap_or(self), &mut Monitor::silent());
        model.outcome.clone().with_codes(targets, |targets| {
            model.adopt(model.plan(rows, targets, monitor)?)?;
            model.learn_from(0, rows, targets, monitor)
        })?;
        let labels = model.labels_of(rows, model.config.options.threads(), monitor)?;
        model.set_labels(labels);
        if let Some(grown) = grown {
            *self = grown;
        }
        Ok(())
    }

    pub(crate) fn plan(
        &self,
        rows: Rows,
        targets: CodedTargets,
        monitor: &mut Monitor,
    ) -> Result<Plan> {
        self.check_batch(rows, targets)?;
        let (mut encoder, revision) =
            self.encoder.including(rows, |i| self.features.describe(i, "X"), monitor)?;
        let target_scale = match (targets, &self.target_module) {
            (CodedTargets::Values(values), Some(module)) => Some(module.plan(values, monitor)?),
            _ => None,
        };
        let mut body = None;
        if self.warmup.is_due(rows.count()) {
            encoder.renew();
            let limit = self.config.options.category_limit();
            body = Some(self.warmup.replay(&self.body, &encoder, limit, monitor)?);
        } else if let Some(change) = revision.change() {
            self.check_room()?;
            body.insert(self.body.clone()).follow(change)?;
        }
        body.iter_mut().try_for_each(|body| body.settle(monitor))?;
        Ok(Plan { encoder, body, target_scale })
    }

    pub(crate) fn adopt(&mut self, plan: Plan) -> Result<()> {
        self.body.check_online()?;
        self.check_room()?;
        self.encoder = plan.encoder;
        if let Some(body) = plan.body {
            self.body = body;
        }
        if let Some((module, scale)) = self.target_module.as_mut().zip(plan.target_scale) {
            module.adopt(scale);
        }
        Ok(())
    }

    /// Learns the rows of an adopted plan from `first` on. Each is learned whole or not at all.
    pub(crate) fn learn_from(
        &mut self,
        first: usize,
        rows: Rows,
        targets: CodedTargets,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let (mut x, mut query) = (vec![0.0; self.encoder.space().dim], Query::default());
        let (needs, unstoppable) = (self.body.needs(), &mut Monitor::silent());
        let is_estimated = needs.spread || (needs.true_scale && !self.encoder.is_fixed());
        for row in first..rows.count() {
            self.check_room()?;
            let class = self.learn_class(targets, row, &mut query)?;
            self.encoder.encode(rows.get(row), &mut x);
            self.body.learn(&x, class, &mut query)?;
            self.body.settle(unstoppable)?;
            if is_estimated {
                self.warmup.offer(rows.get(row), class, self.rows_seen);
            }
            self.rows_seen += 1;
            self.epochs = self.epochs.max(1);
            monitor.tick()?;
        }
        Ok(())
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
        Question::new(self, rows, threads, monitor).clusters()
    }

    pub(crate) fn set_labels(&mut self, labels: Vec<usize>) {
        self.clusters.labels = labels;
    }

    /// A clusterer's clusters for the rows that it learned last.
    pub fn labels(&self) -> &[usize] {
        &self.clusters.labels
    }
}
