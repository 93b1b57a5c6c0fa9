//! A textured ground plane that runs towards the horizon, with one look-up for each pixel.

pub const WIDTH: usize = 1024;
pub const HEIGHT: usize = 768;
pub const PIXELS: usize = WIDTH * HEIGHT;

/// The texture coordinates at a film position, and the reciprocal of its distance from the horizon.
#[inline(always)]
pub fn ground_plane(x: f64, y: f64) -> ([f64; 2], f64) {
    let (depth, side) = (1.0 / (y + 32.0), x - 512.0);
    ([(0.8 * side - 614.4) * depth, (0.6 * side + 819.2) * depth], depth)
}

/// Number `index` of the SplitMix64 sequence with this seed (Steele, Lea and Flood,
/// "Fast Splittable Pseudorandom Number Generators", 2014).
#[inline(always)]
pub fn split_mix(seed: u64, index: u64) -> u64 {
    let mut bits = seed.wrapping_add((index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// The look-ups at the pixels' centres, in row-major order: u, v, du/dx, dv/dx, du/dy, dv/dy and two
/// random numbers.
pub fn lookups() -> [Vec<f32>; 8] {
    let mut fields = [(); 8].map(|()| Vec::with_capacity(PIXELS));
    for pixel in 0..PIXELS {
        let (x, y) = ((pixel % WIDTH) as f64 + 0.5, (pixel / WIDTH) as f64 + 0.5);
        let ([u, v], depth) = ground_plane(x, y);
        // The truth's seeds end where these begin.
        let [first, second] = [0, 1].map(|index| {
            let bits = split_mix((PIXELS + pixel) as u64, index) >> 11;
            (bits as f64 / (1_u64 << 53) as f64).min(f64::from(1f32.next_down()))
        });
        let values = [u, v, 0.8 * depth, 0.6 * depth, -u * depth, -v * depth, first, second];
        for (field, value) in fields.iter_mut().zip(values) {
            field.push(value as f32);
        }
    }
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn split_mix_gives_the_published_sequence() {
        for (index, bits) in [0xe220_a839_7b1d_cdaf_u64, 0x6e78_9e6a_a1b9_65f4].iter().enumerate() {
            assert_eq!(split_mix(0, index as u64), *bits);
        }
    }

    #[test]
    fn derivatives_match_finite_differences() {
        let fields = lookups();
        for (column, row) in [(0, 0), (700, 300), (1023, 767)] {
            let at = |dx: f64, dy: f64| ground_plane(column as f64 + dx, row as f64 + dy).0;
            for (first_field, dx, dy) in [(2, 1e-3, 0.0), (4, 0.0, 1e-3)] {
                for axis in 0..2 {
                    let slope =
                        (at(0.5 + dx, 0.5 + dy)[axis] - at(0.5 - dx, 0.5 - dy)[axis]) / 2e-3;
                    let given = f64::from(fields[first_field + axis][row * WIDTH + column]);
                    assert!((given / slope - 1.0).abs() < 1e-5, "{given} against {slope}");
                }
            }
        }
    }
}
