//! Pooling that gives each kind of voter the say that it has earned.
//!
//! ```text
//! F_k = the mean over the voters of kind k of log(p + 0.05)        P = softmax(Σ_k a_k F_k + b)
//! ```
//!
//! a ≥ 0 and b minimise the log loss of answers that the voters gave before they learned the
//! rows, plus |b|² and a pull of a towards its start.

use fearless_simd::dispatch;

use crate::error::Result;
use crate::numeric::{dot, drop_marked, inverse::solve, plain::log_from_one, simd::level, softmax};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

/// Added to a voter's probability, so that no voter can rule a class out.
const DOUBT: f64 = 0.05;
/// The share of the probability that is spread evenly, for rows unlike the training rows.
const FLOOR: f64 = 0.002;
/// The weight of |a − start|² beside the summed log loss. It tells only with few rows.
const PULL: f64 = 2.0;
const MOST_NEWTON_STEPS: usize = 40;

/// A voter's part in F for one class, less what a probability of 0 gives, which softmax ignores.
#[inline(always)]
pub(super) fn support(probability: f64) -> f64 {
    log_from_one(1.0 + probability * (1.0 / DOUBT))
}

/// Adds `weight` times the support of each probability.
pub(super) fn add_supports(totals: &mut [f64], weight: f64, votes: &[f64]) {
    dispatch!(level(), _simd => for (total, &probability) in totals.iter_mut().zip(votes) {
        *total += weight * support(probability);
    });
}

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct PoolingRates {
    /// What the strengths add up to before anything is learned.
    pub start: f64,
    /// The size of a step on a stream.
    pub rate: f64,
}

impl PoolingRates {
    pub fn is_valid(&self) -> bool {
        (0.0..=100.0).contains(&self.start) && (0.0..=1.0).contains(&self.rate)
    }
}

#[derive(Clone)]
pub(super) struct Pool {
    pace: PoolingRates,
    /// a, for each kind.
    pub strengths: Vec<f64>,
    /// b, for the first classes. The others have 0.
    offsets: Vec<f64>,
}

/// F, kind by kind and then class by class, and the right class.
pub(super) type Case<'a> = (&'a [f64], usize);

impl Pool {
    pub fn new(n_kinds: usize, pace: PoolingRates) -> Self {
        Self { pace, strengths: vec![pace.start / n_kinds as f64; n_kinds], offsets: Vec::new() }
    }

    pub fn n_kinds(&self) -> usize {
        self.strengths.len()
    }

    pub fn probabilities(&self, supports: &[f64], out: &mut [f64]) {
        self.softmax(supports, out);
        let even = FLOOR / out.len() as f64;
        out.iter_mut().for_each(|probability| *probability = (1.0 - FLOOR) * *probability + even);
    }

    fn softmax(&self, supports: &[f64], out: &mut [f64]) {
        self.scores(supports, out);
        softmax(out);
    }

    pub fn scores(&self, supports: &[f64], out: &mut [f64]) {
        out.fill(0.0);
        out.iter_mut().zip(&self.offsets).for_each(|(score, offset)| *score = *offset);
        for (strength, supports) in self.strengths.iter().zip(supports.chunks_exact(out.len())) {
            out.iter_mut().zip(supports).for_each(|(score, support)| *score += strength * support);
        }
    }

    /// One gradient step on a. With b too, the latest class would win everywhere.
    pub fn step(&mut self, (supports, class): Case, class_rows: &[u64]) {
        let mut answer = vec![0.0; class_rows.len()];
        self.scores(supports, &mut answer);
        // A class that a batch has only announced must not count, or batches would matter.
        let unseen = answer.iter_mut().zip(class_rows).filter(|entry| *entry.1 == 0);
        unseen.for_each(|(score, _)| *score = f64::NEG_INFINITY);
        softmax(&mut answer);
        for (strength, supports) in
            self.strengths.iter_mut().zip(supports.chunks_exact(answer.len()))
        {
            *strength =
                (*strength + self.pace.rate * (supports[class] - dot(&answer, supports))).max(0.0);
        }
    }

    /// Newton's method, on a and on b in turn, with steps halved until they gain.
    pub fn fit(&mut self, cases: &[Case], n_classes: usize, monitor: &mut Monitor) -> Result<()> {
        self.offsets = vec![0.0; n_classes];
        let mut loss = self.loss(cases);
        for _ in 0..MOST_NEWTON_STEPS {
            let before = loss;
            for step in [Self::strength_step, Self::offset_step] {
                let step = step(self, cases);
                let tries =
                    (0..20).map(|halvings| self.moved(&step, 1.0 / f64::from(1 << halvings)));
                if let Some(better) =
                    tries.map(|pool| (pool.loss(cases), pool)).find(|tried| tried.0 <= loss)
                {
                    (loss, *self) = better;
                }
                monitor.advance(0)?;
            }
            if before - loss < 1e-6 * (1.0 + loss) {
                break;
            }
        }
        Ok(())
    }

    fn loss(&self, cases: &[Case]) -> f64 {
        let (mut answer, start) =
            (vec![0.0; self.offsets.len()], self.pace.start / self.n_kinds() as f64);
        let mut loss = dot(&self.offsets, &self.offsets);
        loss += self.strengths.iter().map(|a| PULL * (a - start) * (a - start)).sum::<f64>();
        for &(supports, class) in cases {
            self.softmax(supports, &mut answer);
            loss -= libm::log(answer[class].max(f64::MIN_POSITIVE));
        }
        loss
    }

    fn moved(&self, step: &Self, share: f64) -> Self {
        let moved = |values: &[f64], steps: &[f64], least: f64| {
            values
                .iter()
                .zip(steps)
                .map(|(value, step)| (value - share * step).max(least))
                .collect()
        };
        Self {
            pace: self.pace,
            strengths: moved(&self.strengths, &step.strengths, 0.0),
            offsets: moved(&self.offsets, &step.offsets, f64::MIN),
        }
    }

    /// The kinds agree closely, so this needs their whole Hessian.
    fn strength_step(&self, cases: &[Case]) -> Self {
        let (n, mut answer) = (self.n_kinds(), vec![0.0; self.offsets.len()]);
        // The rows of (Hessian | gradient).
        let (mut system, mut means) = (vec![0.0; n * (n + 1)], vec![0.0; n]);
        for &(supports, class) in cases {
            self.softmax(supports, &mut answer);
            let kinds = supports.chunks_exact(answer.len());
            means.iter_mut().zip(kinds.clone()).for_each(|(mean, kind)| *mean = dot(&answer, kind));
            for ((row, one), mean) in system.chunks_exact_mut(n + 1).zip(kinds.clone()).zip(&means)
            {
                for ((entry, other), other_mean) in row.iter_mut().zip(kinds.clone()).zip(&means) {
                    let products = answer.iter().zip(one).zip(other).map(|((p, a), b)| p * a * b);
                    *entry += products.sum::<f64>() - mean * other_mean;
                }
                row[n] += mean - one[class];
            }
        }
        for (kind, row) in system.chunks_exact_mut(n + 1).enumerate() {
            row[n] += 2.0 * PULL * (self.strengths[kind] - self.pace.start / n as f64);
            // A strength that would go below 0 stays there.
            if self.strengths[kind] == 0.0 && row[n] > 0.0 {
                row.fill(0.0);
            }
            row[kind] += 2.0 * PULL;
        }
        let is_solved = solve(&mut system, n);
        let strengths = system.chunks_exact(n + 1).map(|row| if is_solved { row[n] } else { 0.0 });
        Self { strengths: strengths.collect(), offsets: vec![0.0; answer.len()], ..*self }
    }

    /// There may be very many classes, so this takes only the Hessian's diagonal.
    fn offset_step(&self, cases: &[Case]) -> Self {
        let mut slopes: Vec<f64> = self.offsets.iter().map(|offset| 2.0 * offset).collect();
        let (mut curvatures, mut answer) = (vec![2.0; slopes.len()], vec![0.0; slopes.len()]);
        for &(supports, class) in cases {
            self.softmax(supports, &mut answer);
            for ((slope, curvature), p) in slopes.iter_mut().zip(&mut curvatures).zip(&answer) {
                (*slope, *curvature) = (*slope + p, *curvature + 2.0 * p * (1.0 - p));
            }
            slopes[class] -= 1.0;
        }
        let offsets = slopes.iter().zip(curvatures).map(|(slope, curvature)| slope / curvature);
        Self { strengths: vec![0.0; self.n_kinds()], offsets: offsets.collect(), ..*self }
    }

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
        out.vector("strengths", &self.strengths);
        out.vector("offsets", &self.offsets);
    }

    pub fn read(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()> {
        self.strengths = saved.floats("strengths", &[self.n_kinds()], 0.0..=1e9)?;
        self.offsets =
            saved.floats("offsets", &[saved.rows("offsets")?.min(n_classes)], -1e9..=1e9)?;
        Ok(())
    }
}
