//! Sums a large diagonal mixture in few dimensions, bounding whole groups of small terms.

use smallvec::SmallVec;

use super::covariance::Form;
use crate::numeric::{greater, put_row, tree::Tree};

/// Groups are split by peak as well as by place: on noisy data most categories have won one
/// row, and together weigh less than a few others. A power of two keeps the peak exact.
const PEAK_WEIGHT: f64 = 0.25;

/// Each Gaussian under the key (μ, −μ, a multiple of −peak, precisions). A group's minima give
/// its bounding box, its highest peak and its widest spread, which bound each of its terms.
#[derive(Clone)]
pub(crate) struct Groups {
    dim: usize,
    tree: Tree,
    keys: Vec<f64>,
}

impl Groups {
    /// Whether groups beat scoring every category.
    pub fn pay_for(form: Form, dim: usize, len: usize) -> bool {
        form == Form::Diagonal && dim <= 2 && len >= 512
    }

    pub fn new(dim: usize) -> Self {
        Self { dim, tree: Tree::new(3 * dim + 1, 2 * dim + 1), keys: Vec::new() }
    }

    pub fn put(&mut self, category: usize, peak: f64, mean: &[f64], variances: &[f64]) {
        let corners = mean.iter().copied().chain(mean.iter().map(|value| -value));
        let key: SmallVec<[f64; 8]> =
            corners.chain([-PEAK_WEIGHT * peak]).chain(variances.iter().map(|v| 1.0 / v)).collect();
        if let Some(old) = self.keys.chunks_exact(key.len()).nth(category) {
            self.tree.remove(category, old);
        }
        self.tree.insert(category, &key);
        put_row(&mut self.keys, category, &key);
    }

    /// Forgets the category `last`, if it is known.
    pub fn drop_last(&mut self, last: usize) {
        let start = last * (3 * self.dim + 1);
        if start < self.keys.len() {
            self.tree.remove(last, &self.keys[start..]);
            self.keys.truncate(start);
        }
    }

    /// The highest choice under these minima; for one category, its choice.
    #[inline(always)]
    fn highest(&self, minima: &[f64], x: &[f64]) -> f64 {
        let dim = self.dim;
        let squares = (0..dim).map(|i| {
            let gap = greater(greater(minima[i] - x[i], x[i] + minima[dim + i]), 0.0);
            gap * gap * minima[2 * dim + 1 + i]
        });
        -minima[2 * dim] / PEAK_WEIGHT - 0.5 * squares.sum::<f64>()
    }

    /// The largest choice of any category.
    pub fn largest(&self, x: &[f64]) -> f64 {
        let (width, mut largest) = (3 * self.dim + 1, f64::MIN);
        self.tree.search(
            f64::INFINITY,
            |minima| -self.highest(minima, x),
            |category| {
                largest = self.highest(&self.keys[category * width..][..width], x);
                -largest
            },
        );
        largest
    }

    /// Gives `add` the terms, relative to the `largest` choice, of every group that could sum to
    /// `tolerance`. Returns a bound on the sum of all the others. All are within 0.02%.
    pub fn sum(
        &self,
        x: &[f64],
        largest: f64,
        tolerance: f64,
        mut add: impl FnMut(usize, f64),
    ) -> f64 {
        let (term, mut rest) = (|minima: &[f64]| rough_exp(self.highest(minima, x) - largest), 0.0);
        let mut is_worth_opening = |minima: &[f64], len: usize| {
            let most = len as f64 * term(minima);
            rest += if most < tolerance { most } else { 0.0 };
            most >= tolerance
        };
        self.tree.descend(&mut is_worth_opening, &mut |category, key| add(category, term(key)));
        rest
    }
}

/// e^x within 0.02%, or else a number below 1e-300: a cubic for 2^fraction, times 2^whole.
#[inline(always)]
fn rough_exp(x: f64) -> f64 {
    let biased = (x * std::f64::consts::LOG2_E + 1023.0).clamp(1.0, 2000.0);
    let whole = biased as i32;
    let fraction = biased - f64::from(whole);
    f64::from_bits((whole as u64) << 52)
        * (1.0 + fraction * (0.695_43 + fraction * (0.226_94 + fraction * 0.077_38)))
}

#[test]
fn rough_exp_keeps_its_promise() {
    for step in -60_000..100 {
        let x = f64::from(step) * 0.0113;
        assert!((rough_exp(x) / x.exp() - 1.0).abs() < 2e-4, "{x}");
    }
    assert!(rough_exp(-1e9) < 1e-300);
}
