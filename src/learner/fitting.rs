//! Training from scratch on a whole data set.

use std::borrow::Cow;

use super::{BatchPredictor, Clusters, Model, Params, Sample};
use crate::art::network::{FitObserver, TrainingSet};
use crate::data::outcome::{CodedTargets, Outcome, Targets};
use crate::data::rows::Rows;
use crate::error::{Result, require};
use crate::geometry::Query;
use crate::numeric::random::{draw, shuffle};
use crate::support::memory::{check_free, reserved};
use crate::support::monitor::Monitor;

/// The most rows that the scales and the weights are learned from.
const SURVEY_ROWS: usize = 4000;
/// Wide rows are fewer, so that they have at most about this many numbers.
const SURVEY_NUMBERS: usize = 1 << 24;
/// Up to this many numbers, rows that are read again and again are encoded only once.
const CACHED_NUMBERS: usize = 1 << 26;

impl Model {
    /// Starts afresh and learns the rows, shuffled unless the options say otherwise.
    /// On failure nothing changes.
    pub fn fit(&mut self, rows: Rows, targets: Targets) -> Result<()> {
        let (model, options) = (self.restarted(targets)?, &self.config.options);
        let mut order: Vec<usize> = (0..rows.count()).collect();
        if options.shuffles() {
            shuffle(&mut order, model.seed);
        }
        let codes = model.code_labels(targets)?.codes;
        *self = model.fitted(
            rows,
            targets.coded(&codes),
            &order,
            options.threads(),
            &mut Monitor::silent(),
        )?;
        Ok(())
    }

    /// An empty model of the same kind, for these targets.
    pub(super) fn restarted(&self, targets: Targets) -> Result<Self> {
        let (config, features) = (self.config.clone(), self.features.clone());
        let seed = config.options.random_state.number();
        Self::assemble(config, features, Outcome::of(targets), seed)
    }

    /// Has the model learn the rows in `order`. Voters and folds are spread over `threads`.
    ///
    /// One that has learned before starts its categories afresh but keeps its scales, weights and
    /// pooling, so that it can be merged with others that began as it did.
    pub(crate) fn fitted(
        mut self,
        rows: Rows,
        targets: CodedTargets,
        order: &[usize],
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<Self> {
        self.check_batch(rows, targets, 0)?;
        require!(
            order.len() == rows.count() && order.iter().all(|&row| row < rows.count()),
            "the order must name each of the {} rows",
            rows.count()
        );
        let is_new = self.rows_seen == 0;
        if is_new {
            self.check_class_weight(self.classes(), true)?;
            if self.config.is_drift() {
                return self.streamed(rows, targets, order, monitor);
            }
            self.encoder = self.encoder.with_level_columns(rows, &self.features)?.into_owned();
            self.encoder.choose_levels(rows);
        }
        let values = self.encoder.translate(rows, &self.features)?;
        let translated = Rows::of(&values, rows.width());
        self.encoder.include(translated, |i| self.features.describe(i, "X"), monitor)?;
        let classes = self.learn_classes(targets, order, monitor)?;
        self.body = if is_new {
            self.survey(translated, &classes, targets, monitor)?;
            self.new_body(&self.encoder, true)?
        } else {
            self.body.emptied(self.site(&self.encoder))?
        };
        if let Params::Rules(params) = self.config.params.clone() {
            self.fit_rules(&params, translated, &classes, order, monitor)?;
        } else {
            self.fit_body(translated, &classes, targets, order, threads, is_new, monitor)?;
        }
        self.rows_seen = 0;
        self.class_rows.fill(0);
        classes.iter().for_each(|&class| self.count_row(class));
        self.sample = Sample::default();
        if self.encoder.is_adaptive() && self.check_online().is_ok() {
            self.fitted_rows = self.rows_seen;
            self.sample.next_refit = 2 * self.rows_seen;
        }
        if self.outcome == Outcome::Clusters {
            let winners = monitor
                .unseen(|monitor| BatchPredictor::new(&self, rows, threads, monitor).winners())?;
            self.clusters =
                Clusters::of(winners.into_iter().flatten().collect(), self.n_categories());
        }
        Ok(self)
    }

    /// For a model to which the order of the rows is their meaning.
    fn streamed(
        mut self,
        rows: Rows,
        targets: CodedTargets,
        order: &[usize],
        monitor: &mut Monitor,
    ) -> Result<Self> {
        self.learn_in_turn(
            rows,
            targets,
            Vec::new(),
            order.iter().copied(),
            monitor,
            |_, _, _| Ok(()),
        )?;
        Ok(self)
    }

    /// Has the encoder learn from rows that are drawn at random.
    fn survey(
        &mut self,
        rows: Rows,
        classes: &[usize],
        targets: CodedTargets,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let (mut encoder, mut sample) = (self.encoder.clone(), Sample::default());
        let count = (SURVEY_NUMBERS / rows.width()).clamp(Sample::capacity(&encoder), SURVEY_ROWS);
        let drawn =
            if encoder.needs_sample(rows) { draw(rows.count(), count, self.seed) } else { vec![0] };
        check_free(2 * drawn.len() * rows.width() * size_of::<f64>())?;
        for (slot, row) in drawn.into_iter().enumerate() {
            sample.put(slot, rows.get(row), classes[row], targets.values(row));
        }
        encoder.choose_axes(sample.rows());
        self.calibrate(&mut encoder, &sample, rows, monitor)?;
        self.encoder = encoder;
        Ok(())
    }

    #[allow(clippy::too_many_arguments)]
    fn fit_body(
        &mut self,
        rows: Rows,
        classes: &[usize],
        targets: CodedTargets,
        order: &[usize],
        threads: usize,
        learns_pooling: bool,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let (encoder, dim, n_classes) = (&self.encoder, self.encoder.dim(), self.n_classes());
        let is_reread = self.body.units().len() > 1 || self.body.check_online().is_err();
        let mut cache = Vec::new();
        if is_reread && !encoder.is_plain() && rows.count() * dim <= CACHED_NUMBERS {
            cache = reserved(rows.count() * dim)?;
            cache.resize(rows.count() * dim, 0.0);
            let mut encoded = cache.chunks_exact_mut(dim);
            for block in rows.blocks() {
                block.iter().zip(&mut encoded).for_each(|(row, x)| encoder.encode(row, x));
                monitor.advance(0)?;
            }
        }
        let source = |chosen: &[usize], out: &mut [f64]| {
            if cache.is_empty() {
                return encoder.encode_chosen(rows, chosen, out);
            }
            for (&row, x) in chosen.iter().zip(out.chunks_exact_mut(dim)) {
                x.copy_from_slice(&cache[row * dim..][..dim]);
            }
        };
        let means = self.target_module.as_mut().and_then(|module| module.means.as_mut());
        let observer: &mut dyn FitObserver = match (means, targets) {
            (Some(means), CodedTargets::Values(values)) => &mut (means, values),
            _ => &mut (),
        };
        let data = TrainingSet { source: &source, dim, classes, order, threads };
        self.epochs =
            self.body.fit(data, observer, learns_pooling.then_some(n_classes), monitor)? as u64;
        Ok(())
    }

    fn learn_classes<'a>(
        &mut self,
        targets: CodedTargets<'a>,
        order: &[usize],
        monitor: &mut Monitor,
    ) -> Result<Cow<'a, [usize]>> {
        let mut classes = match (targets, &mut self.target_module) {
            (CodedTargets::Classes(classes), _) => return Ok(Cow::Borrowed(classes)),
            (CodedTargets::Values(values), Some(module)) => {
                module.adopt(module.plan(values, monitor)?);
                vec![0; order.len()]
            }
            _ => return Ok(Cow::Owned(vec![0; order.len()])),
        };
        let mut query = Query::default();
        for &row in order {
            classes[row] = self.learn_class(targets, row, &mut query)?;
            monitor.advance(0)?;
        }
        Ok(Cow::Owned(classes))
    }
}
