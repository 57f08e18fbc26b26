//! Random draws that depend only on a seed. A saved stream must go on as it began, so they may
//! never change.

/// A random-looking number that depends only on its arguments (the SplitMix64 finaliser).
pub(crate) fn scramble(seed: u64, index: u64) -> u64 {
    let mut z = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// Fisher and Yates's shuffle.
pub(crate) fn shuffle<T>(items: &mut [T], seed: u64) {
    for i in 1..items.len() {
        items.swap(i, (scramble(seed, i as u64) % (i as u64 + 1)) as usize);
    }
}
