//! `cells.csv`.

use aalab_results::{Cell, METRICS, Metric, Results};
use serde::Serialize;

use crate::text::{for_spreadsheets, spreadsheet_text};

type TextColumn = (&'static str, fn(&Cell) -> Option<&str>);

const NAMES: [TextColumn; 6] = [
    ("scene", |cell| Some(&cell.key.scene)),
    ("sampler", |cell| Some(&cell.key.sampler)),
    ("filter", |cell| Some(&cell.key.filter)),
    ("post", |cell| cell.key.post.as_deref()),
    ("status", |cell| Some(cell.status.as_str())),
    ("verdict", |cell| Some(cell.verdict.as_str())),
];

const NOTES: [TextColumn; 4] = [
    ("machine", |cell| Some(&cell.measured.as_ref()?.machine)),
    ("image", |cell| Some(&cell.measured.as_ref()?.image)),
    ("reason", |cell| cell.reason.as_deref()),
    ("command", |cell| Some(&cell.command)),
];

/// Scripts may read by position, so any metric beyond this many follows the notes.
const METRICS_BEFORE_NOTES: usize = 21;

/// A heading, and the field of a cell in `results.json` that is under it.
#[derive(Serialize)]
pub struct Column {
    column: &'static str,
    field: &'static str,
}

pub fn columns() -> Vec<Column> {
    let plain = |name| Column { column: name, field: name };
    let number = |&Metric { column, field, .. }: &Metric| Column { column, field };
    let (before, after) = METRICS.split_at(METRICS_BEFORE_NOTES);
    (NAMES.iter().map(|column| plain(column.0)).chain([plain("spp")]))
        .chain(before.iter().map(number))
        .chain(NOTES.iter().map(|column| plain(column.0)))
        .chain(after.iter().map(number))
        .collect()
}

/// One row a cell.
pub fn csv(results: &Results) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(columns().iter().map(|it| it.column)).expect("memory can be written");
    let (before, after) = METRICS.split_at(METRICS_BEFORE_NOTES);
    for cell in &results.cells {
        let text = |(_, read): &TextColumn| spreadsheet_text(read(cell).unwrap_or_default());
        let number = |metric: &Metric| {
            let value = cell.measured.as_ref().and_then(|measured| metric.of(measured));
            value.map(|value| value.to_string()).unwrap_or_default()
        };
        let row = (NAMES.iter().map(text).chain([cell.key.spp.to_string()]))
            .chain(before.iter().map(number))
            .chain(NOTES.iter().map(text))
            .chain(after.iter().map(number));
        writer.write_record(row).expect("memory can be written");
    }
    for_spreadsheets(writer.into_inner().expect("memory can be written"))
}
