//! Random draws that depend only on a seed. A saved stream must go on as it began, so they may
//! never change.

/// A random-looking number that depends only on its arguments (the SplitMix64 finaliser).
pub(crate) fn splitmix64(seed: u64, index: u64) -> u64 {
    let mut z = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// Fisher and Yates's shuffle.
pub(crate) fn shuffle<T>(items: &mut [T], seed: u64) {
    for i in 1..items.len() {
        items.swap(i, (splitmix64(seed, i as u64) % (i as u64 + 1)) as usize);
    }
}

/// `count` of the numbers below `len`, or all of them, in a random order.
pub(crate) fn draw(len: usize, count: usize, seed: u64) -> Vec<usize> {
    let mut all: Vec<usize> = (0..len).collect();
    shuffle(&mut all, seed);
    all.truncate(count);
    all
}

/// A number in (0, 1].
pub(crate) fn uniform(seed: u64, index: u64) -> f64 {
    ((splitmix64(seed, index) >> 11) + 1) as f64 / (1u64 << 53) as f64
}

/// A draw from the gamma distribution whose shape is half of `halves`.
pub(crate) fn gamma(halves: u8, seed: u64) -> f64 {
    let exponential = |index: u8| -libm::log(uniform(seed, index.into()));
    // Half the square of a normal draw, by Box and Muller.
    let cosine = libm::cos(std::f64::consts::TAU * uniform(!seed, 0));
    let half = f64::from(halves % 2) * exponential(halves / 2) * cosine * cosine;
    (0..halves / 2).map(exponential).sum::<f64>() + half
}
