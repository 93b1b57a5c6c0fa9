//! `index.html`, and the folder around it.

use aalab_results::images::pixel_script;
use askama::Template;
use serde_json::Value;

use crate::contents::Contents;
use crate::{assets, pictures, ranked, terminal_summary};

/// The most bytes of pictures whose values the folder holds a second time, as scripts. A page on
/// `file://` can read the rest only once the reader has handed it the folder.
const PIXEL_SCRIPT_BYTES: usize = 24_000_000;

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
    let mut bytes = 0;
    let (scripted, mut files): (Vec<&str>, Vec<_>) = measured
        .filter_map(|picture| Some((picture.path, read_image(picture.path)?)))
        .take_while(|(_, png)| {
            bytes += png.len();
            // The exposure of a ranking needs the values of all.
            bytes <= PIXEL_SCRIPT_BYTES || contents.ranked.is_some()
        })
        .map(|(path, png)| (path, (format!("pixels/{path}.js"), pixel_script(&png))))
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
