//! Lower-triangular factors L of matrices L Lᵀ, packed row by row.

use fearless_simd::dispatch;

use super::simd::level;

/// Where row `i` starts, which is also the size of a factor of `i` rows.
#[inline(always)]
pub(crate) const fn row_start(i: usize) -> usize {
    i * (i + 1) / 2
}

/// Row `i`, up to and including its diagonal entry.
#[inline(always)]
pub(crate) fn row<T>(packed: &[T], i: usize) -> &[T] {
    &packed[row_start(i)..][..=i]
}

/// A dot product in four interleaved sums, which pipeline on any instruction set.
#[inline(always)]
fn quick_dot(a: &[f64], b: &[f64]) -> f64 {
    let len = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..len].as_chunks::<4>(), b[..len].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3]) + super::dot(a_rest, b_rest)
}

/// Entry (i, j) of L Lᵀ.
#[inline(always)]
pub(crate) fn product_entry(factor: &[f64], i: usize, j: usize) -> f64 {
    quick_dot(row(factor, i), row(factor, j))
}

/// Turns the factor of A into that of A + v vᵀ, by Givens rotations.
pub(crate) fn add_outer_product(factor: &mut [f64], v: &[f64]) {
    let mut rotations: Vec<(f64, f64)> = Vec::with_capacity(v.len());
    for (i, mut rest) in v.iter().copied().enumerate() {
        let row = &mut factor[row_start(i)..][..=i];
        for (entry, &(cos, sin)) in row.iter_mut().zip(&rotations) {
            (*entry, rest) = (cos * *entry + sin * rest, cos * rest - sin * *entry);
        }
        let diagonal = (row[i] * row[i] + rest * rest).sqrt();
        rotations.push((row[i] / diagonal, rest / diagonal));
        row[i] = diagonal;
    }
}

/// The factor of L Lᵀ + `ridge` I. The entries of a column do not wait for one another.
pub(crate) fn with_ridge(factor: &[f64], dim: usize, ridge: f64) -> Vec<f64> {
    let mut result = vec![0.0; factor.len()];
    dispatch!(level(), _simd => for j in 0..dim {
        let (above, below) = result.split_at_mut(row_start(j + 1));
        let (own, pivot) = above[row_start(j)..].split_at_mut(j);
        // No pivot is below the ridge, whatever cancellation makes of the difference.
        pivot[0] = (product_entry(factor, j, j) + ridge - quick_dot(own, own)).max(ridge).sqrt();
        let (given, mut start) = (row(factor, j), 0);
        for i in j + 1..dim {
            let (row, other) = (&mut below[start..][..=j], &factor[row_start(i)..][..=j]);
            row[j] = (quick_dot(other, given) - quick_dot(&row[..j], own)) / pivot[0];
            start += i + 1;
        }
    });
    result
}

/// (L Lᵀ)⁻¹ v, by substitution forwards and then backwards.
pub(crate) fn solve(factor: &[f64], v: &[f64]) -> Vec<f64> {
    let mut solved = v.to_vec();
    for i in 0..v.len() {
        solved[i] = (solved[i] - super::dot(&row(factor, i)[..i], &solved)) / row(factor, i)[i];
    }
    for i in (0..v.len()).rev() {
        solved[i] /= row(factor, i)[i];
        (0..i).for_each(|k| solved[k] -= row(factor, i)[k] * solved[i]);
    }
    solved
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::testing::{seeded, uniform};
    use nalgebra::{DMatrix, DVector};
    use proptest::prelude::*;

    fn assert_is_factor(packed: &[f64], matrix: DMatrix<f64>) {
        let expected = matrix.cholesky().unwrap().l();
        for i in 0..expected.nrows() {
            for (j, entry) in row(packed, i).iter().enumerate() {
                assert!((entry - expected[(i, j)]).abs() < 1e-10);
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(64))]
        #[test]
        fn updates_and_ridges_agree_with_nalgebra(dim in 1..12usize, seed: u64) {
            let mut matrix = DMatrix::identity(dim, dim);
            let mut factor: Vec<f64> =
                (0..dim).flat_map(|i| (0..=i).map(move |j| f64::from(i == j))).collect();
            for v in uniform(seed, 5 * dim).chunks(dim) {
                add_outer_product(&mut factor, v);
                matrix += DVector::from_row_slice(v) * DVector::from_row_slice(v).transpose();
                assert_is_factor(&factor, matrix.clone());
            }
            assert_is_factor(&with_ridge(&factor, dim, 0.3), matrix + DMatrix::identity(dim, dim) * 0.3);
        }
    }
}
