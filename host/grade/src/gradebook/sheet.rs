//! CSV files, as people type them and as spreadsheets save them.

use std::fmt::Display;
use std::path::Path;

use aalab_report::text::spreadsheet_text;

/// The rows under a header. Each has a cell for each heading, and may have more.
pub struct Sheet<'a> {
    path: &'a Path,
    pub separator: char,
    pub headings: Vec<String>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl<'a> Sheet<'a> {
    /// The header is the first row that `is_header` accepts, given its cells as [`fold`] leaves them.
    /// `None` if there is no such row.
    pub fn read(
        path: &'a Path,
        is_header: impl Fn(&[String]) -> bool,
    ) -> Result<Option<Self>, String> {
        let text = aalab_scene::read_text(path).map_err(|error| error.to_string())?;
        let mut sheet = Self { path, separator: ',', headings: Vec::new(), rows: Vec::new() };
        if let Some(index) = text.lines().position(|line| line.contains('\u{fffd}')) {
            return Err(sheet.error(index + 1, "this is not UTF-8; save the file as \"CSV UTF-8\""));
        }
        for separator in [',', ';', '\t'] {
            let mut rows = rows(&text, separator);
            let folded = |row: &Row| row.cells.iter().map(|cell| fold(cell)).collect::<Vec<_>>();
            let Some(first) = rows.iter().position(|row| is_header(&folded(row))) else { continue };
            let header = rows.drain(..=first).next_back().expect("the header is there");
            rows.retain(|row| folded(row) != folded(&header));
            for row in &mut rows {
                row.cells.resize(row.cells.len().max(header.cells.len()), String::new());
            }
            let last = rows.last().map_or(0, |row| row.line);
            let quotes =
                text.lines().skip(last.saturating_sub(1)).flat_map(|line| line.matches('"'));
            let runs_on = |row: &Row| row.cells.iter().any(|cell| cell.contains('\n'));
            if rows.last().is_some_and(runs_on) && quotes.count() % 2 == 1 {
                return Err(sheet.error(last, "a quote is not closed"));
            }
            (sheet.separator, sheet.headings, sheet.rows) = (separator, header.cells, rows);
            return Ok(Some(sheet));
        }
        Ok(None)
    }

    /// `name` is as [`fold`] leaves it.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.headings.iter().position(|heading| fold(heading) == name)
    }

    pub fn error(&self, line: usize, cause: impl Display) -> String {
        format!("{}:{line}: {cause}", self.path.display())
    }
}

/// The rows that hold anything.
fn rows(text: &str, separator: char) -> Vec<Row> {
    // To the parser, a quote after a space would be part of the cell.
    let is_spaced = text.lines().next().is_some_and(|line| line.contains(&format!("{separator} ")));
    let text = if is_spaced {
        text.replace(&format!("{separator} \""), &format!("{separator}\""))
    } else {
        text.to_owned()
    };
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator as u8);
    let row = |record: csv::StringRecord| {
        // A record's position is that of the empty lines before it.
        let position = record.position().expect("a reader gives positions");
        let skipped = text.bytes().skip(position.byte() as usize).take_while(|byte| *byte == b'\n');
        Row {
            line: position.line() as usize + skipped.count(),
            cells: record.iter().map(cell).collect(),
        }
    };
    let rows = builder.from_reader(text.as_bytes()).into_records().flatten().map(row);
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty())).collect()
}

/// Without the space around it, and the apostrophe that keeps `=1+1` from being a formula.
fn cell(text: &str) -> String {
    let text = text.trim();
    text.strip_prefix('\'').filter(|rest| spreadsheet_text(rest) == text).unwrap_or(text).to_owned()
}

/// Lower case, with one space for each run of spaces and underscores.
pub fn fold(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter == '_');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").to_lowercase()
}

/// A number of points, with a decimal point or comma. `1,000` could be either of two, and is none.
pub fn number(text: &str) -> Option<f64> {
    let text = text.replace('−', "-");
    let has_decimal_comma = text.split_once(',').is_some_and(|(_, rest)| rest.len() <= 2);
    let text = if has_decimal_comma { text.replace(',', ".") } else { text };
    text.parse().ok().filter(|number: &f64| number.abs() <= 1e6)
}
