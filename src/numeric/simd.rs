//! The choice of instruction set, and arithmetic on one value for each category of a tile.

use fearless_simd::{Level, Simd, f64x8, prelude::*};
use std::ops::{Add, Div, Mul, Sub};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static LEVELS: LazyLock<Vec<(&str, Level)>> = LazyLock::new(|| {
    let best = Level::new();
    let levels: [(_, Option<Level>); _] = [
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx512", best.as_avx512().map(Level::Avx512)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", best.as_avx2().map(Level::Avx2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse2", best.as_sse2().map(Level::Sse2)),
        #[cfg(target_arch = "aarch64")]
        ("neon", best.as_neon().map(Level::Neon)),
    ];
    let levels: Vec<_> =
        levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect();
    if levels.is_empty() { vec![("scalar", best)] } else { levels }
});
static CHOSEN: AtomicUsize = AtomicUsize::new(0);

/// The instruction sets of this machine, fastest first. The first is used unless one is forced.
#[cfg(any(test, feature = "python"))]
pub(crate) fn available_levels() -> Vec<&'static str> {
    LEVELS.iter().map(|level| level.0).collect()
}

/// Forces an instruction set on the whole process, for tests and benchmarks.
#[cfg(any(test, feature = "python"))]
pub(crate) fn force_level(name: &str) -> crate::error::Result<()> {
    let names = available_levels();
    let index = names.iter().position(|level| *level == name).ok_or_else(|| {
        crate::error::Error::Invalid(format!(
            "the SIMD level must be one of {names:?}, got {name:?}"
        ))
    })?;
    CHOSEN.store(index, Relaxed);
    Ok(())
}

#[inline]
pub(crate) fn level() -> Level {
    LEVELS[CHOSEN.load(Relaxed)].1
}

/// Categories in a tile: enough independent sums to hide the latency of an addition.
pub(crate) const LANES: usize = 16;

/// One value for each category of a tile, in memory.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Block(pub [f64; LANES]);

/// One value for each category of a tile, in registers.
#[derive(Clone, Copy)]
pub(crate) struct Wide<S: Simd>([f64x8<S>; 2]);

impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self([f64x8::splat(simd, value); 2])
    }

    #[inline(always)]
    pub fn load(simd: S, block: &Block) -> Self {
        Self([f64x8::from_slice(simd, &block.0[..8]), f64x8::from_slice(simd, &block.0[8..])])
    }

    #[inline(always)]
    pub fn store(self, block: &mut Block) {
        self.0[0].store_slice(&mut block.0[..8]);
        self.0[1].store_slice(&mut block.0[8..]);
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].min(other.0[1])])
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self([self.0[0].max(other.0[0]), self.0[1].max(other.0[1])])
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self([self.0[0].sqrt(), self.0[1].sqrt()])
    }

    /// −∞ in the lanes that are below `floor`.
    #[inline(always)]
    pub fn or_lowest_below(self, floor: Self) -> Self {
        let lowest = f64x8::splat(self.0[0].simd, f64::NEG_INFINITY);
        Self([
            self.0[0].simd_lt(floor.0[0]).select(lowest, self.0[0]),
            self.0[1].simd_lt(floor.0[1]).select(lowest, self.0[1]),
        ])
    }

    /// A lower bound on the logarithm of values of at least 1, within 0.06.
    #[inline(always)]
    pub fn log_lower_bound(self) -> Self {
        // Read as a fixed-point number, a float's bits follow the chords of its base-2 logarithm.
        const TWO_TO_52: f64 = (1u64 << 52) as f64;
        let bits = Self([
            f64x8::from_bits((self.0[0].to_bits() >> 11) | TWO_TO_52.to_bits()),
            f64x8::from_bits((self.0[1].to_bits() >> 11) | TWO_TO_52.to_bits()),
        ]);
        ((bits - TWO_TO_52) * (1.0 / (1u64 << 41) as f64) - 1023.0) * std::f64::consts::LN_2
    }

    /// The halves are compared apart, because a maximum would let a NaN in an unused lane
    /// hide a real one.
    #[inline(always)]
    pub fn any_at_least(self, floor: f64) -> bool {
        (self.0[0].simd_ge(floor) | self.0[1].simd_ge(floor)).any_true()
    }

    /// A bit for each lane that is at least `floor`.
    #[inline(always)]
    pub fn at_least(self, floor: f64) -> u64 {
        self.0[0].simd_ge(floor).to_bitmask() | self.0[1].simd_ge(floor).to_bitmask() << 8
    }
}

macro_rules! lane_wise {
    ($($operation:ident $method:ident),+) => {$(
        impl<S: Simd> $operation for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self([self.0[0].$method(other.0[0]), self.0[1].$method(other.0[1])])
            }
        }
        impl<S: Simd> $operation<f64> for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                Self([self.0[0].$method(other), self.0[1].$method(other)])
            }
        }
    )+};
}
lane_wise!(Add add, Sub sub, Mul mul, Div div);

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}
