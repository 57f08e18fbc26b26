//! Plain code without branches or calls, which the compiler turns into SIMD wherever it is inlined.

use std::f64::consts::LOG2_E;

use super::simd::LANES;

/// Folds in sixteen strands and then across them, in one order for every instruction set.
#[inline(always)]
pub(crate) fn fold_in_lanes(values: &[f64], start: f64, join: impl Fn(f64, f64) -> f64) -> f64 {
    let ((blocks, rest), mut lanes) = (values.as_chunks::<LANES>(), [start; LANES]);
    for block in blocks {
        for lane in 0..LANES {
            lanes[lane] = join(lanes[lane], block[lane]);
        }
    }
    lanes.iter().chain(rest).fold(start, |all, &value| join(all, value))
}

/// e^x for x ≤ 0, to 12 digits. Below e^−100 it is 0.
#[inline(always)]
pub(crate) fn exp_of_negative(x: f64) -> f64 {
    // Adding 1.5 × 2^52 leaves the nearest whole number in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let rounded = x * LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * std::f64::consts::LN_2;
    let mut series = 1.0;
    for term in [10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0] {
        series = 1.0 + series * (rest * (1.0 / term));
    }
    let power = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    if x > -100.0 { series * power } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_has_twelve_digits() {
        for x in (0..9999).map(|step| f64::from(step) / -100.0) {
            assert!((exp_of_negative(x) / libm::exp(x) - 1.0).abs() < 1e-12, "{x}");
        }
        assert_eq!(exp_of_negative(f64::NEG_INFINITY), 0.0);
    }
}
