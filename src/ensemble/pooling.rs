//! Pooling that gives each kind of voter the weight that it has earned.
//!
//! ```text
//! F_k = the mean over the voters of kind k of log(p + 0.05)        P = softmax(Σ_k a_k F_k + b)
//! ```
//!
//! a ≥ 0 and b minimise the log loss of votes that the voters gave before they learned the rows,
//! plus |b|² and a penalty on a's distance from its start. The constants were chosen on inner
//! splits of the benchmark tables.

use fearless_simd::dispatch;

use crate::error::Result;
use crate::numeric::{dot, drop_marked, inverse::solve, plain::log_from_one, simd::level, softmax};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

/// Added to a voter's probability, so that no voter can rule a class out.
const SMOOTHING: f64 = 0.05;
/// The share of the probability that is spread evenly, for rows unlike the training rows.
const FLOOR: f64 = 0.002;
/// The weight of |a − start|² beside the summed log loss. It matters only with few rows.
pub(super) const PENALTY: f64 = 2.0;
const MOST_NEWTON_STEPS: usize = 40;
const MOST_HALVINGS: u32 = 20;
/// Newton's method ends at a step that gains less than this share of the loss.
const TOLERANCE: f64 = 1e-6;

/// A voter's part in F for one class, less what a probability of 0 gives, which softmax ignores.
#[inline(always)]
pub(super) fn log_vote(probability: f64) -> f64 {
    log_from_one(1.0 + probability * (1.0 / SMOOTHING))
}

/// Adds `weight` times the [`log_vote`] of each probability.
pub(super) fn add_log_votes(totals: &mut [f64], weight: f64, votes: &[f64]) {
    dispatch!(level(), _simd => for (total, &probability) in totals.iter_mut().zip(votes) {
        *total += weight * log_vote(probability);
    });
}

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct PoolingParams {
    /// What the kinds' weights add up to before anything is learned.
    pub start: f64,
    /// The size of a step on a stream.
    pub rate: f64,
    /// Whether a voter counts for less the farther its nearest category is, beside the others'.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub goes_by_nearness: bool,
}

impl PoolingParams {
    pub fn is_valid(&self) -> bool {
        (0.0..=100.0).contains(&self.start) && (0.0..=1.0).contains(&self.rate)
    }
}

/// The votes on one training row, and its class.
pub(super) struct PoolingExample {
    /// F, kind by kind and then class by class.
    pub log_votes: Vec<f64>,
    pub class: usize,
    pub weight: f64,
}

/// What one step of Newton's method takes from a and from b.
struct NewtonStep {
    kind_weights: Vec<f64>,
    offsets: Vec<f64>,
}

#[derive(Clone)]
pub(super) struct LearnedPooling {
    rates: PoolingParams,
    /// a.
    pub kind_weights: Vec<f64>,
    /// b, for the first classes. The others have 0.
    offsets: Vec<f64>,
}

impl LearnedPooling {
    pub fn new(n_kinds: usize, rates: PoolingParams) -> Self {
        let kind_weights = vec![rates.start / n_kinds as f64; n_kinds];
        Self { rates, kind_weights, offsets: Vec::new() }
    }

    fn n_kinds(&self) -> usize {
        self.kind_weights.len()
    }

    fn starting_weight(&self) -> f64 {
        self.rates.start / self.n_kinds() as f64
    }

    pub fn probabilities(&self, log_votes: &[f64], out: &mut [f64]) {
        self.softmax(log_votes, out);
        let even = FLOOR / out.len() as f64;
        for probability in out {
            *probability = (1.0 - FLOOR) * *probability + even;
        }
    }

    fn softmax(&self, log_votes: &[f64], out: &mut [f64]) {
        self.scores(log_votes, out);
        softmax(out);
    }

    /// Σ_k a_k F_k + b.
    pub fn scores(&self, log_votes: &[f64], out: &mut [f64]) {
        out.fill(0.0);
        for (score, offset) in out.iter_mut().zip(&self.offsets) {
            *score = *offset;
        }
        for (weight, of_kind) in self.kind_weights.iter().zip(log_votes.chunks_exact(out.len())) {
            for (score, log_vote) in out.iter_mut().zip(of_kind) {
                *score += weight * log_vote;
            }
        }
    }

    /// One gradient step on a. With b too, the latest class would win everywhere.
    pub fn step(&mut self, log_votes: &[f64], class: usize, class_rows: &[u64]) {
        let mut answer = vec![0.0; class_rows.len()];
        self.scores(log_votes, &mut answer);
        for (score, &rows) in answer.iter_mut().zip(class_rows) {
            // A class that a batch has only announced must not count, or batches would matter.
            if rows == 0 {
                *score = f64::NEG_INFINITY;
            }
        }
        softmax(&mut answer);
        let kinds = log_votes.chunks_exact(answer.len());
        for (weight, of_kind) in self.kind_weights.iter_mut().zip(kinds) {
            let slope = of_kind[class] - dot(&answer, of_kind);
            *weight = (*weight + self.rates.rate * slope).max(0.0);
        }
    }

    /// Newton's method, on a and on b in turn.
    pub fn fit(
        &mut self,
        examples: &[PoolingExample],
        n_classes: usize,
        penalty: f64,
        monitor: &mut Monitor,
    ) -> Result<()> {
        self.offsets = vec![0.0; n_classes];
        let mut loss = self.loss(examples, penalty);
        for _ in 0..MOST_NEWTON_STEPS {
            let before = loss;
            loss = self.take_step(&self.weight_step(examples, penalty), examples, penalty, loss);
            monitor.advance(0)?;
            loss = self.take_step(&self.offset_step(examples), examples, penalty, loss);
            monitor.advance(0)?;
            if before - loss < TOLERANCE * (1.0 + loss) {
                break;
            }
        }
        Ok(())
    }

    /// Halves a step until it does not raise the `loss`, and takes it. Returns the new loss.
    fn take_step(
        &mut self,
        step: &NewtonStep,
        examples: &[PoolingExample],
        penalty: f64,
        loss: f64,
    ) -> f64 {
        for halvings in 0..MOST_HALVINGS {
            let share = 1.0 / f64::from(1 << halvings);
            let mut moved = self.clone();
            for (weight, step) in moved.kind_weights.iter_mut().zip(&step.kind_weights) {
                *weight = (*weight - share * step).max(0.0);
            }
            for (offset, step) in moved.offsets.iter_mut().zip(&step.offsets) {
                *offset = (*offset - share * step).max(f64::MIN);
            }
            let new_loss = moved.loss(examples, penalty);
            if new_loss <= loss {
                *self = moved;
                return new_loss;
            }
        }
        loss
    }

    fn loss(&self, examples: &[PoolingExample], penalty: f64) -> f64 {
        let start = self.starting_weight();
        let penalties = self.kind_weights.iter().map(|a| penalty * (a - start) * (a - start));
        let mut loss = dot(&self.offsets, &self.offsets) + penalties.sum::<f64>();
        let mut answer = vec![0.0; self.offsets.len()];
        for example in examples {
            self.softmax(&example.log_votes, &mut answer);
            loss -= example.weight * libm::log(answer[example.class].max(f64::MIN_POSITIVE));
        }
        loss
    }

    /// The kinds agree closely, so this needs their whole Hessian.
    fn weight_step(&self, examples: &[PoolingExample], penalty: f64) -> NewtonStep {
        let n = self.n_kinds();
        // The rows of (Hessian | gradient).
        let mut system = vec![0.0; n * (n + 1)];
        let mut answer = vec![0.0; self.offsets.len()];
        let mut means = vec![0.0; n];
        for example in examples {
            self.softmax(&example.log_votes, &mut answer);
            let of_kind = |kind: usize| &example.log_votes[kind * answer.len()..][..answer.len()];
            for (kind, mean) in means.iter_mut().enumerate() {
                *mean = dot(&answer, of_kind(kind));
            }
            for (i, row) in system.chunks_exact_mut(n + 1).enumerate() {
                for j in 0..n {
                    let terms = answer.iter().zip(of_kind(i)).zip(of_kind(j));
                    let mean_product: f64 = terms.map(|((p, a), b)| p * a * b).sum();
                    row[j] += example.weight * (mean_product - means[i] * means[j]);
                }
                row[n] += example.weight * (means[i] - of_kind(i)[example.class]);
            }
        }
        for (kind, row) in system.chunks_exact_mut(n + 1).enumerate() {
            row[n] += 2.0 * penalty * (self.kind_weights[kind] - self.starting_weight());
            // A weight that would go below 0 stays there.
            if self.kind_weights[kind] == 0.0 && row[n] > 0.0 {
                row.fill(0.0);
            }
            row[kind] += 2.0 * penalty;
        }
        let mut kind_weights = Vec::new();
        if solve(&mut system, n) {
            kind_weights.extend(system.chunks_exact(n + 1).map(|row| row[n]));
        }
        NewtonStep { kind_weights, offsets: Vec::new() }
    }

    /// There may be very many classes, so this takes only the Hessian's diagonal.
    fn offset_step(&self, examples: &[PoolingExample]) -> NewtonStep {
        let mut slopes: Vec<f64> = self.offsets.iter().map(|offset| 2.0 * offset).collect();
        let mut curvatures = vec![2.0; slopes.len()];
        let mut answer = vec![0.0; slopes.len()];
        for example in examples {
            self.softmax(&example.log_votes, &mut answer);
            for ((slope, curvature), p) in slopes.iter_mut().zip(&mut curvatures).zip(&answer) {
                *slope += example.weight * p;
                *curvature += example.weight * 2.0 * p * (1.0 - p);
            }
            slopes[example.class] -= example.weight;
        }
        let offsets = slopes.iter().zip(curvatures).map(|(slope, curvature)| slope / curvature);
        NewtonStep { kind_weights: Vec::new(), offsets: offsets.collect() }
    }

    /// Keeps this `share` of a and b, and gives the rest of a weight of 1 to the first kind.
    #[cfg(feature = "python")]
    pub fn favour_first(&mut self, share: f64) {
        self.kind_weights.iter_mut().chain(&mut self.offsets).for_each(|it| *it *= share);
        self.kind_weights[0] += 1.0 - share;
    }

    /// The `new_classes` rise, so each offset goes to the end.
    pub fn relabel(&mut self, new_classes: &[usize]) {
        for (offset, &class) in std::mem::take(&mut self.offsets).into_iter().zip(new_classes) {
            self.offsets.resize(class, 0.0);
            self.offsets.push(offset);
        }
    }

    /// Drops the offsets of some classes, so that those of the others close up.
    pub fn forget(&mut self, is_forgotten: &[bool]) {
        drop_marked(&mut self.offsets, is_forgotten);
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.vector("strengths", &self.kind_weights);
        out.vector("offsets", &self.offsets);
    }

    pub fn read(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()> {
        self.kind_weights = saved.floats("strengths", &[self.n_kinds()], 0.0..=1e9)?;
        let n_offsets = saved.rows("offsets")?.min(n_classes);
        self.offsets = saved.floats("offsets", &[n_offsets], -1e9..=1e9)?;
        Ok(())
    }
}
