//! How much each column counts, learned from which ones tell near rows of different classes apart.
//!
//! ```text
//! δ_kf = the L1 distance from x to row k on the axes of column f       D_k = Σ_f w_f δ_kf
//! z_k  = exp(−20 (D_k − min D) / mean D)      Z = Σ z      S = Σ z over x's class      p = S / Z
//! g_f  = Σ_k (z_k / Z − [k is of x's class] z_k / S) δ_kf
//! w_f ← w_f exp(rate · g_f p / (p + 0.05)), normalised
//! ```
//!
//! The rates and the counts of steps were tuned on the benchmark tables and streams.

use fearless_simd::dispatch;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::data::columns::Columns;
use crate::error::{Result, require};
use crate::numeric::plain::{exp_of_negative, fold_in_lanes};
use crate::numeric::random::splitmix64;
use crate::numeric::{lesser, normalise, simd::level};
use crate::params::options::FeatureWeights;
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer, consistent};

/// How many rows a step compares its own with.
pub(crate) const REFERENCE_ROWS: usize = 256;
/// How fast a reference row's influence falls with its distance.
const SHARPNESS: f64 = 20.0;
/// Rows whose class has less than about this share of their neighbours are taken for noise.
const NOISE_SHARE: f64 = 0.05;
const BATCH_RATE: f64 = 0.2;
const EARLY_STREAM_RATE: f64 = 0.025;
const LATE_STREAM_RATE: f64 = 0.1;
/// The share of equal weights that each step of a stream mixes in, so that none reaches 0.
const MIXING: f64 = 1e-4;
const MOST_EARLY_STEPS: usize = 1000;
/// More steps than this for each row only fit its noise.
const EARLY_STEPS_PER_ROW: usize = 10;
const MOST_LATE_STEPS: usize = 7000;
const LATE_STEPS_PER_ROW: usize = 2;
/// One step in so many takes a row of a rare class, if there is one.
const STEPS_PER_RARE_STEP: usize = 8;
/// A class is rare if it has under this share of the rows of the average one.
const RARE_SHARE: f64 = 0.1;
/// The steps would only fit the noise of a class with fewer rows.
const LEAST_RARE_ROWS: usize = 5;
/// A row is outlying at this distance along an axis: about four times the others' range beyond it.
const OUTLYING_DISTANCE: f64 = 0.7;
/// Along an axis that the others barely vary on, any new value would be outlying.
const LEAST_EXTENT: f64 = 0.2;
/// At 1, the other columns still outvote an outlying one. At 3, the benchmark streams suffer.
const OUTLYING_WEIGHT: f64 = 2.0;
/// Steps times reference rows times axes: about two seconds.
const MOST_WORK: usize = 1 << 31;
/// A wild value cannot make a slope steeper.
const STEEPEST_SLOPE: f64 = 5.0;
/// A weight of 0 could never grow again.
const LEAST_WEIGHT: f64 = 1e-30;

/// Where the columns' weights come from.
#[derive(Clone, PartialEq)]
pub(super) enum Weighting {
    Equal,
    Given(ColumnWeights),
    Learned(ColumnWeights),
    /// Learned without targets, from a whole sample at once.
    Balanced(ColumnWeights),
}

impl Weighting {
    pub fn new(option: &FeatureWeights, features: &Columns, is_learned: bool) -> Result<Self> {
        let width = features.count();
        let mut weights = vec![1.0; width];
        match option {
            FeatureWeights::Each(each) => weights.clone_from(each),
            FeatureWeights::Named { items } => {
                for (name, weight) in items {
                    weights[features.find(name, "feature_weights")?] = *weight;
                }
            }
            _ if is_learned => return Ok(Self::Learned(ColumnWeights::of(weights))),
            _ => return Ok(Self::Equal),
        }
        require!(
            weights.len() == width && weights.iter().any(|&weight| weight > 0.0),
            "feature_weights must have a number for each of the {width} features, and not all 0"
        );
        Ok(Self::Given(ColumnWeights::of(weights)))
    }

    /// Appends weights for the parts of a feature. A given weight holds for each of them.
    pub fn add_parts_of(&mut self, feature: usize, count: usize) {
        match self {
            Self::Equal => {}
            Self::Given(weights) => {
                weights.insert(weights.late.len(), count, weights.late[feature])
            }
            Self::Learned(weights) => weights.insert(weights.late.len(), count, 0.0),
            Self::Balanced(weights) => weights.insert(weights.late.len(), count, weights.largest()),
        }
    }

    pub fn weights(&self) -> Option<&ColumnWeights> {
        match self {
            Self::Equal => None,
            Self::Given(weights) | Self::Learned(weights) | Self::Balanced(weights) => {
                Some(weights)
            }
        }
    }
}

/// The encoded rows that a step compares its own with, stored axis by axis.
#[derive(Clone, Default)]
pub(crate) struct ReferenceRows {
    capacity: usize,
    coordinates: Vec<f64>,
}

impl ReferenceRows {
    pub fn new(capacity: usize, dim: usize) -> Self {
        Self { capacity, coordinates: vec![0.0; capacity * dim] }
    }

    pub fn set(&mut self, slot: usize, x: &[f64]) {
        let cells = self.coordinates[slot..].iter_mut().step_by(self.capacity);
        for (cell, &value) in cells.zip(x) {
            *cell = value;
        }
    }

    fn get(&self, slot: usize) -> Vec<f64> {
        self.coordinates[slot..].iter().step_by(self.capacity).copied().collect()
    }

    fn axes(&self, window: Range<usize>) -> impl Iterator<Item = &[f64]> {
        self.coordinates.chunks_exact(self.capacity).map(move |axis| &axis[window.clone()])
    }
}

/// One step's row, and the rows that it is compared with.
pub(crate) struct WeightStep<'a> {
    pub x: &'a [f64],
    /// The row's class, or what stands for one.
    pub group: usize,
    pub reference: &'a ReferenceRows,
    /// The group of each reference row.
    pub groups: &'a [usize],
    /// Which of the reference rows count.
    pub window: Range<usize>,
    /// The row's own place among them, if it has one.
    pub own: Option<usize>,
}

/// A weight for each column, at two stages of learning. Each sums to 1.
#[derive(Clone, PartialEq)]
pub(super) struct ColumnWeights {
    /// These suit data whose columns all matter.
    pub early: Vec<f64>,
    /// These silence many useless columns.
    pub late: Vec<f64>,
}

impl ColumnWeights {
    pub fn of(mut weights: Vec<f64>) -> Self {
        normalise(&mut weights);
        Self { early: weights.clone(), late: weights }
    }

    pub fn largest(&self) -> f64 {
        self.late.iter().copied().fold(0.0, f64::max)
    }

    /// Takes `count` more columns of this `weight`, the first of them at this `place`.
    pub fn insert(&mut self, place: usize, count: usize, weight: f64) {
        self.early.splice(place..place, vec![weight; count]);
        self.late.splice(place..place, vec![weight; count]);
    }

    /// Goes on from the present weights over shuffled rows. `columns` has the column of each
    /// axis. The steps take the lists of `groups` in turn.
    pub fn learn(
        &mut self,
        columns: &[usize],
        reference: &ReferenceRows,
        groups: &[Vec<usize>],
        seed: u64,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let len = reference.capacity;
        let window = REFERENCE_ROWS.min(len);
        let early_steps = MOST_EARLY_STEPS.min(EARLY_STEPS_PER_ROW * len);
        let late_steps = (LATE_STEPS_PER_ROW * len).clamp(early_steps, MOST_LATE_STEPS);
        let affordable = MOST_WORK / (window * columns.len());
        let early_steps = early_steps.min(affordable / 2);
        let draw =
            |index: usize, end: usize| (splitmix64(seed, index as u64) % end as u64) as usize;
        let rare_classes = rare_classes(&groups[0]);
        for number in 0..(early_steps + late_steps).min(affordable) {
            let mut own = draw(2 * number, len);
            let mut start = draw(2 * number + 1, len - window + 1);
            if number % STEPS_PER_RARE_STEP == 0 && !rare_classes.is_empty() {
                let rows = &rare_classes[number / STEPS_PER_RARE_STEP % rare_classes.len()];
                own = rows[draw(2 * number, rows.len())];
                // Without another row of its class to be near to, the step would be 0.
                let other = rows[draw(2 * number + 1, rows.len())];
                start = other.saturating_sub(window / 2).min(len - window);
            }
            let groups = &groups[number % groups.len()];
            let step = WeightStep {
                x: &reference.get(own),
                group: groups[own],
                reference,
                groups,
                window: start..start + window,
                own: Some(own),
            };
            let gradient = gradient(&self.late, columns, step);
            ascend(&mut self.late, &gradient, BATCH_RATE);
            if number + 1 == early_steps {
                self.early.clone_from(&self.late);
            }
            monitor.advance(0)?;
        }
        Ok(())
    }

    /// Takes one step for a row of a stream.
    pub fn step(&mut self, columns: &[usize], step: WeightStep) {
        if !step.groups[step.window.clone()].contains(&step.group) {
            self.raise_outlying(columns, &step);
        }
        let gradient = gradient(&self.late, columns, step);
        let stages = [(&mut self.early, EARLY_STREAM_RATE), (&mut self.late, LATE_STREAM_RATE)];
        for (weights, rate) in stages {
            ascend(weights, &gradient, rate);
            let equal = equal_share(weights);
            for weight in weights.iter_mut().filter(|weight| **weight > 0.0) {
                *weight += MIXING * (equal - *weight);
            }
        }
    }

    /// A row that is alone in its class has no gradient. Yet if it lies far beyond all the others in
    /// a column, that column tells its class, and outweighs the others.
    fn raise_outlying(&mut self, columns: &[usize], step: &WeightStep) {
        for ((axis, &value), &column) in
            step.reference.axes(step.window.clone()).zip(step.x).zip(columns)
        {
            let least = axis.iter().copied().fold(f64::MAX, f64::min);
            let most = axis.iter().copied().fold(f64::MIN, f64::max);
            let distance = (least - value).max(value - most);
            if distance <= OUTLYING_DISTANCE || most - least < LEAST_EXTENT {
                continue;
            }
            for weights in [&mut self.early, &mut self.late] {
                let own = std::mem::take(&mut weights[column]);
                let largest_other = weights.iter().copied().fold(0.0, f64::max);
                weights[column] = own.max(OUTLYING_WEIGHT * largest_other);
            }
        }
    }

    /// Holds each column that has a limit to that share of the weightiest without one.
    pub fn limit(&mut self, limits: &[Option<f64>]) {
        for weights in [&mut self.early, &mut self.late] {
            let free = weights.iter().zip(limits).filter(|(_, limit)| limit.is_none());
            let largest = free.map(|(&weight, _)| weight).fold(0.0, f64::max);
            if largest == 0.0 {
                return;
            }
            for (weight, limit) in weights.iter_mut().zip(limits) {
                *weight = weight.min(largest * limit.unwrap_or(1.0));
            }
            normalise(weights);
        }
    }

    /// Gives a column that has had no weight the mean of the others'.
    pub fn activate(&mut self, column: usize) {
        for weights in [&mut self.early, &mut self.late] {
            if weights[column] == 0.0 {
                weights[column] = equal_share(weights);
                normalise(weights);
            }
        }
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.vector("early", &self.early);
        out.vector("late", &self.late);
    }

    pub fn read(&mut self, saved: &mut Reader) -> Result<()> {
        self.early = saved.floats("early", &[self.early.len()], 0.0..=1.0)?;
        self.late = saved.floats("late", &[self.late.len()], 0.0..=1.0)?;
        let mut pairs = self.early.iter().zip(&self.late);
        let has_weight_in_both = pairs.any(|(early, late)| early.min(*late) > 1e-100);
        consistent(has_weight_in_both, "late")
    }
}

/// The rows of each rare class.
fn rare_classes(groups: &[usize]) -> Vec<Vec<usize>> {
    let mut rows_by_group = BTreeMap::<usize, Vec<usize>>::new();
    for (row, &group) in groups.iter().enumerate() {
        rows_by_group.entry(group).or_default().push(row);
    }
    let most_rows = (RARE_SHARE * groups.len() as f64) as usize / rows_by_group.len();
    let is_rare = |rows: &Vec<usize>| (LEAST_RARE_ROWS..=most_rows).contains(&rows.len());
    rows_by_group.into_values().filter(is_rare).collect()
}

/// What each column that has a weight would have, if they were all equal.
fn equal_share(weights: &[f64]) -> f64 {
    1.0 / weights.iter().filter(|&&weight| weight > 0.0).count() as f64
}

fn ascend(weights: &mut [f64], gradient: &[f64], rate: f64) {
    for (weight, slope) in weights.iter_mut().zip(gradient) {
        if *weight > 0.0 {
            let slope = slope.clamp(-STEEPEST_SLOPE, STEEPEST_SLOPE);
            *weight = (*weight * libm::exp(rate * slope)).max(LEAST_WEIGHT);
        }
    }
    normalise(weights);
}

/// g_f p / (p + 0.05), for each column.
fn gradient(weights: &[f64], columns: &[usize], step: WeightStep) -> Vec<f64> {
    // The loops are plain, and are only compiled for each instruction set.
    dispatch!(level(), _simd => gradient_kernel(weights, columns, &step))
}

#[inline(always)]
fn gradient_kernel(weights: &[f64], columns: &[usize], step: &WeightStep) -> Vec<f64> {
    let axes = || step.reference.axes(step.window.clone()).zip(step.x).zip(columns);
    let mut distances = vec![0.0; step.window.len()];
    for ((axis, &value), &column) in axes() {
        for (distance, other) in distances.iter_mut().zip(axis) {
            *distance += weights[column] * (value - other).abs();
        }
    }
    let mut gradient = vec![0.0; weights.len()];
    if let Some(factors) = factors_of(distances, step) {
        for ((axis, &value), &column) in axes() {
            gradient[column] += weighted_distance(value, axis, &factors);
        }
    }
    gradient
}

/// From each D_k to what δ_kf is multiplied by in the gradient, unless all the rows are equal.
#[inline(always)]
fn factors_of(mut distances: Vec<f64>, step: &WeightStep) -> Option<Vec<f64>> {
    let sum = |values: &[f64]| fold_in_lanes(values, 0.0, |a, b| a + b);
    let own = step.own.filter(|own| step.window.contains(own));
    let n_others = distances.len() - usize::from(own.is_some());
    let mean = sum(&distances) / n_others as f64;
    if mean.is_nan() || mean <= 0.0 {
        return None;
    }
    if let Some(own) = own {
        distances[own - step.window.start] = f64::INFINITY;
    }
    let nearest = fold_in_lanes(&distances, f64::INFINITY, lesser);
    let steepness = SHARPNESS / mean;
    let mut factors = distances;
    for factor in &mut factors {
        *factor = exp_of_negative((nearest - *factor) * steepness);
    }

    let groups = &step.groups[step.window.clone()];
    let if_alike = |(&z, &group): (&f64, &usize)| if group == step.group { z } else { 0.0 };
    let alike: Vec<f64> = factors.iter().zip(groups).map(if_alike).collect();
    let total = sum(&factors);
    let share = sum(&alike) / total;
    let scale = 1.0 / (total * (share + NOISE_SHARE));
    for (factor, &group) in factors.iter_mut().zip(groups) {
        *factor *= (share - f64::from(group == step.group)) * scale;
    }
    Some(factors)
}

/// Σ_k factor_k |value − other_k|, as sixteen sums in a fixed order, so that every instruction set
/// agrees.
#[inline(always)]
fn weighted_distance(value: f64, others: &[f64], factors: &[f64]) -> f64 {
    let (others, last_others) = others.as_chunks::<16>();
    let (factors, last_factors) = factors.as_chunks::<16>();
    let mut sums = [0.0; 16];
    for (others, factors) in others.iter().zip(factors) {
        for lane in 0..16 {
            sums[lane] += factors[lane] * (value - others[lane]).abs();
        }
    }
    let last = last_others.iter().zip(last_factors);
    let rest: f64 = last.map(|(other, factor)| factor * (value - other).abs()).sum();
    sums.iter().sum::<f64>() + rest
}
