//! How familiar ordinary rows are, so that a model can abstain on a chosen share of them.
//!
//! Some training rows are *probes*: every unit scores them just before it learns them.

use std::collections::BTreeMap;

use super::Member;
use crate::art::categories::Learned;
use crate::art::network::{FitObserver, Network, TrainingSet};
use crate::geometry::Query;
use crate::numeric::{quantile, random::splitmix64};

/// The most scores that a unit keeps.
pub(crate) const MOST_SCORES: usize = 256;
/// In a long stream, one row in this many is a probe.
const SPARSEST: u64 = 8;

/// Whether the row that comes after `time` others is a probe. A regular choice could fall in step
/// with the classes.
pub(super) fn is_probe(time: u64) -> bool {
    let stride = (time / (2 * MOST_SCORES as u64) + 1).min(SPARSEST);
    time > 0 && splitmix64(0, time).is_multiple_of(stride)
}

/// How many scores are kept after that row. The first half of the rows met too small a model.
pub(super) fn kept_scores(time: u64) -> usize {
    (time as usize).div_ceil(2).min(MOST_SCORES)
}

/// The probes whose scores would be left after a stream of some rows.
pub(super) struct Probes {
    /// The place of each among them, by its row.
    places: BTreeMap<usize, usize>,
    /// A bit for each row. Every row is looked up, and bits are few enough to stay in the cache.
    marks: Vec<u8>,
    len: usize,
    /// How many rows come before the first.
    pub start: usize,
}

impl Probes {
    pub fn of(TrainingSet { order, classes, .. }: TrainingSet) -> Self {
        let latest_first = (0..order.len()).rev().filter(|&time| is_probe(time as u64));
        let times: Vec<usize> = latest_first.take(kept_scores(order.len() as u64 - 1)).collect();
        let places: BTreeMap<_, _> = times.iter().rev().map(|&time| order[time]).zip(0..).collect();
        let mut marks = vec![0; classes.len().div_ceil(8)];
        places.keys().for_each(|row| marks[row / 8] |= 1 << (row % 8));
        Self { places, marks, len: times.len(), start: times.last().copied().unwrap_or(0) }
    }

    fn has(&self, row: usize) -> bool {
        self.marks[row / 8] & 1 << (row % 8) != 0
    }
}

/// Scores the probes during `fit`, and passes everything on to another observer.
pub(super) struct Prober<'a> {
    probes: &'a Probes,
    other: &'a mut dyn FitObserver,
    query: Query,
    pub scores: Vec<f64>,
}

impl<'a> Prober<'a> {
    pub fn new(probes: &'a Probes, other: &'a mut dyn FitObserver) -> Self {
        Self { probes, other, query: Query::default(), scores: vec![f64::NAN; probes.len] }
    }
}

impl FitObserver for Prober<'_> {
    fn asks(&self, row: usize) -> bool {
        self.probes.has(row) || self.other.asks(row)
    }

    fn hear(&mut self, row: usize, x: &[f64], network: &dyn Network) {
        if self.probes.has(row) {
            self.scores[self.probes.places[&row]] = network.familiarity(x, &mut self.query);
        }
        if self.other.asks(row) {
            self.other.hear(row, x, network);
        }
    }

    fn skips(&self, row: usize) -> bool {
        self.other.skips(row)
    }

    fn start_epoch(&mut self) {
        self.other.start_epoch();
    }

    fn note(&mut self, row: usize, x: &[f64], learned: &Learned, network: &mut dyn Network) {
        self.other.note(row, x, learned, network);
    }
}

/// A voter that remembers few rows finds most others strange.
fn weight(unit: &Member) -> f64 {
    unit.limits.horizon.map_or(1.0, |rows| (rows as f64 / 1e4).min(1.0))
}

/// Whether one of the `units` weighs enough beside the others to be worth asking.
pub(super) fn counts_in_gauge(units: &[Member]) -> impl Fn(&Member) -> bool + use<> {
    let heaviest = units.iter().map(weight).fold(0.0, f64::max);
    move |unit| 20.0 * weight(unit) >= heaviest
}

/// A model's familiarity: that of its one unit, or the mean of its voters' on one scale.
pub(crate) struct NoveltyCalibration<'a> {
    units: Vec<&'a Member>,
    /// The middle and the spread of each voter's scores.
    scales: Vec<(f64, f64)>,
}

impl<'a> NoveltyCalibration<'a> {
    pub fn new(units: &'a [Member]) -> Self {
        let scale = |unit: &Member| {
            let scores = sorted(unit.scores.iter().copied());
            if scores.is_empty() {
                return (0.0, 1.0);
            }
            let span = |tail: f64| quantile(&scores, 1.0 - tail) - quantile(&scores, tail);
            let spread = [span(0.1), span(0.0)].into_iter().find(|&span| span > 1e-9);
            (quantile(&scores, 0.5), spread.unwrap_or(1.0))
        };
        let counts = counts_in_gauge(units);
        let units: Vec<&Member> = units.iter().filter(|unit| counts(unit)).collect();
        Self {
            scales: units.iter().copied().filter(|_| units.len() > 1).map(scale).collect(),
            units,
        }
    }

    pub fn familiarity(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.combined(|unit| unit.familiarity(unclipped, query)).max(f64::MIN)
    }

    /// What at most about `rate` of ordinary rows fall below, once there is a probe to go by.
    pub fn threshold(&self, rate: f64) -> Option<f64> {
        let len = self.units.iter().map(|unit| unit.scores.len()).min()?;
        let scores = sorted((0..len).map(|probe| self.combined(|unit| unit.scores[probe])));
        // One more row would fall in each of the gaps and the two ends with the same chance.
        let expected = rate * (scores.len() + 1) as f64;
        // So few scores give a rough rate. One standard error less is seldom too high.
        let place = expected - (expected * (1.0 - rate)).sqrt() - 1.0;
        let share = (place / scores.len().checked_sub(1)?.max(1) as f64).clamp(0.0, 1.0);
        Some(quantile(&scores, share))
    }

    /// NaN if no unit has a score.
    fn combined(&self, mut score: impl FnMut(&Member) -> f64) -> f64 {
        if let [only] = self.units[..] {
            return score(only);
        }
        let (mut total, mut weights) = (0.0, 0.0);
        for (unit, (middle, spread)) in self.units.iter().zip(&self.scales) {
            // Far out, a logarithm of a density would drown every distance.
            let standard = libm::asinh((score(unit) - middle) / spread);
            if !standard.is_nan() {
                (total, weights) = (total + weight(unit) * standard, weights + weight(unit));
            }
        }
        total / weights
    }
}

fn sorted(scores: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut scores: Vec<f64> = scores.filter(|score| !score.is_nan()).collect();
    scores.sort_unstable_by(f64::total_cmp);
    scores
}
