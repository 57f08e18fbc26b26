//! How familiar ordinary rows are, so that a model can abstain on a chosen share of them.

use super::Member;
use super::calibration_rows::CalibrationIndices;
use crate::art::familiarity::Neighbourhood;
use crate::art::network::{FitObserver, Network};
use crate::art::training::TrainingSet;
use crate::geometry::Query;
use crate::numeric::quantile;

/// A voter that remembers fewer rows than this finds many others strange, and counts for less.
const LONG_MEMORY: f64 = 1e4;
/// A voter is not worth asking if another has over this many times its weight.
const WEIGHT_RATIO: f64 = 20.0;
/// A voter's scores are scaled by their span without this share at each end.
const TAIL: f64 = 0.1;
/// A shorter span is only rounding.
const LEAST_SPAN: f64 = 1e-9;
/// A score is *far* if it is below this quantile by so many times the way from that to the median.
const LOW: f64 = 0.2;
const FAR: f64 = 3.0;
/// A far score that comes within so many of another is of the same event.
const EVENT_GAP: usize = 2;

/// Scores the calibration rows during `fit`, and passes everything on to another observer.
pub(super) struct CalibrationScorer<'a> {
    rows: &'a CalibrationIndices,
    near: Neighbourhood,
    other: &'a mut dyn FitObserver,
    query: Query,
    /// For each of them, whether it is yet to be scored.
    is_due: Vec<bool>,
    pub scores: Vec<f64>,
}

impl<'a> CalibrationScorer<'a> {
    pub fn new(
        rows: &'a CalibrationIndices,
        data: TrainingSet,
        near: Neighbourhood,
        other: &'a mut dyn FitObserver,
    ) -> Self {
        let mut is_due = vec![true; rows.len];
        if near == Neighbourhood::FewOfClass {
            // The first row of a class is rightly strange.
            let firsts = data.first_of_each_class();
            firsts.filter_map(|row| rows.place(row)).for_each(|place| is_due[place] = false);
        }
        let scores = vec![f64::NAN; rows.len];
        Self { rows, near, other, query: Query::default(), is_due, scores }
    }
}

impl FitObserver for CalibrationScorer<'_> {
    fn wants(&self, row: usize) -> bool {
        self.rows.contains(row) || self.other.wants(row)
    }

    fn observe(&mut self, row: usize, x: &[f64], network: &dyn Network) {
        // It will have learned a row that comes again.
        if let Some(place) = self.rows.place(row)
            && std::mem::take(&mut self.is_due[place])
        {
            self.scores[place] = network.familiarity(x, self.near, &mut self.query);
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

    /// What about `rate` of ordinary rows fall below, once there is a score to go by.
    pub fn threshold(&self, rate: f64) -> Option<f64> {
        self.thresholds([rate]).map(|[threshold]| threshold)
    }

    pub fn thresholds<const N: usize>(&self, rates: [f64; N]) -> Option<[f64; N]> {
        let scores = self.ordinary_scores();
        let last = scores.len().checked_sub(1)?;
        Some(rates.map(|rate| {
            // One more row would fall between any two scores, or beyond either end, with equal chance.
            let place = rate * (scores.len() + 1) as f64 - 1.0;
            quantile(&scores, (place / last.max(1) as f64).clamp(0.0, 1.0))
        }))
    }

    /// The scores in rising order. Rows of one fault come together, and leave only their first.
    fn ordinary_scores(&self) -> Vec<f64> {
        let len = self.members.iter().map(|member| member.scores.len()).min().unwrap_or(0);
        let in_turn: Vec<f64> = (0..len).map(|row| self.combined(|it| it.scores[row])).collect();
        let mut scores = sorted(in_turn.iter().copied());
        if scores.is_empty() {
            return scores;
        }
        let (low, median) = (quantile(&scores, LOW), quantile(&scores, 0.5));
        let fence = low - FAR * (median - low);
        let far: Vec<usize> = (0..len).filter(|&row| in_turn[row] < fence).collect();
        for pair in far.windows(2).filter(|pair| pair[1] - pair[0] <= EVENT_GAP) {
            scores.remove(scores.partition_point(|&score| score < in_turn[pair[1]]));
        }
        scores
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
