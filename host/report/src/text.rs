//! Figures and users' text, as each kind of output needs them.

/// `value` to three significant digits, or more before the point.
pub fn figure(value: f64) -> String {
    let magnitude = if value == 0.0 { 0.0 } else { value.abs().log10().floor() };
    match magnitude < -5.0 {
        true => format!("{value:.2e}"),
        false => format!("{value:.*}", (2.0 - magnitude).max(0.0) as usize),
    }
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        seconds if seconds < 1.0 => format!("{} ms", figure(seconds * 1e3)),
        seconds => format!("{} s", figure(seconds)),
    }
}

/// `1 cell`, `2 cells`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// One line that cannot drive a terminal.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A code span for a Markdown table. Nothing in one is markup, a link or a mention.
pub fn code_span(text: impl ToString) -> String {
    let text = one_line(&text.to_string()).replace('|', "\\|");
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Text that a spreadsheet will not run as a formula (OWASP, "CSV Injection").
pub fn spreadsheet_text(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}

/// The byte order mark makes Excel read names as UTF-8. It is left out where they are all ASCII,
/// since other readers take it for part of the first heading.
pub fn for_spreadsheets(csv: Vec<u8>) -> Vec<u8> {
    if csv.is_ascii() { csv } else { ["\u{feff}".as_bytes(), &csv].concat() }
}
