//! The two forms of covariance, and the arithmetic that differs between them.

use serde::{Deserialize, Serialize};

use crate::geometry::space::AxisMap;
use crate::numeric::cholesky::{self, row_start};
use crate::numeric::log_product;

/// Widening shrinks no variance below this, so that its inverse stays finite.
const LEAST_VARIANCE: f64 = 1e-100;

/// The form of a Gaussian's covariance Σ.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    /// Only the variances.
    #[serde(rename = "diag")]
    Diagonal,
    /// The whole matrix, which follows correlated features.
    #[serde(rename = "full")]
    Full,
}

/// Σ is held in a slice, its *factor*: the variances, or else the packed Cholesky factor, which
/// keeps it positive definite by construction.
impl Form {
    pub(super) fn factor_len(self, dim: usize) -> usize {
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

    /// Σ⁻¹ v.
    pub(super) fn solve(self, factor: &[f64], v: &[f64]) -> Vec<f64> {
        match self {
            Form::Diagonal => v.iter().zip(factor).map(|(v, variance)| v / variance).collect(),
            Form::Full => cholesky::solve(factor, v),
        }
    }

    pub(super) fn follow(self, factor: &mut [f64], mean: &[f64], axis_map: &dyn AxisMap) {
        for (i, at) in self.diagonal(mean.len()).enumerate() {
            let stretch = if axis_map.is_affine() {
                axis_map.stretch(i, mean[i])
            } else {
                // On a bent axis, a wide category must not go by the slope at its centre alone.
                let variance = match self {
                    Form::Diagonal => factor[i],
                    Form::Full => factor[at - i..=at].iter().map(|entry| entry * entry).sum(),
                };
                let reach = variance.sqrt().max(1e-6);
                let [low, high] = [-reach, reach].map(|step| axis_map.position(i, mean[i] + step));
                ((high - low) / (2.0 * reach)).max(1e-3)
            };
            match self {
                Form::Diagonal => factor[i] = (factor[i] * stretch * stretch).max(LEAST_VARIANCE),
                Form::Full => {
                    factor[at - i..=at].iter_mut().for_each(|entry| *entry *= stretch);
                    factor[at] = factor[at].max(LEAST_VARIANCE.sqrt());
                }
            }
        }
    }

    /// The variances, or the whole of Σ by rows.
    pub(super) fn unpack(self, factor: &[f64], dim: usize) -> Vec<f64> {
        match self {
            Form::Diagonal => factor.to_vec(),
            Form::Full => (0..dim * dim)
                .map(|at| cholesky::product_entry(factor, at / dim, at % dim))
                .collect(),
        }
    }
}
