//! Sums a large diagonal mixture in few dimensions, bounding whole groups of small terms.

use super::covariance::Form;
use crate::geometry::tile_index::Key;
use crate::numeric::put_row;
use crate::numeric::tree::{Tree, gaps};

/// Groups are split by peak as well as by place: on noisy data most categories have won one
/// row, and together weigh less than a few others. A power of two keeps the peak exact.
const PEAK_WEIGHT: f64 = 0.25;

/// (μ, −μ, a multiple of −peak, precisions). A group's minima give its bounding box, its highest
/// peak and its widest spread, which bound each of its terms.
pub(super) fn outline(peak: f64, mean: &[f64], precisions: impl Iterator<Item = f64>) -> Key {
    let corners = mean.iter().copied().chain(mean.iter().map(|value| -value));
    corners.chain([-PEAK_WEIGHT * peak]).chain(precisions).collect()
}

/// A group's highest peak and least q, for a row at these squared distances from its box.
#[inline(always)]
pub(super) fn peak_and_least_q(
    minima: &[f64],
    dim: usize,
    squares: impl Iterator<Item = f64>,
) -> (f64, f64) {
    let terms = squares.zip(&minima[2 * dim + 1..]).map(|(square, precision)| square * precision);
    (-minima[2 * dim] / PEAK_WEIGHT, terms.sum())
}

/// Each smoothed Gaussian under its outline.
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
        Self { dim, tree: Tree::new(3 * dim + 1, 0..2 * dim + 1), keys: Vec::new() }
    }

    pub fn put(
        &mut self,
        category: usize,
        peak: f64,
        mean: &[f64],
        variances: impl Iterator<Item = f64>,
    ) {
        let key = outline(peak, mean, variances.map(|variance| 1.0 / variance));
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
        let (peak, q) = peak_and_least_q(minima, self.dim, gaps(minima, x).map(|gap| gap * gap));
        peak - 0.5 * q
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
