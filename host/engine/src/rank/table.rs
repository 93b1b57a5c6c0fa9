//! A CSV file of the pictures' counts, times and series.

use std::path::Path;

use aalab_grade::gradebook::sheet::{Row, Sheet, fold};
use anyhow::{Result, anyhow, bail};

use super::entrants::Entrant;
use super::numbers::{self, seconds_in};

/// Headings, with the surest first.
const FILES: [&str; 11] = [
    "file",
    "filename",
    "file name",
    "path",
    "file path",
    "image",
    "image name",
    "picture",
    "render",
    "output",
    "name",
];
const COUNTS: [&str; 8] = [
    "spp",
    "samples",
    "samples per pixel",
    "samples/pixel",
    "sample count",
    "num samples",
    "count",
    "n",
];
const SERIES: [&str; 6] = ["renderer", "method", "technique", "integrator", "sampler", "group"];
const TIMES: [&str; 6] = ["time", "runtime", "rendertime", "duration", "elapsed", "seconds"];

pub struct Table<'a> {
    path: &'a Path,
    sheet: Sheet<'a>,
}

/// What a row says of one picture.
#[derive(Default, PartialEq)]
pub struct Entry {
    pub spp: Option<u32>,
    pub seconds: Option<f64>,
    pub series: Option<String>,
}

impl<'a> Table<'a> {
    /// `None` if no row has a heading for files and one for counts, times or series.
    pub fn read(path: &'a Path) -> Result<Option<Self>> {
        let is_header = |cells: &[String]| {
            let has = |headings: &[&str]| cells.iter().any(|cell| headings.contains(&&**cell));
            let has_time = cells.iter().any(|cell| time_unit(cell).is_some());
            has(&FILES) && (has(&COUNTS) || has(&SERIES) || has(&["series"]) || has_time)
        };
        let sheet = Sheet::read(path, is_header).map_err(|cause| anyhow!(cause))?;
        Ok(sheet.map(|sheet| Self { path, sheet }))
    }

    /// For each row that names one of `entrants`: which, what it says, and its file and line.
    pub fn entries(&self, entrants: &[&Entrant]) -> Result<Vec<(usize, Entry, String)>> {
        let sheet = &self.sheet;
        let columns = |headings: &[&str]| -> Vec<usize> {
            headings.iter().filter_map(|heading| sheet.column(heading)).collect()
        };
        let (files, mut rows) = (columns(&FILES), Vec::new());
        for row in &sheet.rows {
            let mut found = files.iter().map(|column| self.named(&row.cells[*column], entrants));
            match found.find(|matches| !matches.is_empty()).as_deref() {
                None => {}
                Some(&[index]) => rows.push((index, row)),
                Some(several) => {
                    let [first, second] = [0, 1].map(|at| entrants[several[at]].path.display());
                    let cause = format!("this row could mean {first} or {second}; give its path");
                    bail!(sheet.error(row.line, cause));
                }
            }
        }
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let (count, time) = (columns(&COUNTS).first().copied(), self.time_column()?);
        let series = sheet.column("series").map_or_else(|| columns(&SERIES), |column| vec![column]);
        // One time that can be read in only one way tells how to read the others.
        let mark = time.and_then(|(column, _)| {
            sheet.rows.iter().find_map(|row| numbers::decimal_mark(&row.cells[column]))
        });
        let entry = |row: &Row| {
            if row.cells[sheet.headings.len()..].iter().any(|cell| !cell.is_empty()) {
                return Err(
                    "this row has more cells than the header; quote a number with a comma".into()
                );
            }
            let is_blank = |text: &str| {
                ["", "-", "na", "n/a", "#n/a", "nan", "null", "none"].contains(&&*fold(text))
            };
            let cell = |column: usize| Some(&*row.cells[column]).filter(|text| !is_blank(text));
            let seconds = time.and_then(|(at, unit)| Some(numbers::seconds(cell(at)?, unit, mark)));
            let words: Vec<&str> =
                series.iter().map(|at| &*row.cells[*at]).filter(|it| !it.is_empty()).collect();
            Ok::<_, String>(Entry {
                spp: count.and_then(cell).map(numbers::count).transpose()?,
                seconds: seconds.transpose()?,
                series: (!words.is_empty()).then(|| words.join(" ")),
            })
        };
        let located = |(index, row): (usize, &Row)| match entry(row) {
            Ok(entry) => Ok((index, entry, format!("{}:{}", self.path.display(), row.line))),
            Err(cause) => Err(anyhow!(sheet.error(row.line, cause))),
        };
        rows.into_iter().map(located).collect()
    }

    /// The entrants that a cell names: by their path from the table, or else by the end of it.
    fn named(&self, text: &str, entrants: &[&Entrant]) -> Vec<usize> {
        let text = text.replace('\\', "/");
        let (path, lower) = (Path::new(&text), text.to_lowercase());
        let beside = self.path.parent().unwrap_or(path).join(path).canonicalize().ok();
        let ends_with = |place: &Path, end: &Path| {
            place.ends_with(end) || place.with_extension("").ends_with(end)
        };
        // A path that leads to another file means that file, whatever it is called.
        let is_elsewhere = beside.is_some() && path.components().count() > 1;
        let tests: [&dyn Fn(&Entrant) -> bool; 4] = [
            &|entrant| beside.is_some() && entrant.path.canonicalize().ok() == beside,
            &|entrant| entrant.path == path || entrant.name == text,
            &|entrant| {
                !is_elsewhere && ends_with(&entrant.place, path.strip_prefix(".").unwrap_or(path))
            },
            &|entrant| {
                let place = entrant.place.to_string_lossy().to_lowercase();
                !is_elsewhere && ends_with(Path::new(&place), Path::new(&lower))
            },
        ];
        let passing = |test: &dyn Fn(&Entrant) -> bool| -> Vec<usize> {
            (0..entrants.len()).filter(|at| !text.is_empty() && test(entrants[*at])).collect()
        };
        tests.into_iter().map(passing).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// Its place, and the seconds in its unit.
    fn time_column(&self) -> Result<Option<(usize, f64)>> {
        let headings = &self.sheet.headings;
        let all =
            headings.iter().enumerate().filter_map(|(at, it)| Some((at, time_unit(&fold(it))?)));
        let all: Vec<(usize, f64)> = all.collect();
        let is_plain =
            |word: &str| word == "render" || TIMES.contains(&word) || seconds_in(word).is_some();
        let plain = all.iter().filter(|(at, _)| words(&fold(&headings[*at])).all(is_plain));
        match (&all[..], &plain.copied().collect::<Vec<_>>()[..]) {
            ([], _) => Ok(None),
            ([only], _) | (_, [only]) => Ok(Some(*only)),
            ([first, second, ..], _) => bail!(
                "{}: both {:?} and {:?} are times; call the one to use \"time\", and the other not",
                self.path.display(),
                headings[first.0],
                headings[second.0]
            ),
        }
    }
}

fn words(heading: &str) -> impl Iterator<Item = &str> + Clone {
    heading.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty())
}

/// The seconds in the unit of a heading such as `time`, `render_s` or `Time (ms)`.
fn time_unit(heading: &str) -> Option<f64> {
    let unit = words(heading).last().and_then(seconds_in);
    // `samples/s` is a rate, and `h` a height.
    let is_other = heading.contains(" per ") || ["h", "m", "min"].contains(&heading);
    let is_named = words(heading).any(|word| TIMES.contains(&word));
    (!is_other && (is_named || unit.is_some() && !heading.contains('/')))
        .then(|| unit.unwrap_or(1.0))
}
