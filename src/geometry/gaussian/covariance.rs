//! The two forms of covariance, and the arithmetic that differs between them.

use crate::numeric::cholesky::{self, row_start};
use crate::numeric::log_product;
use crate::scaling::Widening;

/// Widening shrinks no variance below this, so that its inverse stays finite.
const LEAST_VARIANCE: f64 = 1e-100;

/// How a covariance Σ of `dim` features is held in a slice, its *factor*.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// The variances.
    Diagonal,
    /// The packed Cholesky factor, which keeps Σ positive definite by construction.
    Full,
}

impl Form {
    pub fn factor_len(self, dim: usize) -> usize {
        match self {
            Form::Diagonal => dim,
            Form::Full => row_start(dim),
        }
    }

    /// Where the factor keeps its diagonal.
    pub(super) fn diagonal(self, dim: usize) -> impl Iterator<Item = usize> {
        (0..dim).map(move |i| self.factor_len(i + 1) - 1)
    }

    pub(super) fn spherical(self, dim: usize, variance: f64) -> Vec<f64> {
        let entry = if self == Form::Full { variance.sqrt() } else { variance };
        let mut factor = vec![0.0; self.factor_len(dim)];
        self.diagonal(dim).for_each(|at| factor[at] = entry);
        factor
    }

    pub(super) fn log_determinant(self, factor: &[f64], dim: usize) -> f64 {
        let logarithm = log_product(self.diagonal(dim).map(|at| factor[at]));
        if self == Form::Full { 2.0 * logarithm } else { logarithm }
    }

    /// Eq. 6: Σ ← N/(N+1) Σ + r rᵀ/(N+1), where `residual` is r = x − μ after eq. 5.
    pub(super) fn update(self, factor: &mut [f64], count: f64, residual: &[f64]) {
        let kept = count / (count + 1.0);
        match self {
            Form::Diagonal => {
                for (variance, r) in factor.iter_mut().zip(residual) {
                    *variance = kept * *variance + r * r / (count + 1.0);
                }
            }
            Form::Full => {
                factor.iter_mut().for_each(|entry| *entry *= kept.sqrt());
                let v: Vec<f64> = residual.iter().map(|r| r / (count + 1.0).sqrt()).collect();
                cholesky::add_outer_product(factor, &v);
            }
        }
    }

    /// The factor of Σ + `ridge` I.
    pub(super) fn with_ridge(self, factor: &[f64], dim: usize, ridge: f64) -> Vec<f64> {
        match self {
            Form::Diagonal => factor.iter().map(|variance| variance + ridge).collect(),
            Form::Full if ridge == 0.0 => factor.to_vec(),
            Form::Full => cholesky::with_ridge(factor, dim, ridge),
        }
    }

    pub(super) fn widen(self, factor: &mut [f64], dim: usize, widening: &Widening) {
        for (i, at) in self.diagonal(dim).enumerate() {
            let stretch = widening.stretch(i);
            match self {
                Form::Diagonal => factor[i] = (factor[i] * stretch * stretch).max(LEAST_VARIANCE),
                Form::Full => {
                    factor[at - i..=at].iter_mut().for_each(|entry| *entry *= stretch);
                    factor[at] = factor[at].max(LEAST_VARIANCE.sqrt());
                }
            }
        }
    }

    /// Σ with feature i multiplied by `units[i]`: the variances, or the whole matrix by rows.
    pub(super) fn in_units(self, factor: &[f64], units: &[f64]) -> Vec<f64> {
        let features = 0..units.len();
        match self {
            Form::Diagonal => features.map(|i| factor[i] * units[i] * units[i]).collect(),
            Form::Full => {
                let entry = |i, j| cholesky::product_entry(factor, i, j) * (units[i] * units[j]);
                features.clone().flat_map(|i| features.clone().map(move |j| entry(i, j))).collect()
            }
        }
    }
}
