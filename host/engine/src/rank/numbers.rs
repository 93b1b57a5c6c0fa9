//! Counts and times, as people type them and as spreadsheets save them.

/// What parts thousands, besides a point or a comma.
const SPACES: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\'', '’', '_'];

/// The seconds in a unit of time.
pub fn seconds_in(unit: &str) -> Option<f64> {
    Some(match &*unit.to_lowercase() {
        "ns" | "nanoseconds" => 1e-9,
        "us" | "µs" | "μs" | "microseconds" => 1e-6,
        "ms" | "msec" | "millis" | "milliseconds" => 1e-3,
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hr" | "hrs" | "hour" | "hours" => 3600.0,
        _ => return None,
    })
}

/// A whole number above zero. Since it has no fraction, `1,024` and `1.024` are the same.
pub fn count(text: &str) -> Result<u32, String> {
    let digits = text.to_lowercase().trim_end_matches("spp").replace(SPACES, "");
    let grouped = [',', '.'].into_iter().find(|mark| is_grouped(&digits, *mark));
    let mark = grouped.map(|mark| if mark == ',' { '.' } else { ',' }).or(decimal_mark(&digits));
    let value = number(&digits, mark).ok();
    let whole = value.filter(|value| value.fract() == 0.0 && (1.0..=4e9).contains(value));
    whole.map(|value| value as u32).ok_or_else(|| format!("{text:?} is not a count of samples"))
}

/// A time for a flag, in seconds unless it has a unit.
pub fn parse_seconds(text: &str) -> Result<f64, String> {
    seconds(text, 1.0, Some('.'))
}

/// Such as `1.5`, `250 ms`, `2m30s` or `0:02:30`. A bare number counts in `unit` seconds.
pub fn seconds(text: &str, unit: f64, mark: Option<char>) -> Result<f64, String> {
    let refusal = || format!("{text:?} is not a time above zero, such as 1.5, 250ms or 0:02:30");
    let read = |digits: &str| {
        number(&digits.replace(SPACES, ""), mark).map_err(|cause| cause.unwrap_or_else(refusal))
    };
    let mut total = 0.0;
    if text.contains(':') {
        for part in text.split(':') {
            total = 60.0 * total + read(part)?;
        }
    } else {
        let is_unit = |letter: char| letter.is_alphabetic() && !matches!(letter, 'e' | 'E');
        let mut rest = text;
        while !rest.is_empty() {
            let (digits, after) = rest.split_at(rest.find(is_unit).unwrap_or(rest.len()));
            let (word, after) =
                after.split_at(after.find(|it: char| !it.is_alphabetic()).unwrap_or(after.len()));
            let own_unit =
                if word.is_empty() && rest == text { Some(unit) } else { seconds_in(word) };
            total += read(digits)? * own_unit.ok_or_else(refusal)?;
            rest = after;
        }
    }
    if total.is_normal() { Ok(total) } else { Err(refusal()) }
}

/// The decimal mark, if the number can be read in only one way.
pub fn decimal_mark(text: &str) -> Option<char> {
    let digits = text.trim_end_matches(|letter: char| !letter.is_ascii_digit());
    let last = digits.chars().rfind(|letter| matches!(letter, '.' | ','))?;
    match (is_grouped(digits, last), digits.matches(last).count()) {
        (true, 1) => None,
        (true, _) => Some(if last == '.' { ',' } else { '.' }),
        (false, _) => Some(last),
    }
}

/// Whether `mark` could part the thousands of a whole number.
fn is_grouped(digits: &str, mark: char) -> bool {
    let Some((first, rest)) = digits.split_once(mark) else { return false };
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && rest.split(mark).all(|group| group.len() == 3 && is_digits(group))
}

/// With no known decimal `mark`, a point is one, and `1,234` is refused with its cause.
fn number(digits: &str, mark: Option<char>) -> Result<f64, Option<String>> {
    let mark = decimal_mark(digits).or(mark);
    if mark.is_none() && digits.contains(',') {
        let (small, large) = (digits.replace(',', "."), digits.replace(',', ""));
        return Err(Some(format!("{digits} could be {small} or {large}; write one of those")));
    }
    let (decimal, thousands) = if mark == Some(',') { (',', '.') } else { ('.', ',') };
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    if whole.contains(thousands) && !is_grouped(whole, thousands) {
        return Err(None);
    }
    let point = if fraction.is_empty() { "" } else { "." };
    let value = format!("{}{point}{fraction}", whole.replace(thousands, "")).parse::<f64>();
    value.ok().filter(|value| value.is_finite() && *value >= 0.0).ok_or(None)
}

#[test]
fn counts_and_times_read_in_any_spelling() {
    for text in ["1024", "1,024", "1.024", "1 024", "1024.0", "1.024,00", "1.024E+03", "1024 spp"] {
        assert_eq!(count(text), Ok(1024), "{text}");
    }
    assert!(["0", "-4", "1.5", "many", "1,02,4"].iter().all(|text| count(text).is_err()));
    for text in
        ["90", "90,0", "9.0E+01", "90 s", "90000ms", "1.5 min", "1m 30s", "1:30", "0:01:30.0"]
    {
        assert_eq!(seconds(text, 1.0, None), Ok(90.0), "{text}");
    }
    let by_mark = |text| [None, Some('.'), Some(',')].map(|mark| seconds(text, 1.0, mark).ok());
    assert_eq!(by_mark("1,250"), [None, Some(1250.0), Some(1.25)]);
    assert_eq!(by_mark("1.250"), [Some(1.25), Some(1.25), Some(1250.0)]);
    assert_eq!(by_mark("1,250.5"), [Some(1250.5); 3]);
    assert!(
        ["0", "-1", "nan", "inf", "3 days", "1m30"].iter().all(|text| parse_seconds(text).is_err())
    );
}
