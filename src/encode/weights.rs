//! How much each column counts, learned from which ones tell near rows of different classes apart.
//!
//! ```text
//! δ_kf = the L1 distance from x to peer k on the axes of column f      D_k = Σ_f w_f δ_kf
//! z_k  = exp(−20 (D_k − min D) / mean D)      Z = Σ z      S = Σ z over x's class      p = S / Z
//! g_f  = Σ_k (z_k / Z − [k is of x's class] z_k / S) δ_kf
//! w_f ← w_f exp(rate · g_f p / (p + 0.05)), normalised
//! ```

use fearless_simd::dispatch;
use std::ops::Range;

use crate::error::Result;
use crate::numeric::plain::{exp_of_negative, fold_in_lanes};
use crate::numeric::random::splitmix64;
use crate::numeric::{lesser, normalise, simd::level};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer, consistent};

/// How many rows a step compares its own with.
pub(crate) const PEERS: usize = 256;
const SHARPNESS: f64 = 20.0;
/// Rows whose class has less than about this share of their neighbours are taken for noise.
const DOUBT: f64 = 0.05;
const BATCH_RATE: f64 = 0.2;
/// The rates of the early and of the late weights on a stream.
const STREAM_RATES: [f64; 2] = [0.025, 0.1];
/// The share of equal weights that each step of a stream mixes in, so that none dies.
const MIXING: f64 = 1e-4;
const EARLY_STEPS: usize = 1000;
const MOST_LATE_STEPS: usize = 7000;
/// Steps times peers times axes: about two seconds.
const MOST_WORK: usize = 1 << 31;

/// Encoded rows, stored axis by axis.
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
        cells.zip(x).for_each(|(cell, &value)| *cell = value);
    }

    fn axes(&self, window: Range<usize>) -> impl Iterator<Item = &[f64]> {
        self.coordinates.chunks_exact(self.capacity).map(move |axis| &axis[window.clone()])
    }
}

/// One step's row, and the peers that it is compared with.
pub(crate) struct Step<'a> {
    pub x: &'a [f64],
    pub group: usize,
    pub peers: &'a ReferenceRows,
    /// The group of each peer.
    pub groups: &'a [usize],
    pub window: Range<usize>,
    /// The row's own place among the peers, if it has one.
    pub own: Option<usize>,
}

/// A weight for each column, at two stages of learning. Each sums to 1.
#[derive(Clone, PartialEq)]
pub(crate) struct ColumnWeights {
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

    /// Goes on from the present weights over shuffled rows. `columns` has the column of each
    /// axis. The steps take the lists of `groups` in turn.
    pub fn learn(
        &mut self,
        columns: &[usize],
        peers: &ReferenceRows,
        groups: &[Vec<usize>],
        seed: u64,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let (len, width) = (peers.capacity, PEERS.min(peers.capacity));
        // A few rows are soon used up.
        let early_steps = EARLY_STEPS.min(10 * len);
        let late_steps = (2 * len).clamp(early_steps, MOST_LATE_STEPS);
        let affordable = MOST_WORK / (width * columns.len());
        let early_steps = early_steps.min(affordable / 2);
        for number in 0..(early_steps + late_steps).min(affordable) {
            let own = (splitmix64(seed, 2 * number as u64) % len as u64) as usize;
            let start =
                (splitmix64(seed, 2 * number as u64 + 1) % (len - width + 1) as u64) as usize;
            let (x, groups): (Vec<f64>, _) = (
                peers.axes(own..own + 1).map(|axis| axis[0]).collect(),
                &groups[number % groups.len()],
            );
            let step = Step {
                x: &x,
                group: groups[own],
                peers,
                groups,
                window: start..start + width,
                own: Some(own),
            };
            let gradient = gradient(&self.late, columns, step);
            climb(&mut self.late, &gradient, BATCH_RATE);
            if number + 1 == early_steps {
                self.early.clone_from(&self.late);
            }
            monitor.advance(0)?;
        }
        Ok(())
    }

    /// Takes one step for a row of a stream.
    pub fn follow(&mut self, columns: &[usize], step: Step) {
        let gradient = gradient(&self.late, columns, step);
        for (weights, rate) in [&mut self.early, &mut self.late].into_iter().zip(STREAM_RATES) {
            climb(weights, &gradient, rate);
            let equal = 1.0 / weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
            for weight in weights.iter_mut().filter(|weight| **weight > 0.0) {
                *weight += MIXING * (equal - *weight);
            }
        }
    }

    /// Gives a column that has had no weight the mean of the others'.
    pub fn admit(&mut self, column: usize) {
        for weights in [&mut self.early, &mut self.late] {
            if weights[column] == 0.0 {
                weights[column] =
                    1.0 / weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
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
        let is_shared =
            self.early.iter().zip(&self.late).any(|(early, late)| early.min(*late) > 1e-100);
        consistent(is_shared, "late")
    }
}

fn climb(weights: &mut [f64], gradient: &[f64], rate: f64) {
    for (weight, slope) in weights.iter_mut().zip(gradient).filter(|(weight, _)| **weight > 0.0) {
        // The limits are for wild values, and keep a weight from reaching 0.
        *weight = (*weight * libm::exp(rate * slope.clamp(-5.0, 5.0))).max(1e-30);
    }
    normalise(weights);
}

/// g_f p / (p + 0.05), for each column.
fn gradient(weights: &[f64], columns: &[usize], step: Step) -> Vec<f64> {
    // The loops are plain, and are only compiled for each instruction set.
    dispatch!(level(), _simd => gradient_kernel(weights, columns, &step))
}

#[inline(always)]
fn gradient_kernel(weights: &[f64], columns: &[usize], step: &Step) -> Vec<f64> {
    let Step { x, group, peers, groups, window, own } = step;
    let mut gradient = vec![0.0; weights.len()];
    let mut pulls = vec![0.0; window.len()];
    for ((axis, &value), &column) in peers.axes(window.clone()).zip(*x).zip(columns) {
        for (distance, other) in pulls.iter_mut().zip(axis) {
            *distance += weights[column] * (value - other).abs();
        }
    }
    let own = own.filter(|own| window.contains(own)).map(|own| own - window.start);
    let mean = fold_in_lanes(&pulls, 0.0, |a, b| a + b)
        / (pulls.len() - usize::from(own.is_some())) as f64;
    if mean.is_nan() || mean <= 0.0 {
        return gradient;
    }
    own.into_iter().for_each(|own| pulls[own] = f64::INFINITY);
    let (nearest, steepness) = (fold_in_lanes(&pulls, f64::INFINITY, lesser), SHARPNESS / mean);
    pulls.iter_mut().for_each(|pull| *pull = exp_of_negative((nearest - *pull) * steepness));
    let groups = &groups[window.clone()];
    let alike: Vec<f64> = pulls
        .iter()
        .zip(groups)
        .map(|(&pull, other)| if other == group { pull } else { 0.0 })
        .collect();
    let all = fold_in_lanes(&pulls, 0.0, |a, b| a + b);
    let share = fold_in_lanes(&alike, 0.0, |a, b| a + b) / all;
    let scale = 1.0 / (all * (share + DOUBT));
    for (pull, other) in pulls.iter_mut().zip(groups) {
        *pull *= (share - f64::from(other == group)) * scale;
    }
    for ((axis, &value), &column) in peers.axes(window.clone()).zip(*x).zip(columns) {
        // Sixteen sums in a fixed order, so that every instruction set agrees.
        let mut sums = [0.0; 16];
        let ((others, last_others), (pulls, last_pulls)) =
            (axis.as_chunks::<16>(), pulls.as_chunks::<16>());
        for (others, pulls) in others.iter().zip(pulls) {
            for lane in 0..16 {
                sums[lane] += pulls[lane] * (value - others[lane]).abs();
            }
        }
        let last =
            last_others.iter().zip(last_pulls).map(|(other, pull)| pull * (value - other).abs());
        gradient[column] += sums.iter().sum::<f64>() + last.sum::<f64>();
    }
    gradient
}
