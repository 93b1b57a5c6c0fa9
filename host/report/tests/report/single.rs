//! The single file and the scripts of pixel values, on pictures of noise that no encoding shrinks.

use std::collections::BTreeMap;

use aalab_report::{files, is_single_file, single_file};
use aalab_results::Results;
use aalab_results::images::render_png;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use crate::fixture::{Edit, cell, run};

const SIZE: [u32; 2] = [120, 90];

fn noise(path: &str) -> Vec<u8> {
    let seed = |state: u64, byte| state.wrapping_mul(257).wrapping_add(u64::from(byte));
    let mut state = path.bytes().fold(1, seed);
    let next = |_| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 56) as u8
    };
    (0..3 * SIZE[0] * SIZE[1]).map(next).collect()
}

fn read(path: &str) -> anyhow::Result<Vec<u8>> {
    Ok(render_png(SIZE[0], SIZE[1], &noise(path)))
}

/// Sampler `s0` has the least error.
fn noisy_run(samplers: usize) -> Results {
    let mut results = run((0..samplers).map(|index| {
        cell("floor", &format!("s{index}"), "f", 0.01 * (index + 1) as f64)
            .with(|cell| cell.image = format!("images/<{index}>.png"))
    }));
    (results.run.width, results.run.height) = (SIZE[0], SIZE[1]);
    results.scenes[0].truth.image = "images/truth.png".into();
    results
}

/// The size of each picture that a page holds, once it is shown to be exactly that part of its file.
fn exact_sizes(page: &str) -> BTreeMap<String, [usize; 2]> {
    let json = page.split("id=\"embedded\">").nth(1).unwrap().split("</script>").next().unwrap();
    let embedded: Value = serde_json::from_str(json).unwrap();
    let size = |(path, kept): (&String, &Value)| {
        let file = BASE64_STANDARD.decode(kept["png"].as_str().unwrap()).unwrap();
        let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
        let mut found = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut found).unwrap();
        let [width, height] = [frame.width as usize, frame.height as usize];
        let [left, top] =
            ["left", "top"].map(|side| kept["crop"][side].as_u64().unwrap_or(0) as usize);
        let whole = noise(path);
        let rows = whole.chunks(3 * SIZE[0] as usize).skip(top).take(height);
        let wanted: Vec<u8> =
            rows.flat_map(|row| &row[3 * left..3 * (left + width)]).copied().collect();
        assert!(found == wanted, "{path}");
        (path.clone(), [width, height])
    };
    embedded["pictures"].as_object().unwrap().iter().map(size).collect()
}

#[test]
fn a_small_run_is_kept_whole() {
    let page = single_file(&noisy_run(5), 10_000_000, read).unwrap();
    assert_eq!(exact_sizes(&page).into_values().collect::<Vec<_>>(), [[120, 90]; 6]);
    assert!(is_single_file(page.as_bytes()));
    assert!(!page.contains("assets/") && page.matches("</script").count() == 3);
}

#[test]
fn crops_shrink_and_leaders_stay_whole_within_any_limit() {
    let results = noisy_run(100);
    let bare = single_file(&results, 0, read).unwrap();
    assert!(exact_sizes(&bare).is_empty());
    let mut widths = Vec::new();
    for room in [300_000, 700_000, 2_500_000] {
        let page = single_file(&results, bare.len() + room, read).unwrap();
        // One more whole picture, of 43 kB, would not have fitted.
        assert!((room - 44_000..=room).contains(&(page.len() - bare.len())));
        let sizes = exact_sizes(&page);
        assert_eq!(sizes.len(), 101);
        assert_eq!([sizes["images/truth.png"], sizes["images/<0>.png"]], [[120, 90]; 2]);
        widths.push(sizes["images/<98>.png"][0]);
    }
    assert_eq!(widths, [16, 32, 64]);
}

#[test]
fn a_damaged_picture_is_named() {
    let error = single_file(&noisy_run(1), 10_000_000, |_| Ok(b"no PNG".to_vec())).unwrap_err();
    assert_eq!(error.to_string(), "images/truth.png is damaged");
}

#[test]
fn the_folder_has_pixel_scripts_for_the_leaders_only() {
    let written = files(&noisy_run(30), |_| Some(vec![0; 2_000_000]));
    let has = |path: &str| {
        written.iter().any(|(name, _)| *name == format!("pixels/images/{path}.png.js"))
    };
    assert!(has("truth") && has("<0>") && has("<1>") && !has("<28>"));
    assert_eq!(written.iter().filter(|(name, _)| name.starts_with("pixels/")).count(), 12);
    let page = written.iter().find(|(name, _)| name == "index.html").unwrap();
    assert!(!is_single_file(&page.1));
}
