//! How a model's encoder goes on learning along a stream, and how its networks keep up.
//!
//! All of it happens at counts of rows that are fixed in advance.

use super::box_means::BoxMeans;
use super::{Model, Sample};
use crate::data::rows::Rows;
use crate::encode::weights::WeightStep;
use crate::encode::{Encoder, EncoderChange};
use crate::ensemble::{Lesson, Member, Members};
use crate::error::Result;
use crate::geometry::Query;
use crate::numeric::random::splitmix64;
use crate::support::{memory::check_size, monitor::Monitor};

/// New weights reach the networks this many times while the rows double, since each time means
/// going over all categories.
const WEIGHINGS_PER_DOUBLING: u64 = 8;
const LEAST_ROWS_PER_WEIGHING: u64 = 128;
/// A network that forgets gets them twice in its horizon, within these counts of rows.
const FORGETFUL_PERIODS: (usize, usize) = (32, 512);

/// Once the rows of `fit` are less than this share, the stream's sample stands for all.
const NEGLIGIBLE_SHARE: f64 = 0.05;

/// One translated row of a stream, with its class and, for a regressor, its targets.
#[derive(Clone, Copy)]
pub(super) struct Example<'a> {
    pub values: &'a [f64],
    pub class: usize,
    pub targets: &'a [f64],
}

impl Model {
    /// Takes over a revised encoder, once the body has followed it. Only new axes can be refused,
    /// so only they are tried on a copy.
    pub(super) fn revise(&mut self, encoder: Encoder, revision: &EncoderChange) -> Result<()> {
        let (site, monitor) = (self.site(&encoder), &mut Monitor::silent());
        if !revision.added.is_empty() {
            self.body = self.body.following(revision, site, monitor)?;
        } else if !revision.is_empty() {
            self.body.follow(revision, site, monitor)?;
        }
        (self.encoder, self.sample.peers) = (encoder, None);
        Ok(())
    }

    /// Starts a young stream afresh from all its rows, of which `example` is the latest.
    pub(super) fn start_again(
        &mut self,
        mut encoder: Encoder,
        example: Example,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let mut sample = self.sample.clone();
        sample.put(sample.len(), example.values, example.class, example.targets);
        encoder.observe(example.values);
        encoder.choose_axes(sample.rows());
        self.calibrate(&mut encoder, &sample, sample.rows(), monitor)?;
        let (body, means) = self.replay(&sample, &encoder, monitor)?;
        if let Some(module) = &mut self.target_module {
            module.means = means;
        }
        let is_full = sample.len() == Sample::capacity(&encoder);
        self.sample = if is_full { sample.grown_up(&encoder) } else { sample };
        (self.encoder, self.body, self.clusters) = (encoder, body, Default::default());
        Ok(())
    }

    /// Gives an encoder that has just been laid out its weights, and the spread of `rows`.
    pub(super) fn calibrate(
        &self,
        encoder: &mut Encoder,
        sample: &Sample,
        rows: Rows,
        monitor: &mut Monitor,
    ) -> Result<()> {
        if encoder.learns_weights() {
            encoder.learn_weights(sample.rows(), &sample.all_groups(), self.seed, monitor)?;
        }
        encoder.add_to_spread(rows, monitor)?;
        encoder.adopt_spread(true);
        Ok(())
    }

    /// A body that has learned the sample on this encoder, each row under the parameters of its time.
    pub(super) fn replay(
        &self,
        sample: &Sample,
        encoder: &Encoder,
        monitor: &mut Monitor,
    ) -> Result<(Members, Option<BoxMeans>)> {
        let site = self.site(encoder);
        let mut means =
            self.target_module.iter().flat_map(|it| &it.means).map(BoxMeans::emptied).next();
        let (mut x, mut query, mut done) = (vec![0.0; encoder.dim()], Query::default(), 0);
        let mut class_rows = vec![0; site.n_classes];
        let mut go_on = |before: Option<Members>, mut body: Members, end: usize| {
            if let Some(before) = before.filter(|_| done > 0) {
                body.units_mut()[0].inherit(&before.units()[0], site.n_classes)?;
            }
            while done < end.min(sample.len()) {
                check_size(body.numbers())?;
                encoder.encode(sample.rows().get(done), &mut x);
                let (class, time) = (sample.classes[done], done as u64);
                let lesson = Lesson { x: &x, class, time, class_rows: &class_rows };
                let learned = body.learn(lesson, &mut query)?;
                body.flush(monitor)?;
                means.iter_mut().for_each(|means| {
                    means.learn_with(&learned, sample.targets(done), &x, &mut body)
                });
                monitor.advance(0)?;
                class_rows[class] += 1;
                done += 1;
            }
            Ok(body)
        };
        let earlier =
            sample.earlier.iter().try_fold(None, |before, (end, algorithm)| -> Result<_> {
                let unit = Member::new(algorithm.clone(), Default::default(), site, false)?;
                go_on(before, Members::Single(unit), *end).map(Some)
            })?;
        let body = go_on(earlier, self.new_body(encoder, false)?, sample.len())?;
        Ok((body, means))
    }

    /// The share of the rows that the sample should stand for and does not, since `fit` kept none.
    pub(super) fn unsampled_share(&self) -> f64 {
        let mut span = self.rows_seen;
        if self.config.forgets() {
            span = span.min(Sample::capacity(&self.encoder) as u64);
        }
        let streamed = self.rows_seen - self.fitted_rows;
        let share = span.saturating_sub(streamed) as f64 / span as f64;
        if share >= NEGLIGIBLE_SHARE { share } else { 0.0 }
    }

    /// Fits the scales again, or hands the networks the present weights, if that is due.
    pub(super) fn keep_up(&mut self) -> Result<()> {
        let count = self.rows_seen;
        let period = LEAST_ROWS_PER_WEIGHING.max((1 << count.ilog2()) / WEIGHINGS_PER_DOUBLING);
        let is_refit_due = count >= self.sample.next_refit;
        if !is_refit_due && !count.is_multiple_of(period) {
            return self.reweigh_forgetful();
        }
        let (mut encoder, mut revision) = (self.encoder.clone(), EncoderChange::default());
        let unsampled = self.unsampled_share();
        if is_refit_due {
            revision = encoder.refit(self.sample.rows(), unsampled);
        }
        if unsampled == 0.0 && self.sample.len() > 0 {
            encoder.reset_spread();
            encoder.add_to_spread(self.sample.rows(), &mut Monitor::silent())?;
        }
        revision.has_new_spread = encoder.adopt_spread(false);
        revision.has_new_weights = encoder.learns_weights();
        self.revise(encoder, &revision)?;
        if is_refit_due {
            self.sample.next_refit = 2 * count;
        }
        Ok(())
    }

    /// Which features matter can drift too.
    fn reweigh_forgetful(&mut self) -> Result<()> {
        let ((shortest, longest), count) = (FORGETFUL_PERIODS, self.rows_seen as usize);
        if !(count.is_multiple_of(shortest)
            && self.config.forgets()
            && self.encoder.learns_weights())
        {
            return Ok(());
        }
        let (site, mut revision) = (self.site(&self.encoder), EncoderChange::default());
        revision.has_new_weights = true;
        for unit in self.body.units_mut() {
            let period =
                unit.limits.horizon.map_or(longest, |rows| (rows / 2).clamp(shortest, longest));
            if count.is_multiple_of(period.next_power_of_two()) {
                unit.follow(&revision, site)?;
            }
        }
        self.body.flush(&mut Monitor::silent())
    }

    /// Takes one step of the weights for a row whose coordinates are `x`.
    pub(super) fn weigh(&mut self, example: Example, x: &[f64]) -> Result<()> {
        // A few new rows must not overrule what `fit` learned from many.
        let is_filling = self.rows_seen - self.fitted_rows
            < self.fitted_rows.min(Sample::capacity(&self.encoder) as u64);
        if is_filling {
            return Ok(());
        }
        if self.sample.peers.is_none() {
            self.sample.peers = Some(
                self.encoder.reference_rows(self.sample.rows(), Sample::capacity(&self.encoder))?,
            );
        }
        let groups =
            self.sample.groups(self.rows_seen as usize, Some((example.class, example.targets)));
        let len = self.sample.len();
        if let Some(peers) = &self.sample.peers {
            let step = WeightStep {
                x,
                group: groups[len],
                reference: peers,
                groups: &groups,
                window: 0..len,
                own: None,
            };
            self.encoder.step_weights(step);
        }
        Ok(())
    }

    /// Gives a row the same chance of being in the sample as every earlier one or, in a model that
    /// forgets, the place of the oldest.
    pub(super) fn offer(&mut self, example: Example, x: &[f64]) {
        let (len, capacity) = (self.sample.len(), Sample::capacity(&self.encoder));
        let streamed = self.rows_seen - self.fitted_rows;
        let drawn = (splitmix64(self.seed ^ 1, self.rows_seen) % (streamed + 1)) as usize;
        let taken = if self.config.forgets() { streamed as usize % capacity } else { drawn };
        let slot = if len < capacity { len } else { taken };
        if slot < capacity {
            self.sample.put(slot, example.values, example.class, example.targets);
            self.sample.peers.iter_mut().for_each(|peers| peers.set(slot, x));
        }
    }
}
