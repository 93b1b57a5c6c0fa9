//! The report as one file that is small enough to attach.
//!
//! It holds all of the data. What room is left goes to a crop of every picture, and then to whole
//! pictures in the order of their importance. Nothing is resampled or stored with loss.

use std::collections::BTreeMap;
use std::io::Write;

use aalab_results::images::Rgb;
use anyhow::{Context, Result};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::contents::Contents;
use crate::focus::Focus;
use crate::pictures::{Picture, by_importance};
use crate::{page, ranked, summary};

/// What a single file may take, unless its figures alone are more.
pub const SINGLE_FILE_BYTES: usize = 10_000_000;

/// The sizes of crop that are tried, largest first. The first screen's crops always have the first.
const CROPS: [[u32; 2]; 6] = [[64, 48], [48, 36], [40, 30], [32, 24], [24, 18], [16, 12]];

/// The share of the room for pictures that crops may take.
const CROP_SHARE: f64 = 0.6;

/// Figures keep this many digits, where the pages show at most eight.
const DIGITS: usize = 9;

/// A picture, or a part of it, as the page reads it.
struct Kept {
    json: Value,
    /// What it adds to the file.
    bytes: usize,
}

impl Kept {
    fn new(path: &str, image: &Rgb, corner: Option<[u32; 2]>) -> Self {
        let mut json = json!({"png": BASE64_STANDARD.encode(image.smallest_png())});
        if let Some([left, top]) = corner {
            json["crop"] = json!({"left": left, "top": top});
        }
        // Each of `<>&'` in a path would be written as six bytes.
        let escapes = 5 * path.matches(['<', '>', '&', '\'']).count();
        Self { bytes: json!({path: &json}).to_string().len() + escapes, json }
    }
}

/// The largest crop of a picture, from which the others are cut.
struct Sample<'a> {
    picture: Picture<'a>,
    focus: Focus,
    corner: [u32; 2],
    image: Rgb,
}

impl Sample<'_> {
    fn keep(&self, size: [u32; 2]) -> Kept {
        let size = if self.picture.is_showcased { CROPS[0] } else { size };
        let centre = [0, 1].map(|axis| self.focus[axis] - self.corner[axis]);
        let (corner, crop) = self.image.crop_around(centre, size);
        Kept::new(self.picture.path, &crop, Some([0, 1].map(|at| self.corner[at] + corner[at])))
    }
}

pub fn file(
    contents: &Contents,
    most_bytes: usize,
    read_image: impl Fn(&str) -> Result<Vec<u8>>,
) -> Result<String> {
    let decode = |Picture { path, holds_floats, .. }| {
        let image = Rgb::from_png(&read_image(path)?);
        let image = if holds_floats { image.and_then(Rgb::of_floats) } else { image };
        image.with_context(|| format!("{path} is damaged"))
    };
    let data = contents.data().into_iter().map(|(name, value)| (name, packed(value)));
    let mut embedded = json!({
        "data": data.collect::<BTreeMap<_, _>>(),
        "summary": summary::markdown(contents.results, contents.rankings),
        "crop": CROPS[0],
        "pictures": {},
    });
    if let Some(ranking) = contents.ranked {
        embedded["summary"] = ranked::markdown(ranking).into();
        embedded["table"] = String::from_utf8_lossy(&ranked::csv(ranking)).into();
    }
    let mut room = most_bytes.saturating_sub(page::index(contents, &[], Some(&embedded)).len());

    let pictures = by_importance(contents);
    let mut samples = Vec::new();
    for &picture in &pictures {
        let Some(focus) = picture.focus else { continue };
        let (corner, image) = decode(picture)?.crop_around(focus, CROPS[0]);
        samples.push(Sample { picture, focus, corner, image });
    }
    let (size, mut kept) = crops(&samples, (CROP_SHARE * room as f64) as usize);
    room -= kept.values().map(|crop| crop.bytes).sum::<usize>();

    for picture @ Picture { path, .. } in pictures {
        let whole = Kept::new(path, &decode(picture)?, None);
        let freed = kept.get(path).map_or(0, |crop| crop.bytes);
        let Some(left) = (room + freed).checked_sub(whole.bytes) else { break };
        room = left;
        kept.insert(path, whole);
    }
    embedded["crop"] = json!(size);
    embedded["pictures"] = kept.into_iter().map(|(path, kept)| (path, kept.json)).collect();
    Ok(page::index(contents, &[], Some(&embedded)))
}

/// The largest crops that fit. If not even the smallest do, the last pictures go without.
fn crops<'a>(samples: &[Sample<'a>], room: usize) -> ([u32; 2], BTreeMap<&'a str, Kept>) {
    let within = |size| {
        let mut bytes = 0;
        let crops = samples.iter().map(|sample| (sample.picture.path, sample.keep(size)));
        let fitting = crops.take_while(|(_, crop)| {
            bytes += crop.bytes;
            bytes <= room
        });
        (size, fitting.collect::<BTreeMap<_, _>>())
    };
    let [larger @ .., smallest] = CROPS;
    let complete = larger.into_iter().map(within).find(|(_, kept)| kept.len() == samples.len());
    complete.unwrap_or_else(|| within(smallest))
}

/// JSON, in gzip, in base64.
fn packed(mut value: Value) -> String {
    shorten_numbers(&mut value);
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    let gzip = encoder.write_all(value.to_string().as_bytes()).and_then(|()| encoder.finish());
    BASE64_STANDARD.encode(gzip.expect("memory can be written"))
}

fn shorten_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(shorten_numbers),
        Value::Object(fields) => fields.values_mut().for_each(shorten_numbers),
        Value::Number(number) if number.is_f64() => {
            let text = format!("{:.*e}", DIGITS - 1, number.as_f64().unwrap_or_default());
            *value = text.parse::<f64>().map_or(Value::Null, Value::from);
        }
        _ => {}
    }
}

/// Whether a file is a page that [`crate::single_file`] made.
pub fn is_single_file(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    text.contains("<title>aalab report</title>") && text.contains("id=\"embedded\">")
}
