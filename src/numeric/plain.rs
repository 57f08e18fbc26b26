//! Plain code without branches or calls, which the compiler turns into SIMD wherever it is inlined.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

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

/// Writes `map` of each value. The last eight overlap, since short rows would be all remainder.
#[inline(always)]
pub(crate) fn map_in_eights<T>(values: &[f64], out: &mut [T], map: impl Fn(f64) -> T) {
    let Some(last) = values.len().checked_sub(8) else {
        return out.iter_mut().zip(values).for_each(|(out, &value)| *out = map(value));
    };
    for start in (0..last + 8).step_by(8) {
        let start = start.min(last);
        let eight: [f64; 8] = std::array::from_fn(|lane| values[start..][..8][lane]);
        out[start..][..8].iter_mut().zip(eight).for_each(|(out, value)| *out = map(value));
    }
}

/// log x for x ≥ 1, to 12 digits.
#[inline(always)]
pub(crate) fn log_from_one(x: f64) -> f64 {
    // x = 2^k m, with m between √½ and √2. Then log m = 2 artanh((m − 1) / (m + 1)).
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    let k = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) >> 52;
    let m = f64::from_bits(x.to_bits().wrapping_sub(k << 52));
    let (ratio, mut series) = ((m - 1.0) / (m + 1.0), 0.0);
    for term in [15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = 2.0 / term + series * (ratio * ratio);
    }
    (f64::from_bits(k | TWO_TO_52.to_bits()) - TWO_TO_52) * LN_2 + ratio * series
}

/// e^x for x ≤ 0, to 12 digits. Below e^−100 it is 0.
#[inline(always)]
pub(crate) fn exp_of_negative(x: f64) -> f64 {
    // Adding 1.5 × 2^52 leaves the nearest whole number in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let rounded = x * LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * LN_2;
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
    fn the_logarithm_has_twelve_digits() {
        for x in (1..9999).map(|step| 1.0 + f64::from(step * step) * 1e-6) {
            assert!((log_from_one(x) / libm::log(x) - 1.0).abs() < 1e-12, "{x}");
        }
        assert_eq!(log_from_one(1.0), 0.0);
    }

    #[test]
    fn the_exponential_has_twelve_digits() {
        for x in (0..9999).map(|step| f64::from(step) / -100.0) {
            assert!((exp_of_negative(x) / libm::exp(x) - 1.0).abs() < 1e-12, "{x}");
        }
        assert_eq!(exp_of_negative(f64::NEG_INFINITY), 0.0);
    }
}
