//! `index.html`, and the folder around it.

use std::collections::BTreeMap;

use aalab_results::images::pixel_script;
use askama::Template;
use serde_json::Value;

use crate::contents::Contents;
use crate::{assets, frames, pictures, ranked, terminal_summary};

/// The most bytes of pictures whose values the folder holds a second time, as scripts. A page on
/// `file://` can read the rest only once the reader has handed it the folder.
const PIXEL_SCRIPT_BYTES: usize = 24_000_000;

/// The same for frames, whose values the player needs to save a loop.
const FRAME_SCRIPT_BYTES: usize = 48_000_000;

#[derive(Template)]
#[template(path = "index.html")]
struct Index<'a> {
    outline: Value,
    /// What a single file holds in place of a folder.
    embedded: Option<&'a Value>,
    /// For a viewer that runs no scripts.
    summary: String,
}

pub fn index(contents: &Contents, pixel_scripts: &[&str], embedded: Option<&Value>) -> String {
    let outline = contents.outline(pixel_scripts);
    let summary = contents
        .ranked
        .map_or_else(|| terminal_summary(contents.results), ranked::terminal_summary);
    Index { outline, embedded, summary }.render().expect("formatting into a string cannot fail")
}

/// `index.html` and all that it loads, but the images.
pub fn folder(
    contents: &Contents,
    read_image: impl Fn(&str) -> Option<Vec<u8>>,
) -> Vec<(String, Vec<u8>)> {
    let measured = pictures::by_importance(contents).into_iter().filter(|each| each.is_measured);
    // The exposure of a ranking needs the values of all.
    let most_bytes = if contents.ranked.is_some() { usize::MAX } else { PIXEL_SCRIPT_BYTES };
    let mut scripts = pixel_scripts(measured.map(|picture| picture.path), most_bytes, &read_image);
    let frames =
        frames::by_importance(contents).into_iter().filter(|path| !scripts.contains_key(path));
    let mut of_frames = pixel_scripts(frames, FRAME_SCRIPT_BYTES, &read_image);
    scripts.append(&mut of_frames);
    let (scripted, mut files): (Vec<&str>, Vec<_>) = scripts
        .into_iter()
        .map(|(path, script)| (path, (format!("pixels/{path}.js"), script)))
        .unzip();
    let script = |(name, data)| (format!("data/{name}.js"), format!("aalabData({data});\n").into());
    files.extend(contents.data().into_iter().map(script));
    files.extend([
        ("assets/report.js".to_owned(), assets::SCRIPT.into()),
        ("assets/report.css".to_owned(), assets::STYLES.into()),
        ("index.html".to_owned(), index(contents, &scripted, None).into()),
    ]);
    files
}

/// The scripts of as many of the first pictures as take `most_bytes`.
fn pixel_scripts<'a>(
    paths: impl Iterator<Item = &'a str>,
    most_bytes: usize,
    read_image: &impl Fn(&str) -> Option<Vec<u8>>,
) -> BTreeMap<&'a str, Vec<u8>> {
    let mut bytes = 0;
    let fitting =
        paths.filter_map(|path| Some((path, read_image(path)?))).take_while(|(_, png)| {
            bytes += png.len();
            bytes <= most_bytes
        });
    fitting.map(|(path, png)| (path, pixel_script(&png))).collect()
}
