//! The value of a matrix game: a linear programme, solved by the simplex method.

use super::inverse::pivot;

/// Entries this small are rounding noise, and must not be pivoted on.
const NOISE: f64 = 1e-11;

/// The largest min_j (M a)_j over convex weights a, for an `n` × `n` matrix within [−1, 1].
///
/// `None` if rounding keeps the method from finishing.
pub(crate) fn game_value(matrix: &[f64], n: usize) -> Option<f64> {
    // With positive payoffs P = M + 2, the value of P is 1 / max{Σy : Pᵀy ≤ 1, y ≥ 0}.
    let width = 2 * n + 1;
    let mut tableau = vec![0.0; (n + 1) * width];
    for i in 0..n {
        (0..n).for_each(|j| tableau[i * width + j] = matrix[j * n + i] + 2.0);
        tableau[i * width + n + i] = 1.0;
        tableau[i * width + 2 * n] = 1.0;
        tableau[n * width + i] = -1.0;
    }
    let mut basis: Vec<usize> = (n..2 * n).collect();
    for _ in 0..100 * n {
        // Bland's rule: shared vertices make most of these programmes degenerate.
        let Some(column) = (0..2 * n).find(|&j| tableau[n * width + j] < -NOISE) else {
            return Some(1.0 / tableau[n * width + 2 * n] - 2.0);
        };
        let ratio = |i: usize| tableau[i * width + 2 * n].max(0.0) / tableau[i * width + column];
        let row = (0..n)
            .filter(|&i| tableau[i * width + column] > NOISE)
            .min_by(|&a, &b| ratio(a).total_cmp(&ratio(b)).then(basis[a].cmp(&basis[b])))?;
        pivot(&mut tableau, width, row, column);
        basis[row] = column;
    }
    None
}
