//! The lines of an INI file. Every part is a slice of the text, so messages can give its place.

use crate::error::excerpt;

pub struct Entry<'a> {
    pub section: &'a str,
    pub key: &'a str,
    pub value: &'a str,
}

/// The error is the slice at fault and a cause.
pub fn entries(text: &str) -> impl Iterator<Item = Result<Entry<'_>, (&str, String)>> {
    let mut section = "";
    text.lines().map(str::trim).filter_map(move |line| {
        if line.is_empty() || line.starts_with([';', '#']) || line.starts_with("//") {
            return None;
        }
        if let Some(heading) = line.strip_prefix('[') {
            let Some((name, _)) = heading.split_once(']') else {
                return Some(Err((line, "the section's bracket is not closed".to_owned())));
            };
            section = name.trim();
            return None;
        }
        let Some((key, value)) = line.split_once('=') else {
            let cause = format!("expected key = value or [Section], found \"{}\"", excerpt(line));
            return Some(Err((line, cause)));
        };
        Some(bare_value(value).map(|value| Entry { section, key: key.trim(), value }))
    })
}

/// A value without its quotes or the comment after it.
fn bare_value(written: &str) -> Result<&str, (&str, String)> {
    let value = written.trim();
    for (open, close) in [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')] {
        if let Some(rest) = value.strip_prefix(open) {
            let unclosed = || (value, "the quote is not closed".to_owned());
            let (inside, after) = rest.split_once(close).ok_or_else(unclosed)?;
            return match without_comment(after).trim() {
                "" => Ok(inside.trim()),
                extra => Err((extra, format!("unexpected \"{}\" after the quote", excerpt(extra)))),
            };
        }
    }
    Ok(without_comment(written).trim())
}

/// A semicolon starts a comment anywhere, as in Qt. `#` and `//` do after a space, since paths may
/// hold them.
fn without_comment(text: &str) -> &str {
    let starts = [";", " #", "\t#", " // ", "\t// "].map(|mark| text.find(mark));
    &text[..starts.into_iter().flatten().min().unwrap_or(text.len())]
}
