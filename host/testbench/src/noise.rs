//! Test inputs that look random, and are the same in every run.

/// A fixed number in [0, 1) for each index and stream, from the finaliser of SplitMix64.
pub fn noise(index: usize, stream: usize) -> f32 {
    let mut bits = (index as u64 * 64 + stream as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 40) as f32 / (1 << 24) as f32
}
