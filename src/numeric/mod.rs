//! Numerics that know nothing of ART. Every sum runs in a fixed order, without fused
//! multiply-add, so results do not depend on the instruction set.

pub(crate) mod cholesky;
pub(crate) mod components;
pub(crate) mod game;
pub(crate) mod inverse;
pub(crate) mod min_norm;
pub(crate) mod plain;
pub(crate) mod random;
pub(crate) mod simd;
pub(crate) mod tiles;
pub(crate) mod tree;

/// The sum of `a[i] * b[i]`, in index order.
#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The Euclidean distance.
#[inline]
pub(crate) fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

/// The smaller value, in one instruction: `f64::min` also pays to handle NaN.
#[inline(always)]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The larger value, in one instruction.
#[inline(always)]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The logarithm of a product of factors between 1e-200 and 1e200, which may itself overflow.
pub(crate) fn log_product(factors: impl IntoIterator<Item = f64>) -> f64 {
    let (mut logarithm, mut product) = (0.0, 1.0);
    for factor in factors {
        product *= factor;
        if !(1e-100..1e100).contains(&product) {
            logarithm += libm::log(product);
            product = 1.0;
        }
    }
    logarithm + libm::log(product)
}

/// The index of the first largest value.
pub(crate) fn argmax(values: &[f64]) -> usize {
    (0..values.len()).fold(0, |best, i| if values[i] > values[best] { i } else { best })
}

/// Breaks a tie among the largest values in favour of the one at `index`.
pub(crate) fn make_first_largest(values: &mut [f64], index: usize) {
    let first = argmax(values);
    if first != index {
        values[index] = values[first].next_up();
    }
}

/// Turns logarithms into probabilities.
pub(crate) fn softmax(values: &mut [f64]) {
    let largest = values[argmax(values)];
    values.iter_mut().for_each(|value| *value = plain::exp_of_negative(*value - largest));
    normalise(values);
}

/// The value below which `share` of the `sorted` values lie, by linear interpolation.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place as usize], sorted[place.ceil() as usize]);
    (below + place.fract() * (above - below)).min(above)
}

/// The middle one of some values, or the greater of the two in the middle.
pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// Appends the same values to every row of a flat matrix.
pub(crate) fn widened(matrix: &[f64], width: usize, added: &[f64]) -> Vec<f64> {
    matrix.chunks_exact(width).flat_map(|row| row.iter().chain(added)).copied().collect()
}

/// Divides by the total.
pub(crate) fn normalise(values: &mut [f64]) {
    let total: f64 = values.iter().sum();
    values.iter_mut().for_each(|value| *value /= total);
}

/// The first `len` items of working space, which only ever grows.
#[inline(always)]
pub(crate) fn first<T: Clone + Default>(space: &mut Vec<T>, len: usize) -> &mut [T] {
    if space.len() < len {
        space.resize(len, T::default());
    }
    &mut space[..len]
}

/// Sets `values[slot]`, or appends when `slot` is one past the end.
pub(crate) fn put<T>(values: &mut Vec<T>, slot: usize, value: T) {
    if slot == values.len() { values.push(value) } else { values[slot] = value }
}

/// Drops the items whose places are marked.
pub(crate) fn drop_marked<T>(items: &mut Vec<T>, is_marked: &[bool]) {
    let mut is_marked = is_marked.iter();
    items.retain(|_| is_marked.next() == Some(&false));
}

/// Sets row `slot` of a flat matrix, or appends it when `slot` is one past the end.
pub(crate) fn put_row(matrix: &mut Vec<f64>, slot: usize, row: &[f64]) {
    let start = slot * row.len();
    matrix.resize(matrix.len().max(start + row.len()), 0.0);
    matrix[start..][..row.len()].copy_from_slice(row);
}

/// Takes row `slot` out of a flat matrix, and puts the last row in its place.
pub(crate) fn swap_remove_row(matrix: &mut Vec<f64>, slot: usize, width: usize) {
    let last = matrix.len() - width;
    matrix.copy_within(last.., slot * width);
    matrix.truncate(last);
}

/// Scaled coordinates this close are the same: moving the bounds rounds them by less.
pub(crate) const ROUNDING: f64 = 1e-13;

/// Whether two scaled vectors are equal up to rounding.
#[inline]
pub(crate) fn are_close(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a - b).abs() <= ROUNDING)
}

/// The rows of a flat matrix that equal `row` up to rounding.
pub(crate) fn rows_equal_to(matrix: &[f64], row: &[f64]) -> impl Iterator<Item = usize> {
    let rows = matrix.chunks_exact(row.len()).enumerate();
    rows.filter(move |(_, other)| are_close(other, row)).map(|(i, _)| i)
}
