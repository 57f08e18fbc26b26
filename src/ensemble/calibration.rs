//! How familiar ordinary rows are, so that a model can abstain on a chosen share of them.
//!
//! Some training rows are *calibration rows*: every member scores them just before it learns them.

use std::collections::BTreeMap;

use super::Member;
use crate::art::network::{FitObserver, Network};
use crate::art::training::TrainingSet;
use crate::geometry::Query;
use crate::numeric::{quantile, random::splitmix64};

/// The most scores that a member keeps.
pub(crate) const MOST_SCORES: usize = 256;
/// In a long stream, one row in this many is a calibration row.
const LONGEST_STRIDE: u64 = 8;
/// A voter that remembers fewer rows than this finds many others strange, and counts for less.
const LONG_MEMORY: f64 = 1e4;
/// A voter is not worth asking if another has over this many times its weight.
const WEIGHT_RATIO: f64 = 20.0;
/// A voter's scores are scaled by their span without this share at each end.
const TAIL: f64 = 0.1;
/// A shorter span is only rounding.
const LEAST_SPAN: f64 = 1e-9;

/// Whether the row that comes after `time` others is one. A regular choice could fall in step with
/// the classes.
pub(super) fn is_calibration_row(time: u64) -> bool {
    let stride = (time / (2 * MOST_SCORES as u64) + 1).min(LONGEST_STRIDE);
    time > 0 && splitmix64(0, time).is_multiple_of(stride)
}

/// How many scores are kept after that row. The first half of the rows met too small a model.
pub(super) fn kept_scores(time: u64) -> usize {
    (time as usize).div_ceil(2).min(MOST_SCORES)
}

/// The calibration rows of `fit`: those whose scores a stream in the same order would end with.
pub(super) struct CalibrationIndices {
    /// The place of each among them, by its row.
    places: BTreeMap<usize, usize>,
    /// A bit for each row. Every row is looked up, and bits are few enough to stay in the cache.
    bits: Vec<u8>,
    len: usize,
    /// How many rows come before the first.
    pub start: usize,
}

impl CalibrationIndices {
    pub fn of(data: TrainingSet) -> Self {
        let n_rows = data.order.len();
        let latest_first = (0..n_rows).rev().filter(|&time| is_calibration_row(time as u64));
        let mut times: Vec<usize> = latest_first.take(kept_scores(n_rows as u64 - 1)).collect();
        times.reverse();
        let mut places = BTreeMap::new();
        let mut bits = vec![0; data.classes.len().div_ceil(8)];
        for (place, &time) in times.iter().enumerate() {
            let row = data.order[time];
            places.insert(row, place);
            bits[row / 8] |= 1 << (row % 8);
        }
        Self { places, bits, len: times.len(), start: times.first().copied().unwrap_or(0) }
    }

    pub fn contains(&self, row: usize) -> bool {
        self.bits[row / 8] & 1 << (row % 8) != 0
    }
}

/// Scores the calibration rows during `fit`, and passes everything on to another observer.
pub(super) struct CalibrationScorer<'a> {
    rows: &'a CalibrationIndices,
    other: &'a mut dyn FitObserver,
    query: Query,
    pub scores: Vec<f64>,
}

impl<'a> CalibrationScorer<'a> {
    pub fn new(rows: &'a CalibrationIndices, other: &'a mut dyn FitObserver) -> Self {
        Self { rows, other, query: Query::default(), scores: vec![f64::NAN; rows.len] }
    }
}

impl FitObserver for CalibrationScorer<'_> {
    fn wants(&self, row: usize) -> bool {
        self.rows.contains(row) || self.other.wants(row)
    }

    fn observe(&mut self, row: usize, x: &[f64], network: &dyn Network) {
        // It will have learned a row that comes again.
        if self.rows.contains(row) && self.scores[self.rows.places[&row]].is_nan() {
            self.scores[self.rows.places[&row]] = network.familiarity(x, &mut self.query);
        }
        if self.other.wants(row) {
            self.other.observe(row, x, network);
        }
    }

    fn skips(&self, row: usize, network: &dyn Network) -> bool {
        self.other.skips(row, network)
    }
}

/// How much a member counts in the model's familiarity.
pub(super) fn weight(member: &Member) -> f64 {
    member.limits.horizon.map_or(1.0, |rows| (rows as f64 / LONG_MEMORY).min(1.0))
}

/// The least [`weight`] at which one of the `members` takes part at all.
pub(super) fn least_calibrated_weight(members: &[Member]) -> f64 {
    members.iter().map(weight).fold(0.0, f64::max) / WEIGHT_RATIO
}

/// Where a voter's scores of ordinary rows lie.
struct ScoreScale {
    median: f64,
    span: f64,
}

impl ScoreScale {
    fn of(member: &Member) -> Self {
        let scores = sorted(member.scores.iter().copied());
        if scores.is_empty() {
            return Self { median: 0.0, span: 1.0 };
        }
        let span = |tail: f64| quantile(&scores, 1.0 - tail) - quantile(&scores, tail);
        let span = [span(TAIL), span(0.0)].into_iter().find(|&span| span > LEAST_SPAN);
        Self { median: quantile(&scores, 0.5), span: span.unwrap_or(1.0) }
    }
}

/// A model's familiarity and its threshold: those of its one member, or of the mean of its voters'
/// on one scale.
pub(crate) struct FamiliarityScorer<'a> {
    members: Vec<&'a Member>,
    /// Empty for one member.
    scales: Vec<ScoreScale>,
}

impl<'a> FamiliarityScorer<'a> {
    pub fn new(members: &'a [Member]) -> Self {
        let least_weight = least_calibrated_weight(members);
        let members: Vec<_> = members.iter().filter(|it| weight(it) >= least_weight).collect();
        let mut scales = Vec::new();
        if members.len() > 1 {
            scales.extend(members.iter().copied().map(ScoreScale::of));
        }
        Self { members, scales }
    }

    pub fn familiarity(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.combined(|member| member.familiarity(unclipped, query)).max(f64::MIN)
    }

    /// What at most about `rate` of ordinary rows fall below, once there is a score to go by.
    pub fn threshold(&self, rate: f64) -> Option<f64> {
        let len = self.members.iter().map(|member| member.scores.len()).min()?;
        let scores = sorted((0..len).map(|row| self.combined(|member| member.scores[row])));
        let last = scores.len().checked_sub(1)?;
        // One more row would fall between any two scores, or beyond either end, with equal chance.
        let expected = rate * (scores.len() + 1) as f64;
        // So few scores give a rough rate. One standard error less is seldom too high.
        let place = expected - (expected * (1.0 - rate)).sqrt() - 1.0;
        let share = (place / last.max(1) as f64).clamp(0.0, 1.0);
        Some(quantile(&scores, share))
    }

    /// NaN if no member has a score.
    fn combined(&self, mut score: impl FnMut(&Member) -> f64) -> f64 {
        if let [only] = self.members[..] {
            return score(only);
        }
        let mut total = 0.0;
        let mut total_weight = 0.0;
        for (member, scale) in self.members.iter().zip(&self.scales) {
            // Far out, a logarithm of a density would outweigh every distance.
            let standard = libm::asinh((score(member) - scale.median) / scale.span);
            if !standard.is_nan() {
                total += weight(member) * standard;
                total_weight += weight(member);
            }
        }
        total / total_weight
    }
}

fn sorted(scores: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut scores: Vec<f64> = scores.filter(|score| !score.is_nan()).collect();
    scores.sort_unstable_by(f64::total_cmp);
    scores
}
