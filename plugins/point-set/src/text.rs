//! Reads points as text, one to a line.

use crate::points::{Points, Set, fraction};

/// What follows the `#` of a spreadsheet's error, which is no comment.
const CELL_ERRORS: [&str; 7] = ["N/A", "DIV/0!", "VALUE!", "REF!", "NAME?", "NUM!", "NULL!"];

/// A line of the file, with its number.
struct Line<'a> {
    number: usize,
    /// Without its comment.
    content: &'a str,
    starts_set: bool,
}

pub fn read(bytes: &[u8]) -> Result<Points, String> {
    // A byte order mark overrides UTF-8.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err("it is neither .npy nor text; save it as UTF-8, or with numpy.save".into());
    }
    let text = text.replace("\r\n", "\n");
    let lines: Vec<_> = text.split(['\n', '\r']).zip(1..).filter_map(Line::new).collect();
    let start = lines.iter().position(Line::has_points).ok_or("it holds no points")?;
    let (headers, lines) = lines.split_at(start);
    let is_header = |line: &Line| headers.iter().any(|header| header.content == line.content);
    let has_dots = lines.iter().any(|line| line.content.contains('.') && !is_header(line));

    let (mut values, mut numbers, mut starts, mut columns) = (Vec::new(), Vec::new(), vec![0], 0);
    for line in lines {
        if line.starts_set {
            starts.push(numbers.len());
        }
        if line.words().next().is_none() || (!line.has_points() && is_header(line)) {
            continue;
        }
        let (number, earlier) = (line.number, values.len());
        line.read(has_dots, &mut values).map_err(|why| format!("line {number}: {why}"))?;
        let found = values.len() - earlier;
        if numbers.is_empty() {
            columns = found;
        } else if found != columns {
            let (first, numbers) = (numbers[0], if found == 1 { "number" } else { "numbers" });
            return Err(format!(
                "line {number} has {found} {numbers}, but line {first} has {columns}"
            ));
        }
        numbers.push(number);
    }
    starts.push(numbers.len());
    starts.dedup();
    let sets: Vec<_> =
        starts.windows(2).map(|ends| Set { first: ends[0], count: ends[1] - ends[0] }).collect();

    let skipped = usize::from(columns > 1 && counts_rows(&values, columns));
    let mut coordinates = Vec::with_capacity(values.len());
    for (row, number) in values.chunks(columns).zip(numbers) {
        for &value in &row[skipped..] {
            coordinates.push(fraction(value).map_err(|why| format!("line {number}: {why}"))?);
        }
    }
    Ok(Points { dimensions: columns - skipped, coordinates, sets })
}

/// Whether the first column numbers the rows, as pandas and R write it.
fn counts_rows(values: &[f64], columns: usize) -> bool {
    let mut rows = values.iter().step_by(columns).zip(0..);
    values.len() >= 2 * columns
        && [0.0, 1.0].contains(&values[0])
        && rows.all(|(&value, row)| value == values[0] + f64::from(row))
}

impl<'a> Line<'a> {
    /// Gives nothing for a line that is blank or only a comment.
    fn new((text, number): (&'a str, usize)) -> Option<Self> {
        let is_error = |rest: &str| CELL_ERRORS.iter().any(|error| rest.starts_with(error));
        let parts = text.split_once('#').filter(|(_, rest)| !is_error(rest));
        let (content, comment) = parts.map_or((text, None), |(a, b)| (a, Some(b)));
        let mut line = Self { number, content: content.trim(), starts_set: false };
        let Some(first) = line.words().next() else {
            // A spreadsheet pads the line with its separators.
            let mut words = comment?.split(|letter: char| !letter.is_alphanumeric());
            let first = words.find(|word| !word.is_empty());
            line.starts_set = first.is_none_or(|word| word.eq_ignore_ascii_case("set"));
            return line.starts_set.then_some(line);
        };
        (!first.starts_with('%') && !first.starts_with("//")).then_some(line)
    }

    /// Split at all but commas, which may be decimal ones.
    fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let separates = |letter: char| {
            matches!(letter, ';' | '|' | '"' | '\'' | '(' | ')' | '[' | ']' | '\u{feff}')
                || letter.is_whitespace()
                || letter.is_control()
        };
        let words = self.content.split(separates).map(|word| word.trim_matches(','));
        words.filter(|word| !word.is_empty())
    }

    /// Whether it is meant for a point, sound or not, and is no title or header.
    fn has_points(&self) -> bool {
        let fields = || self.words().flat_map(|word| word.split(','));
        let is_fraction =
            |field: &str| number(field).is_some_and(|value| 0.0 < value && value < 1.0);
        // pandas names columns by their numbers, and some programs first give the counts.
        let numbers_columns = || {
            let count = fields().count();
            count > 1 && fields().zip(0..).all(|(field, column)| field == format!("{column}"))
        };
        let gives_counts = || {
            self.words().count() <= 2
                && self.words().all(|word| word.parse::<u32>().is_ok_and(|count| count > 1))
        };
        match fields().next() {
            Some(first) if number(first).is_some() => {
                let is_title = || {
                    number(first).is_some_and(|value| value > 1.0 && value.fract() == 0.0)
                        && fields().any(|field| field.chars().all(char::is_alphabetic))
                };
                !numbers_columns() && !gives_counts() && !is_title()
            }
            // A mistyped first number must not pass for a header.
            Some(first) => {
                (fields().skip(1).all(|field| number(field).is_some()) && fields().any(is_fraction))
                    || first.starts_with("0.")
                    || first.starts_with('#')
            }
            None => false,
        }
    }

    fn read(&self, file_has_dots: bool, values: &mut Vec<f64>) -> Result<(), String> {
        let not_a_number = |word: &str| format!("`{word:.40}` is not a number");
        let has_decimal_commas = !file_has_dots || self.content.contains([';', '\t']);
        for word in self.words() {
            if has_decimal_commas && word.matches(',').count() == 1 && !word.contains('.') {
                values.push(number(&word.replace(',', ".")).ok_or_else(|| not_a_number(word))?);
                continue;
            }
            for field in word.split(',').filter(|field| !field.is_empty()) {
                values.push(number(field).ok_or_else(|| not_a_number(field))?);
            }
        }
        Ok(())
    }
}

fn number(text: &str) -> Option<f64> {
    // Fortran writes a double's exponent with a D.
    text.parse().ok().or_else(|| text.replace(['D', 'd'], "e").parse().ok())
}
