//! How an encoder learns its levels, scales, axes and weights: from a whole table, or from a stream.

use std::borrow::Cow;
use std::sync::Arc;

use super::axes::{Axes, MARK, Role};
use super::axis_map::Rescaling;
use super::levels::{MAX_LEVELS, OTHER, is_identifier};
use super::weights::{ColumnWeights, ReferenceRows, Step};
use super::{Curve, Encoder, EncoderChange, Scales, Spread, has_gap};
use crate::data::{columns::Columns, rows::Rows};
use crate::error::{Result, require};
use crate::numeric::quantile;
use crate::support::{memory::check_free, monitor::Monitor};

/// In a whole table, a column of numbers gets an axis for its gaps if they are more than this share.
const RARE_GAPS: f64 = 0.02;

impl Encoder {
    /// An encoder that knows which columns these training rows show to hold levels. Ambiguous
    /// text is refused.
    pub fn with_levels(&self, rows: Rows, features: &Columns) -> Result<Cow<'_, Self>> {
        let mut encoder = Cow::Borrowed(self);
        for (column, levels) in self.vocabulary.new_columns(rows, &self.seen, features)? {
            Arc::make_mut(&mut encoder.to_mut().vocabulary).0.insert(column, levels);
        }
        Ok(encoder)
    }

    /// Keeps the commonest levels of a whole table.
    pub fn choose_levels(&mut self, rows: Rows) {
        Arc::make_mut(&mut self.vocabulary).choose(rows);
    }

    /// Takes in the range of translated training rows, and widens linear bounds to hold it.
    pub fn include(
        &mut self,
        rows: Rows,
        describe: impl Fn(usize) -> String,
        monitor: &mut Monitor,
    ) -> Result<EncoderChange> {
        let before = self.clone();
        for block in rows.blocks() {
            self.seen.observe(block);
            monitor.advance(0)?;
        }
        let numeric = (0..before.width()).filter(|&column| before.is_numeric(column));
        let Scales::Linear(linear) = &mut self.scales else {
            return self.seen.check(describe).map(|()| EncoderChange::default());
        };
        let has_widened = linear.include(numeric, &before.seen, &self.seen, describe)?;
        let rescaling = has_widened.then(|| Rescaling::between(&before, self));
        self.spread
            .iter_mut()
            .zip(&rescaling)
            .for_each(|(spread, axis_map)| spread.follow(axis_map));
        Ok(EncoderChange { rescaling, ..EncoderChange::default() })
    }

    /// Refuses translated rows that [`Encoder::observe`] could not take in.
    pub fn check_range(&self, rows: Rows, describe: impl Fn(usize) -> String) -> Result<()> {
        let is_huge = |value: &f64| value.abs() > 1e290;
        // Anything smaller is lost in the rounding of a range that is about to overflow.
        if !rows.values().iter().any(is_huge) {
            return Ok(());
        }
        let mut seen = self.seen.clone();
        seen.observe(rows);
        seen.check(describe)
    }

    /// Whether a stream's batch goes through [`Encoder::include`] as a whole. If not, each row is
    /// taken in only when its turn comes, so that the result does not depend on the batches.
    pub fn includes_batches(&self) -> bool {
        matches!(self.scales, Scales::Linear(_))
    }

    /// Whether including and measuring one translated row would do no more than observing it.
    pub fn is_unmoved_by(&self, row: Rows) -> bool {
        row.count() == 1 && self.spread.is_none() && self.seen.spans(row)
    }

    /// Chooses the scales and the axes afresh, from a `sample` of the rows that it has included.
    pub fn lay_out(&mut self, sample: Rows) {
        let (width, mut axes) = (self.width(), Axes::none(self.width()));
        self.fit_columns(sample, true);
        for column in (0..width).filter(|&column| self.wants_number(column)) {
            axes.push(column, Role::Number);
        }
        for column in (0..width).filter(|&column| !self.seen.is_empty(column)) {
            let levels = self.vocabulary.0.get(&column).map(|levels| levels.labels.len());
            match levels {
                Some(2) => axes.push(column, Role::Pair),
                _ => (0..levels.unwrap_or(0))
                    .for_each(|level| axes.push(column, Role::Level(level as u8))),
            }
            if gap_share(sample, column) > if levels > Some(0) { 0.0 } else { RARE_GAPS } {
                axes.push(column, Role::Gap);
            }
        }
        if axes.len() == 0 {
            axes.push(0, Role::Inert);
        }
        if self.learns_weights {
            // No step could lower the weight of a column in which no two rows differ, or agree.
            let is_telling = |column: usize| {
                axes.is_used(column)
                    && (self.is_numeric(column) || has_telling_levels(sample, column))
            };
            let mut weights: Vec<f64> =
                (0..width).map(|column| f64::from(is_telling(column))).collect();
            if !weights.contains(&1.0) {
                axes.columns.iter().for_each(|&column| weights[column] = 1.0);
            }
            self.weights = Some(ColumnWeights::of(weights));
        }
        self.spread = self.spread.as_ref().map(|_| Spread::new(axes.len()));
        self.axes = Arc::new(axes);
    }

    /// Whether [`Encoder::lay_out`] needs a sample of these rows. If not, any one of them will do.
    pub fn needs_sample(&self, rows: Rows) -> bool {
        self.is_adaptive() || !self.is_fixed() || has_gap(rows.values())
    }

    /// Fits the curves and the medians again to a later sample of a stream. The axes stay.
    ///
    /// The present curves and spread stand for the `unsampled` share of the rows.
    pub fn refit(&mut self, sample: Rows, unsampled: f64) -> EncoderChange {
        let before = self.clone();
        self.fit_columns(sample, false);
        if unsampled >= 0.5 {
            self.medians = before.medians.clone();
        }
        let (Scales::Robust(curves), Scales::Robust(earlier)) = (&mut self.scales, &before.scales)
        else {
            return EncoderChange::default();
        };
        if unsampled > 0.0 {
            for (curve, earlier) in Arc::make_mut(curves).iter_mut().zip(earlier.iter()) {
                if curve != earlier {
                    *curve = curve.blended(earlier, unsampled);
                }
            }
        }
        let rescaling = Rescaling::between(&before, self);
        if let Some(spread) = &mut self.spread {
            spread.follow(&rescaling);
        }
        EncoderChange { rescaling: Some(rescaling), ..EncoderChange::default() }
    }

    pub(super) fn fit_columns(&mut self, sample: Rows, is_whole_range: bool) {
        let is_fitted = |&column: &usize| {
            self.is_numeric(column) && !self.seen.is_empty(column) && !self.is_fixed()
        };
        for column in (0..self.width()).filter(is_fitted).collect::<Vec<_>>() {
            let mut sorted: Vec<f64> = sample.present(column).collect();
            sorted.sort_unstable_by(f64::total_cmp);
            let seen = (self.seen.least[column], self.seen.most[column]);
            let (least, most) = match sorted[..] {
                [least, .., most] if !is_whole_range && least < most => (least, most),
                _ if !is_whole_range => continue,
                _ => seen,
            };
            if sorted.is_empty() {
                sorted = vec![least, most];
            }
            Arc::make_mut(&mut self.medians)[column] = quantile(&sorted, 0.5);
            if let Scales::Robust(curves) = &mut self.scales {
                Arc::make_mut(curves)[column] = Curve::fit(&sorted, least, most, self.bends_all);
            }
        }
    }

    /// Linear scales keep every column, as the papers do. Robust ones wait until it varies.
    fn wants_number(&self, column: usize) -> bool {
        self.is_numeric(column)
            && if self.includes_batches() {
                !self.seen.is_empty(column)
            } else {
                self.seen.varies(column)
            }
    }

    /// Adds encoded rows to the spread, if it is kept.
    pub fn measure(&mut self, rows: Rows, monitor: &mut Monitor) -> Result<()> {
        let Some(mut spread) = self.spread.take() else { return Ok(()) };
        let mut x = vec![0.0; self.dim()];
        for block in rows.blocks() {
            for row in block.iter() {
                self.encode(row, &mut x);
                spread.add(&x);
            }
            monitor.advance(0)?;
        }
        self.spread = Some(spread);
        Ok(())
    }

    /// Forgets the spread of the rows so far.
    pub fn reset_spread(&mut self) {
        self.spread = self.spread.as_ref().map(|_| Spread::new(self.dim()));
    }

    /// Adopts the present spread if it has drifted, or in any case if `is_forced`.
    pub fn adopt_spread(&mut self, is_forced: bool) -> bool {
        let varies = |axis: usize| {
            self.axes.roles[axis] != Role::Number || self.seen.varies(self.axes.columns[axis])
        };
        self.spread.as_mut().is_some_and(|spread| spread.adopt(varies, is_forced))
    }

    /// Translated rows as peers, with room for `capacity` in all.
    pub fn peers(&self, rows: Rows, capacity: usize) -> Result<ReferenceRows> {
        check_free(capacity * self.dim() * size_of::<f64>())?;
        let (mut peers, mut x) = (ReferenceRows::new(capacity, self.dim()), vec![0.0; self.dim()]);
        for (slot, row) in rows.iter().enumerate() {
            self.encode(row, &mut x);
            peers.set(slot, &x);
        }
        Ok(peers)
    }

    /// Learns the weights, if it is to, from a sample in random order. See [`ColumnWeights::learn`].
    pub fn learn_weights(
        &mut self,
        sample: Rows,
        groups: &[Vec<usize>],
        seed: u64,
        monitor: &mut Monitor,
    ) -> Result<()> {
        if !self.learns_weights {
            return Ok(());
        }
        let peers = self.peers(sample, sample.count())?;
        self.weights.iter_mut().try_for_each(|weights| {
            weights.learn(&self.axes.columns, &peers, groups, seed, monitor)
        })
    }

    /// See [`ColumnWeights::follow`].
    pub fn step_weights(&mut self, step: Step) {
        if let Some(weights) = &mut self.weights {
            weights.follow(&self.axes.columns, step);
        }
    }

    /// Whether [`Encoder::admit`] would change anything for a row but the range that is seen.
    /// `values` is the translation of `row`.
    pub fn is_surprised(&self, row: Rows, values: &[f64]) -> bool {
        let lacks_axis = |(column, &value): (usize, &f64)| match self.wanted_role(column, value) {
            Some(role) => !self.axes.has(column, role),
            None => !value.is_nan() && self.seen.is_empty(column),
        };
        values.iter().enumerate().any(lacks_axis) || !self.vocabulary.news(row).is_empty()
    }

    /// The axis that tells this translated value from the earlier ones of its column.
    fn wanted_role(&self, column: usize, value: f64) -> Option<Role> {
        if self.seen.is_empty(column) {
            None
        } else if value.is_nan() {
            Some(Role::Gap)
        } else if !self.is_numeric(column) {
            (value >= 0.0).then_some(Role::Level(value as u8))
        } else {
            (self.wants_number(column) || value != self.seen.least[column]).then_some(Role::Number)
        }
    }

    /// Notes the new levels of one row of a stream.
    pub fn admit_levels(&mut self, row: Rows) {
        for (column, label) in self.vocabulary.news(row) {
            Arc::make_mut(&mut self.vocabulary).0.entry(column).or_default().count(label);
        }
    }

    /// Takes in the range of one translated row of a stream.
    pub fn observe(&mut self, values: &[f64]) {
        self.seen.observe(Rows::of(values, values.len()));
    }

    /// The same, and appends the axes that the row calls for.
    pub fn admit(&mut self, values: &[f64]) -> EncoderChange {
        let mut added = Vec::new();
        for (column, &value) in values.iter().enumerate() {
            let (was_empty, constant) = (self.seen.is_empty(column), self.seen.least[column]);
            let mut roles = Vec::new();
            if was_empty && !value.is_nan() {
                // All the earlier rows had a gap here.
                roles.push((Role::Gap, MARK));
                (self.seen.least[column], self.seen.most[column]) = (value, value);
                self.straighten(column, value, value);
            }
            match self.wanted_role(column, value).filter(|&role| !self.axes.has(column, role)) {
                Some(Role::Number) => {
                    self.straighten(column, constant.min(value), constant.max(value));
                    roles.push((Role::Number, self.coordinate(column, f64::NAN, false)));
                }
                other => roles.extend(other.map(|role| (role, 0.0))),
            }
            for (role, coordinate) in roles {
                Arc::make_mut(&mut self.axes).push(column, role);
                self.spread.iter_mut().for_each(|spread| spread.push(coordinate));
                self.weights
                    .iter_mut()
                    .filter(|_| self.learns_weights)
                    .for_each(|weights| weights.admit(column));
                added.push(coordinate);
            }
        }
        self.observe(values);
        EncoderChange { added, ..EncoderChange::default() }
    }

    /// Gives a column that has no axis for its numbers yet a straight scale.
    fn straighten(&mut self, column: usize, least: f64, most: f64) {
        if let Scales::Robust(curves) = &mut self.scales {
            Arc::make_mut(curves)[column] = Curve::straight(least, most);
            Arc::make_mut(&mut self.medians)[column] = self.seen.least[column];
        }
    }

    /// Takes in what an encoder with the same scales, axes and weights has seen of other rows.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let are_scaled_alike = match (&self.scales, &other.scales) {
            (Scales::Linear(a), Scales::Linear(b)) => a.low == b.low && a.high == b.high,
            (Scales::Robust(a), Scales::Robust(b)) => a == b,
            _ => false,
        };
        require!(
            are_scaled_alike
                && (&self.axes, &self.vocabulary, &self.weights)
                    == (&other.axes, &other.vocabulary, &other.weights),
            "models to merge must have equal bounds, levels and weights"
        );
        self.spread.iter_mut().zip(&other.spread).for_each(|(spread, other)| spread.merge(other));
        self.seen.merge(&other.seen);
        if let Scales::Linear(linear) = &mut self.scales {
            linear.derive(&self.seen);
        }
        Ok(())
    }
}

fn gap_share(sample: Rows, column: usize) -> f64 {
    1.0 - sample.present(column).count() as f64 / sample.count() as f64
}

/// Whether a column of levels has gaps, or known levels that set a fair share of the rows apart.
fn has_telling_levels(sample: Rows, column: usize) -> bool {
    let mut counts = [0; MAX_LEVELS];
    sample
        .present(column)
        .filter(|&code| code != OTHER)
        .for_each(|code| counts[code as usize] += 1);
    let are_rare = counts.iter().sum::<usize>() as f64 <= RARE_GAPS * sample.count() as f64;
    gap_share(sample, column) > RARE_GAPS
        || !(are_rare || counts.contains(&sample.count()) || is_identifier(counts.into_iter()))
}
