//! Empty stretches: steps between a column's sorted values that are far longer than all the ordinary
//! steps together. A sentinel lies beyond one, and so does a rare fault.

use super::curve::Curve;

/// Enough for two sentinels at each end.
const MOST_STRETCHES: usize = 4;
/// The stretches together are as long on the axis as everything else.
const TOTAL_LENGTH: f64 = 1.0;

/// The runs of values between the stretches, each as its least and its most.
pub(super) struct Runs(Vec<(f64, f64)>);

impl Runs {
    /// `None` unless some steps are over `ratio` times as long as all the others together.
    pub fn find(sorted: &[f64], least: f64, most: f64, ratio: f64) -> Option<Self> {
        let inner = sorted.iter().copied().filter(|value| (least..=most).contains(value));
        let mut values: Vec<f64> = [least].into_iter().chain(inner).chain([most]).collect();
        values.dedup();
        let length = |step: usize| values[step + 1] - values[step];
        let mut steps: Vec<usize> = (0..values.len() - 1).collect();
        steps.sort_by(|&a, &b| length(b).total_cmp(&length(a)));
        let n_stretches = (1..steps.len().min(MOST_STRETCHES + 1)).rev().find(|&count| {
            let ordinary: f64 = steps[count..].iter().copied().map(length).sum();
            length(steps[count - 1]) > ratio * ordinary
        })?;
        steps.truncate(n_stretches);
        steps.sort_unstable();
        let starts = [least].into_iter().chain(steps.iter().map(|&step| values[step + 1]));
        let ends = steps.iter().map(|&step| values[step]).chain([most]);
        Some(Self(starts.zip(ends).collect()))
    }

    /// Where a value lies once the stretches are closed, counting from the least.
    pub fn closed(&self, value: f64) -> f64 {
        self.0.iter().map(|&(start, end)| value.clamp(start, end) - start).sum()
    }

    /// The curve that follows one of the [closed](Runs::closed) values along each run, and rises
    /// by a fixed length along each stretch.
    pub fn reopened(&self, closed: &Curve) -> Curve {
        let length = TOTAL_LENGTH / (self.0.len() - 1) as f64;
        let mut knots = Vec::new();
        for (number, &(start, end)) in self.0.iter().enumerate() {
            let (from, to) = (self.closed(start), self.closed(end));
            let rise = number as f64 * length;
            knots.push((start, closed.at(from) + rise));
            for &(value, coordinate) in &closed.knots {
                if from < value && value < to {
                    knots.push(((start + (value - from)).min(end), coordinate + rise));
                }
            }
            knots.push((end, closed.at(to) + rise));
        }
        Curve::through(knots.into_iter(), closed.unit)
    }
}
