//! A row's closeness to every box, four axes at a time on any instruction set.

use fearless_simd::{Simd, f64x4, prelude::*};

use super::BoxWeights;
use crate::geometry::{CENTRE_COST, extent_cost};

#[inline(always)]
pub(super) fn of_all<S: Simd>(simd: S, weights: &BoxWeights, x: &[f64]) -> Vec<f64> {
    let dim = x.len();
    let whole = dim - dim % 4;
    let (zero, one) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, 1.0));
    let scale = -1.0 / weights.total;
    let mut all = vec![0.0; weights.norms.len()];
    for (weight, closeness) in weights.values.chunks_exact(2 * dim).zip(&mut all) {
        let (lower, complement) = weight.split_at(dim);
        let fours = lower.as_chunks::<4>().0.iter().zip(complement.as_chunks::<4>().0);
        let mut sums = zero;
        for ((lower, complement), x) in fours.zip(x.as_chunks::<4>().0) {
            let x = f64x4::from_slice(simd, x);
            let below = f64x4::from_slice(simd, lower) - x;
            let above = x - (one - f64x4::from_slice(simd, complement));
            sums += below.max(above).max(zero) + (above - below).abs() * (CENTRE_COST / 2.0);
        }
        let sums = sums.as_slice();
        let mut total = (sums[0] + sums[2]) + (sums[1] + sums[3]);
        for axis in whole..dim {
            total += extent_cost(lower[axis], 1.0 - complement[axis], x[axis]);
        }
        *closeness = scale * total;
    }
    all
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::Hyperboxes;
    use crate::geometry::{Geometry, Query, space::Space};
    use crate::support::testing::{at_every_level, grown, seeded, uniform};

    proptest! {
        #![proptest_config(seeded(20))]
        #[test]
        fn all_agree_with_each(dim in 1..14usize, seed: u64) {
            let boxes = grown(Hyperboxes::new(Space::cube(dim), 1e-3, 1.0), &uniform(seed, 80 * dim), dim);
            let mut query = Query::default();
            boxes.present(&uniform(!seed, dim), &mut query);
            let first = boxes.all_closeness(&query);
            for (category, closeness) in first.iter().enumerate() {
                assert!((closeness - boxes.closeness(category, 0.0, &query)).abs() < 1e-12);
            }
            at_every_level(|| assert_eq!(boxes.all_closeness(&query), first));
        }
    }
}
