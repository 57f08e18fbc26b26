//! Gauss–Jordan elimination for small matrices.

/// Makes column `column` a unit vector with its 1 in row `row`, by row operations.
pub(crate) fn pivot(matrix: &mut [f64], width: usize, row: usize, column: usize) {
    let (above, rest) = matrix.split_at_mut(row * width);
    let (pivot_row, below) = rest.split_at_mut(width);
    let divisor = pivot_row[column];
    pivot_row.iter_mut().for_each(|entry| *entry /= divisor);
    for other in above.chunks_exact_mut(width).chain(below.chunks_exact_mut(width)) {
        let multiple = other[column];
        other.iter_mut().zip(&*pivot_row).for_each(|(entry, p)| *entry -= multiple * p);
    }
}

/// Solves A X = B, given the `n` rows of (A | B), and leaves (I | X). False if A is singular.
pub(crate) fn solve(augmented: &mut [f64], n: usize) -> bool {
    let width = augmented.len() / n;
    for column in 0..n {
        let size = |row: usize| augmented[row * width + column].abs();
        let best =
            (column..n).fold(column, |best, row| if size(row) > size(best) { row } else { best });
        if size(best) == 0.0 {
            return false;
        }
        (0..width).for_each(|i| augmented.swap(best * width + i, column * width + i));
        pivot(augmented, width, column, column);
    }
    augmented.iter().all(|entry| entry.is_finite())
}

/// The inverse of the `n` × `n` matrix with the given entries, row by row.
pub(crate) fn invert(n: usize, entry: impl Fn(usize, usize) -> f64) -> Option<Vec<f64>> {
    let mut augmented = Vec::with_capacity(2 * n * n);
    for i in 0..n {
        augmented.extend((0..n).map(|j| entry(i, j)));
        augmented.extend((0..n).map(|j| f64::from(i == j)));
    }
    solve(&mut augmented, n)
        .then(|| augmented.chunks_exact(2 * n).flat_map(|row| &row[n..]).copied().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::testing::{seeded, uniform};
    use nalgebra::DMatrix;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(64))]
        #[test]
        fn inverse_agrees_with_nalgebra(n in 1..8usize, seed: u64) {
            let matrix = DMatrix::from_row_slice(n, n, &uniform(seed, n * n));
            let ours = DMatrix::from_row_slice(n, n, &invert(n, |i, j| matrix[(i, j)]).unwrap());
            let expected = matrix.try_inverse().unwrap();
            prop_assert!((ours - &expected).norm() < 1e-9 * expected.norm());
        }
    }

    #[test]
    fn a_singular_matrix_has_no_inverse() {
        assert!(invert(2, |_, _| 1.0).is_none());
    }
}
