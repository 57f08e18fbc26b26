//! The robust scale of one column: straight between knots, and logarithmic beyond them.

use crate::numeric::quantile;

/// The rank is followed between this many quantiles and one.
const SEGMENTS: usize = 32;
/// A column is bent unless its middle 80% take up this share of its range.
const LEAST_MIDDLE: f64 = 0.25;
/// The fences lie this many times the middle's span beyond it.
const FENCE: f64 = 1.5;
/// How far a tail runs before it flattens out.
const TAIL: f64 = 0.25;
/// A curve that is drawn again from itself has this many segments.
pub(super) const REDRAWN_SEGMENTS: usize = 64;

#[derive(Clone, PartialEq)]
pub(super) struct Curve {
    /// (value, coordinate), both rising.
    pub knots: Vec<(f64, f64)>,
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
        Self { knots: vec![(least, 0.0)], unit: if least == 0.0 { 1.0 } else { least.abs() } }
    }

    /// The curve for a column that runs from `least` to `most`, given a `sorted` sample of it.
    pub fn fit(sorted: &[f64], least: f64, most: f64, is_always_bent: bool) -> Self {
        let (first, last) = (quantile(sorted, 0.1), quantile(sorted, 0.9));
        let middle = last - first;
        if least == most || (middle >= LEAST_MIDDLE * (most - least) && !is_always_bent) {
            return Self::straight(least, most);
        }
        let mid_rank = |value: f64| {
            let below = sorted.partition_point(|&other| other < value);
            (below + sorted.partition_point(|&other| other <= value)) as f64
        };
        let inner = (1..SEGMENTS).map(|step| quantile(sorted, step as f64 / SEGMENTS as f64));
        let values = [least].into_iter().chain(inner).chain([most]);
        let ranks = Self::through(values.map(|value| (value, mid_rank(value))), most - least);
        if middle == 0.0 {
            return ranks;
        }
        let (low, high) = (least.max(first - FENCE * middle), most.min(last + FENCE * middle));
        let mut values: Vec<f64> =
            ranks.knots.iter().map(|knot| knot.0).chain([low, high]).collect();
        values.sort_by(f64::total_cmp);
        let mean =
            |value: f64| (value, ranks.at(value) + (value.clamp(low, high) - low) / (high - low));
        Self::through(values.into_iter().map(mean), high - low)
    }

    /// The mean of this curve and an `earlier` one, which counts for `share` of it.
    pub fn blended(&self, earlier: &Self, share: f64) -> Self {
        let mut values: Vec<f64> = self.knots.iter().chain(&earlier.knots).map(|it| it.0).collect();
        values.sort_by(f64::total_cmp);
        // Left whole, the tail of one curve would give a wild value most of the axis.
        let near = |curve: &Self, value: f64| curve.at(value).clamp(-TAIL, 1.0 + TAIL);
        let mean = |value: f64| (1.0 - share) * near(self, value) + share * near(earlier, value);
        let unit = self.unit.max(earlier.unit);
        Self::through(values.into_iter().map(|value| (value, mean(value))), unit)
    }

    /// The part of this curve from `least` to `most`, with knots that are no values of any row.
    pub fn redrawn(&self, least: f64, most: f64) -> Self {
        let first = least.max(self.knots[0].0);
        let last = most.min(self.knots[self.knots.len() - 1].0);
        if first >= last {
            return Self::straight(least, most);
        }
        let (start, end) = (self.at(first), self.at(last));
        if self.knots.len() == 2 || end - start < 1e-6 {
            return Self::straight(first, last);
        }
        let inner = (1..REDRAWN_SEGMENTS).map(|step| {
            let coordinate = start + (end - start) * step as f64 / REDRAWN_SEGMENTS as f64;
            (self.invert(coordinate).0.clamp(first, last), coordinate)
        });
        let points = [(first, start)].into_iter().chain(inner).chain([(last, end)]);
        Self::through(points, self.unit.min(last - first))
    }

    /// The curve through those of the points that rise, scaled to run from 0 to 1.
    fn through(points: impl Iterator<Item = (f64, f64)>, unit: f64) -> Self {
        let mut knots: Vec<(f64, f64)> = points.collect();
        knots.dedup_by(|next, kept| next.0 <= kept.0 || next.1 < kept.1 + 1e-9);
        let (start, rise) = (knots[0].1, knots[knots.len() - 1].1 - knots[0].1);
        knots.iter_mut().for_each(|knot| knot.1 = (knot.1 - start) / rise.max(f64::MIN_POSITIVE));
        Self { knots, unit }
    }

    /// The coordinate of a value.
    #[inline]
    pub fn at(&self, value: f64) -> f64 {
        let tail = |beyond: f64| TAIL * libm::log1p((beyond / self.unit / TAIL).min(f64::MAX));
        let (first, last) = (self.knots[0], self.knots[self.knots.len() - 1]);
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
        let (first, last) = (self.knots[0], self.knots[self.knots.len() - 1]);
        if !(first.1..=last.1).contains(&coordinate) || self.knots.len() == 1 {
            let (end, sign) = if coordinate < first.1 { (first, -1.0) } else { (last, 1.0) };
            let growth = libm::expm1(sign * (coordinate - end.1) / TAIL);
            let value = end.0 + sign * TAIL * self.unit * growth;
            return (value.clamp(f64::MIN, f64::MAX), (self.unit * (1.0 + growth)).min(f64::MAX));
        }
        let next = self.knots.partition_point(|knot| knot.1 < coordinate).max(1);
        let (from, to) = (self.knots[next - 1], self.knots[next]);
        let value = from.0 + (coordinate - from.1) / (to.1 - from.1) * (to.0 - from.0);
        (value, ((to.0 - from.0) / (to.1 - from.1)).min(f64::MAX))
    }
}
