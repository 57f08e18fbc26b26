//! The robust scale of one column: straight between knots, and logarithmic beyond them.
//!
//! Its constants were tuned on the benchmark tables.

use super::stretches::Runs;
use crate::numeric::quantile;

/// The rank is followed between this many quantiles and one.
const SEGMENTS: usize = 32;
/// The quantiles between which a column's *middle* lies.
const MIDDLE: (f64, f64) = (0.1, 0.9);
/// A column follows its ranks unless its middle takes up this share of its range.
const LEAST_MIDDLE: f64 = 0.25;
/// The fences lie this many times the middle's span beyond it, as in a box plot.
const FENCE: f64 = 1.5;
/// An empty stretch is over this many times as long as all the ordinary steps together. At 1, the
/// tails of ordinary skewed columns cost the benchmark tables 0.15 points.
const STRETCH_RATIO: f64 = 3.0;
/// Fewer values have such steps by chance.
const LEAST_STRETCH_ROWS: usize = 32;
/// How far a tail runs before it flattens out.
const TAIL: f64 = 0.25;
/// A knot that rises less would make the curve too flat to invert.
const LEAST_RISE: f64 = 1e-9;
/// A curve that is drawn again from itself has this many segments.
pub(super) const REDRAWN_SEGMENTS: usize = 64;
/// Values count as multiplicative if the ends of their middle are in this ratio, with this skew.
const LEAST_RATIO: f64 = 15.0;
const LEAST_SKEW: f64 = 0.4;
/// The standard deviations that a standardised axis spans.
pub(super) const DEVIATIONS: f64 = 8.0;

/// A value and its coordinate.
type Knot = (f64, f64);

#[derive(Clone, PartialEq)]
pub(super) struct Curve {
    /// They rise in both parts.
    pub knots: Vec<Knot>,
    /// The length in the data's units that the tails begin by taking as 1.
    pub unit: f64,
}

impl Curve {
    /// The straight line from `least` at 0 to `most` at 1.
    pub fn straight(least: f64, most: f64) -> Self {
        if least < most {
            return Self { knots: vec![(least, 0.0), (most, 1.0)], unit: most - least };
        }
        // A constant column has no range, so novelty in it is measured against its size.
        let unit = if least == 0.0 { 1.0 } else { least.abs() };
        Self { knots: vec![(least, 0.0)], unit }
    }

    /// The curve for a column that runs from `least` to `most`, given a `sorted` sample of it.
    pub fn fit(sorted: &[f64], least: f64, most: f64, always_ranks: bool) -> Self {
        let Some(runs) = runs_of(sorted, least, most) else {
            return Self::fit_run(sorted, least, most, always_ranks);
        };
        let closed: Vec<f64> = sorted.iter().map(|&value| runs.closed(value)).collect();
        runs.reopened(&Self::fit_run(&closed, 0.0, runs.closed(most), always_ranks))
    }

    /// A curve that follows no ranks. Between the outermost values within the fences it is straight,
    /// but for any empty stretches. For values such as prices it is their logarithm.
    pub fn between_whiskers(sorted: &[f64], least: f64, most: f64) -> Self {
        let [start, middle, end] = [MIDDLE.0, 0.5, MIDDLE.1].map(|share| quantile(sorted, share));
        let values = [least].into_iter().chain(sorted.iter().copied()).chain([most]);
        if are_multiplicative(start, middle, end) {
            let logarithms = values.map(libm::log);
            let (low, high) = whiskers(logarithms, libm::log(start), libm::log(end));
            let shares = (0..=SEGMENTS).map(|step| step as f64 / SEGMENTS as f64);
            let value = |share: f64| libm::exp(low + share * (high - low)).clamp(least, most);
            return Self::through(shares.map(|share| (value(share), share)), end - start);
        }
        let (least, most) = if start < end { whiskers(values, start, end) } else { (least, most) };
        match runs_of(sorted, least, most) {
            Some(runs) => runs.reopened(&Self::straight(0.0, runs.closed(most))),
            None => Self::straight(least, most),
        }
    }

    /// The straight line over [`DEVIATIONS`] standard deviations around the mean of a `sorted`
    /// sample, or else from `least` to `most`.
    pub fn standardised(sorted: &[f64], least: f64, most: f64) -> Self {
        let count = sorted.len() as f64;
        let mean: f64 = sorted.iter().map(|value| value / count).sum();
        let square = |value: &f64| ((value - mean) / (most - least)).powi(2);
        let deviation = (most - least) * (sorted.iter().map(square).sum::<f64>() / count).sqrt();
        let half = DEVIATIONS / 2.0 * deviation;
        let (low, high) = (mean - half, mean + half);
        if sorted[0] < sorted[sorted.len() - 1] && low < high && (high - low).is_finite() {
            Self::straight(low, high)
        } else {
            Self::straight(least, most)
        }
    }

    /// It is straight unless the values are skewed or `always_ranks`. Otherwise it is the mean of
    /// the rank and of a straight line between the fences.
    fn fit_run(sorted: &[f64], least: f64, most: f64, always_ranks: bool) -> Self {
        let middle_start = quantile(sorted, MIDDLE.0);
        let middle_end = quantile(sorted, MIDDLE.1);
        let middle = middle_end - middle_start;
        let is_even = middle >= LEAST_MIDDLE * (most - least);
        if least == most || (is_even && !always_ranks) {
            return Self::straight(least, most);
        }
        let ranks = Self::of_ranks(sorted, least, most);
        if middle == 0.0 {
            return ranks;
        }
        let low = least.max(middle_start - FENCE * middle);
        let high = most.min(middle_end + FENCE * middle);
        let mut values: Vec<f64> = ranks.values().chain([low, high]).collect();
        values.sort_by(f64::total_cmp);
        let line = |value: f64| (value.clamp(low, high) - low) / (high - low);
        let knots = values.into_iter().map(|value| (value, ranks.at(value) + line(value)));
        Self::through(knots, high - low)
    }

    /// Equal values share the middle of their ranks.
    fn of_ranks(sorted: &[f64], least: f64, most: f64) -> Self {
        let knot = |value: f64| {
            let below = sorted.partition_point(|&other| other < value);
            let up_to = sorted.partition_point(|&other| other <= value);
            (value, (below + up_to) as f64)
        };
        let inner = (1..SEGMENTS).map(|step| quantile(sorted, step as f64 / SEGMENTS as f64));
        let values = [least].into_iter().chain(inner).chain([most]);
        Self::through(values.map(knot), most - least)
    }

    /// The mean of this curve and an `earlier` one, which counts for `share` of it.
    pub fn blended(&self, earlier: &Self, share: f64) -> Self {
        let mut values: Vec<f64> = self.values().chain(earlier.values()).collect();
        values.sort_by(f64::total_cmp);
        // Left whole, the tail of one curve would give a wild value most of the axis.
        let near = |curve: &Self, value: f64| curve.at(value).clamp(-TAIL, 1.0 + TAIL);
        let mean = |value: f64| (1.0 - share) * near(self, value) + share * near(earlier, value);
        let knots = values.into_iter().map(|value| (value, mean(value)));
        Self::through(knots, self.unit.max(earlier.unit))
    }

    /// The part of this curve from `least` to `most`, with knots that are no values of any row.
    pub fn redrawn(&self, least: f64, most: f64) -> Self {
        let first = least.max(self.first().0);
        let last = most.min(self.last().0);
        if first >= last {
            return Self::straight(least, most);
        }
        let start = self.at(first);
        let end = self.at(last);
        if self.knots.len() == 2 || end - start < 1e-6 {
            return Self::straight(first, last);
        }
        let inner = (1..REDRAWN_SEGMENTS).map(|step| {
            let coordinate = start + (end - start) * step as f64 / REDRAWN_SEGMENTS as f64;
            (self.invert(coordinate).0.clamp(first, last), coordinate)
        });
        let knots = [(first, start)].into_iter().chain(inner).chain([(last, end)]);
        Self::through(knots, self.unit.min(last - first))
    }

    /// The curve through those of the knots that rise, scaled to run from 0 to 1.
    pub fn through(knots: impl Iterator<Item = Knot>, unit: f64) -> Self {
        let mut curve = Self { knots: knots.collect(), unit };
        curve.knots.dedup_by(|next, kept| next.0 <= kept.0 || next.1 < kept.1 + LEAST_RISE);
        let start = curve.first().1;
        let rise = (curve.last().1 - start).max(f64::MIN_POSITIVE);
        for (_, coordinate) in &mut curve.knots {
            *coordinate = (*coordinate - start) / rise;
        }
        curve
    }

    pub fn is_valid(&self) -> bool {
        let rises = |a: &Knot, b: &Knot| a.0 < b.0 && a.1 < b.1 && (b.0 - a.0).is_finite();
        !self.knots.is_empty()
            && self.knots.is_sorted_by(rises)
            && self.knots.iter().all(|(_, coordinate)| (0.0..=1.0).contains(coordinate))
    }

    /// The coordinate of a value.
    #[inline]
    pub fn at(&self, value: f64) -> f64 {
        let tail = |beyond: f64| TAIL * libm::log1p((beyond / self.unit / TAIL).min(f64::MAX));
        let (first, last) = (self.first(), self.last());
        if value > last.0 {
            return last.1 + tail(value - last.0);
        }
        if value <= first.0 {
            return if value == first.0 { first.1 } else { first.1 - tail(first.0 - value) };
        }
        let next = self.knots.partition_point(|knot| knot.0 < value);
        let (from, to) = (self.knots[next - 1], self.knots[next]);
        from.1 + (value - from.0) / (to.0 - from.0) * (to.1 - from.1)
    }

    /// The value at a coordinate, and its rate of change there.
    pub fn invert(&self, coordinate: f64) -> (f64, f64) {
        let (first, last) = (self.first(), self.last());
        if !(first.1..=last.1).contains(&coordinate) || self.knots.len() == 1 {
            let (end, sign) = if coordinate < first.1 { (first, -1.0) } else { (last, 1.0) };
            let growth = libm::expm1(sign * (coordinate - end.1) / TAIL);
            let value = end.0 + sign * TAIL * self.unit * growth;
            let slope = self.unit * (1.0 + growth);
            return (value.clamp(f64::MIN, f64::MAX), slope.min(f64::MAX));
        }
        let next = self.knots.partition_point(|knot| knot.1 < coordinate).max(1);
        let (from, to) = (self.knots[next - 1], self.knots[next]);
        let value = from.0 + (coordinate - from.1) / (to.1 - from.1) * (to.0 - from.0);
        let slope = (to.0 - from.0) / (to.1 - from.1);
        (value, slope.min(f64::MAX))
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.knots.iter().map(|&(value, _)| value)
    }

    #[inline]
    fn first(&self) -> Knot {
        self.knots[0]
    }

    #[inline]
    fn last(&self) -> Knot {
        self.knots[self.knots.len() - 1]
    }
}

fn runs_of(sorted: &[f64], least: f64, most: f64) -> Option<Runs> {
    if sorted.len() < LEAST_STRETCH_ROWS {
        return None;
    }
    Runs::find(sorted, least, most, STRETCH_RATIO)
}

/// The outermost values within the fences, for a middle from `start` to `end`.
fn whiskers(values: impl Iterator<Item = f64> + Clone, start: f64, end: f64) -> (f64, f64) {
    let fences = start - FENCE * (end - start)..=end + FENCE * (end - start);
    let inside = values.filter(|value| fences.contains(value));
    (inside.clone().fold(start, f64::min), inside.fold(end, f64::max))
}

/// Whether three quantiles are those of positive, skewed values, whose logarithms are less so.
fn are_multiplicative(start: f64, middle: f64, end: f64) -> bool {
    let skew = |[start, middle, end]: [f64; 3]| ((end - middle) - (middle - start)) / (end - start);
    let quantiles = [start, middle, end];
    start > 0.0
        && end >= LEAST_RATIO * start
        && skew(quantiles) >= LEAST_SKEW.max(skew(quantiles.map(libm::log)).abs())
}
