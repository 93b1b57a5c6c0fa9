//! The resampling service, against values worked out by hand and in whole numbers.

use std::collections::HashMap;
use std::sync::Mutex;

use aalab_loader::resample::{Options, Precision, level_sizes, resample_rows};
use aalab_loader::{LevelCache, PluginKind, TextureCache, Wrap};
use aalab_render::methods::{Lookups, PreparedTexture};
use aalab_scene::Image;

use crate::{bundled, spec};

const KERNELS: [&str; 7] =
    ["box", "triangle", "gaussian", "mitchell", "catmull-rom", "lanczos3", "blackman-harris"];
const EDGES: [Option<Wrap>; 4] = [None, Some(Wrap::Repeat), Some(Wrap::Clamp), Some(Wrap::Mirror)];

fn grey(width: u32, values: &[f32]) -> Image {
    let texels = values.iter().map(|&value| [value; 4]).collect();
    Image { width, height: values.len() as u32 / width, texels }
}

fn resized(image: &Image, kernel: &str, options: Options) -> Vec<f32> {
    let plugins = bundled(&["kernels"]);
    let kernel = plugins.kernel(&spec(&plugins, PluginKind::Kernel, kernel)).unwrap();
    let mut rows = vec![Vec::new(); options.height as usize];
    let keep = |y: usize, row: &[[f32; 4]]| rows[y].extend(row.iter().map(|texel| texel[0]));
    resample_rows(&image.into(), &kernel, &options, keep).unwrap();
    assert!(rows.iter().all(|row| row.len() == options.width as usize), "each row comes once");
    rows.concat()
}

/// Resizes a row, and the same values as a column, and expects the same of both.
fn assert_line(values: &[f32], kernel: &str, wrap: Option<Wrap>, expected: &[f32]) {
    let (length, precision) = (expected.len() as u32, Precision::Float);
    let across = Options { width: length, height: 1, wrap: [wrap, None], precision };
    let down = Options { width: 1, height: length, wrap: [None, wrap], precision };
    for (width, options) in [(values.len() as u32, across), (1, down)] {
        let actual = resized(&grey(width, values), kernel, options);
        let is_close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4);
        assert!(is_close, "{kernel} {options:?}: {actual:?}, not {expected:?}");
    }
}

fn bytes(count: usize) -> Vec<u64> {
    (0..count as u64).map(|i| (i / 3 * 2_654_435_761 % 1021).min(255)).collect()
}

#[test]
fn levels_go_down_to_one_texel() {
    assert!(level_sizes(8, 2).eq([(4, 1), (2, 1), (1, 1)]));
    assert!(level_sizes(5, 3).eq([(2, 1), (1, 1)]));
    assert_eq!(level_sizes(1, 1).count(), 0);
}

#[test]
fn a_box_weighs_by_area() {
    assert_line(&[0.0, 0.0, 255.0], "box", Some(Wrap::Repeat), &[85.0]);
    // Each output covers two and a half texels.
    assert_line(&[0.0, 0.0, 10.0, 0.0, 5.0], "box", None, &[2.0, 4.0]);
    assert_line(&[0.0, 9.0, 0.0, 3.0], "box", None, &[2.25, 4.5, 2.25]);
}

#[test]
fn each_edge_rule_gives_its_own_taps() {
    // Halving with a triangle weighs four texels 1, 3, 3, 1.
    let values = [56.0, 0.0, 0.0, 0.0, 0.0, 112.0];
    assert_line(&values, "triangle", None, &[24.0, 0.0, 48.0]);
    assert_line(&values, "triangle", Some(Wrap::Repeat), &[35.0, 0.0, 49.0]);
    assert_line(&values, "triangle", Some(Wrap::Clamp), &[28.0, 0.0, 56.0]);
    // To one texel the weights are 1, 3, 5, 7, 7, 5, 3, 1, and a mirror evens them out.
    assert_line(&[32.0, 0.0, 0.0, 0.0], "triangle", Some(Wrap::Clamp), &[9.0]);
    assert_line(&[32.0, 0.0, 0.0, 0.0], "triangle", Some(Wrap::Mirror), &[8.0]);
}

#[test]
fn enlarging_interpolates() {
    assert_line(&[0.0, 8.0], "box", None, &[0.0, 0.0, 8.0, 8.0]);
    assert_line(&[0.0, 8.0], "triangle", None, &[0.0, 2.0, 6.0, 8.0]);
    assert_line(&[0.0, 8.0], "triangle", Some(Wrap::Repeat), &[2.0, 2.0, 6.0, 6.0]);
    for kernel in ["box", "triangle", "catmull-rom", "lanczos3"] {
        assert_line(&[1.0, 7.0, 2.0], kernel, None, &[1.0, 7.0, 2.0]);
    }
}

#[test]
fn a_constant_survives_any_kernel_ratio_and_precision() {
    let value = 201.0 / 255.0;
    let image = grey(1001, &[value; 3003]);
    for (kernel, wrap) in KERNELS.into_iter().flat_map(|kernel| EDGES.map(|wrap| (kernel, wrap))) {
        for (width, height) in [(1, 1), (500, 2), (1300, 7)] {
            for precision in [Precision::Float, Precision::TruncatedBytes] {
                let options = Options { width, height, wrap: [wrap; 2], precision };
                assert!(resized(&image, kernel, options).iter().all(|&texel| texel == value));
            }
        }
    }
}

/// Shrinks each row by a triangle with dropped edges, exactly, then transposes.
fn whole_number_pass(texels: &[u64], source: usize, target: usize) -> Vec<u64> {
    let output = |i: usize, row: &[u64]| {
        // 1 - |j - c| / k with c = (i + 1/2) k - 1/2 and k = source / target, times 2 x source.
        let weight = |j: usize| {
            (2 * source).saturating_sub(((2 * j + 1) * target).abs_diff((2 * i + 1) * source))
                as u64
        };
        (0..source).map(|j| weight(j) * row[j]).sum::<u64>() / (0..source).map(weight).sum::<u64>()
    };
    (0..target).flat_map(|i| texels.chunks(source).map(move |row| output(i, row))).collect()
}

#[test]
fn truncated_bytes_match_whole_number_arithmetic() {
    for (width, height) in [(64, 64), (37, 21)] {
        let source = bytes(width * height);
        let values: Vec<_> = source.iter().map(|&byte| byte as f32 / 255.0).collect();
        for (level_width, level_height) in level_sizes(width as u32, height as u32) {
            let rows = whole_number_pass(&source, width, level_width as usize);
            let expected = whole_number_pass(&rows, height, level_height as usize);
            let expected: Vec<_> = expected.iter().map(|&byte| byte as f32 / 255.0).collect();
            let precision = Precision::TruncatedBytes;
            let options =
                Options { width: level_width, height: level_height, wrap: [None; 2], precision };
            assert_eq!(resized(&grey(width as u32, &values), "triangle", options), expected);
        }
    }
}

#[derive(Default)]
struct Store(Mutex<HashMap<blake3::Hash, Vec<u8>>>);

impl LevelCache for Store {
    fn get(&self, key: &blake3::Hash) -> Option<Vec<u8>> {
        self.0.lock().unwrap().get(key).cloned()
    }

    fn put(&self, key: &blake3::Hash, bytes: &[u8]) {
        assert!(self.0.lock().unwrap().insert(*key, bytes.to_vec()).is_none(), "made twice");
    }
}

#[test]
fn cached_levels_are_told_apart_and_give_the_same_colours() {
    let (plugins, store) = (bundled(&["kernels", "trilinear"]), Store::default());
    let image = grey(8, &bytes(64).iter().map(|&byte| byte as f32 / 255.0).collect::<Vec<_>>());
    let colour = |text: &str, wrap, cache| {
        let filter = plugins.filter(&spec(&plugins, PluginKind::Filter, text)).unwrap();
        let (at, step, zero, mut rgb) = (&[0.1][..], &[0.3][..], &[0.0][..], [[0.0]; 3]);
        let lookups = Lookups {
            u: at,
            v: at,
            du_dx: step,
            dv_dx: zero,
            du_dy: zero,
            dv_dy: step,
            random: None,
        };
        let prepared = filter.prepare(&image, [wrap; 2], cache).unwrap();
        prepared.lookup(&lookups, rgb.each_mut().map(|channel| &mut channel[..])).unwrap();
        rgb
    };
    let cases = [
        ("trilinear:kernel=triangle", Wrap::Repeat, b"a"),
        ("trilinear:kernel=triangle", Wrap::Repeat, b"b"),
        ("trilinear:kernel=triangle", Wrap::Clamp, b"a"),
        ("trilinear:kernel=triangle:edges=drop", Wrap::Repeat, b"a"),
        ("trilinear:kernel=triangle:precision=bytes", Wrap::Repeat, b"a"),
        ("trilinear:kernel=mitchell", Wrap::Repeat, b"a"),
        ("trilinear:kernel=mitchell:kernel.b=0", Wrap::Repeat, b"a"),
    ];
    for (text, wrap, key) in cases.into_iter().chain(cases) {
        let cache = Some(TextureCache { store: &store, texture_key: key });
        assert_eq!(colour(text, wrap, cache), colour(text, wrap, None), "{text}");
    }
    assert_eq!(store.0.lock().unwrap().len(), 3 * cases.len());
}
