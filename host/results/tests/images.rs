//! The PNGs of a report, read back by another decoder.

use aalab_results::images::{compact_png, render_png};

fn decoded(file: &[u8]) -> Vec<u8> {
    let mut options = png::DecodeOptions::default();
    options.set_ignore_adler32(false);
    let decoder = png::Decoder::new_with_options(std::io::Cursor::new(file), options);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    reader.finish().unwrap();
    bytes
}

fn noise(x: u32, y: u32) -> u32 {
    let bits = (x + (y << 16)).wrapping_mul(0x9e37_79b1);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x85eb_ca6b);
    bits ^ bits >> 13
}

fn picture(width: u32, height: u32, colour: fn(u32, u32) -> u32) -> Vec<u8> {
    let colours = (0..width * height).map(|at| colour(at % width, at / width).to_le_bytes());
    colours.flat_map(|[red, green, blue, _]| [red, green, blue]).collect()
}

#[test]
fn a_compact_png_is_lossless() {
    let colours: [fn(u32, u32) -> u32; 7] = [
        |_, _| 0,
        noise,
        |x, y| x + (y << 8) + (noise(x, y) & 0x03_0303),
        |x, y| noise(noise(x, y) % 500, 0),
        // Runs of every length, and repeats from beyond the window.
        |x, y| noise(x / (y + 1), y),
        |x, y| noise(x, y % 28),
        // Counts that halve from byte to byte make the deepest tree.
        |x, y| noise(x, y).leading_zeros() * 0x01_0000 + (noise(y, x) & 0xffff) * (x & 1),
    ];
    for (kind, colour) in colours.into_iter().enumerate() {
        for (width, height) in [(1, 1), (1, 70), (2, 3), (87, 1), (390, 120), (11_000, 3)] {
            let rgb = picture(width, height, colour);
            assert!(decoded(&compact_png(width, height, &rgb)) == rgb, "{kind}, {width}x{height}");
        }
    }
}

#[test]
fn both_a_pattern_and_noisy_shading_shrink() {
    let colours: [fn(u32, u32) -> u32; 2] =
        [|x, y| noise(noise(x, y) % 40, 0), |x, y| x + (y << 8) + (noise(x, y) & 0x0f_0f0f)];
    for colour in colours {
        let rgb = picture(200, 150, colour);
        assert!(compact_png(200, 150, &rgb).len() < render_png(200, 150, &rgb).len());
    }
}
