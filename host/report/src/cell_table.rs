//! `cells.csv`.

use aalab_results::{Cell, METRICS, Metric, Results};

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

/// One row a cell.
pub fn csv(results: &Results) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let headings = (NAMES.iter().map(|column| column.0).chain(["spp"]))
        .chain(METRICS.iter().map(|metric| metric.column))
        .chain(NOTES.iter().map(|column| column.0));
    writer.write_record(headings).expect("memory can be written");
    for cell in &results.cells {
        let text = |(_, read): &TextColumn| spreadsheet_text(read(cell).unwrap_or_default());
        let number = |metric: &Metric| {
            let value = cell.measured.as_ref().and_then(|measured| metric.of(measured));
            value.map(|value| value.to_string()).unwrap_or_default()
        };
        let row = (NAMES.iter().map(text).chain([cell.key.spp.to_string()]))
            .chain(METRICS.iter().map(number))
            .chain(NOTES.iter().map(text));
        writer.write_record(row).expect("memory can be written");
    }
    for_spreadsheets(writer.into_inner().expect("memory can be written"))
}
