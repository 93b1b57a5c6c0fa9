//! A path as it is typed in a spec, where a comma parts plugins and `:name=` starts a setting.

const ESCAPES: [(&str, char); 3] = [("%2C", ','), ("%3A", ':'), ("%25", '%')];

/// Whether what follows a colon is a setting, and not the rest of a path such as `C:\points.dat`.
pub fn starts_setting(text: &str) -> bool {
    let is_key = |key: &str| key.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
    text.split_once('=').is_some_and(|(key, _)| is_key(key.trim()))
}

/// Undoes the escapes. Any other `%` stands for itself.
pub(crate) fn path_from_text(text: &str) -> String {
    // Windows's "Copy as path" adds quotes.
    let mut rest = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text);
    let mut path = String::new();
    while let Some(first) = rest.chars().next() {
        let (length, letter) = escape_at(rest).map_or((first.len_utf8(), first), |it| (3, it));
        path.push(letter);
        rest = &rest[length..];
    }
    path
}

/// Escapes only what would be misread.
pub(crate) fn text_of_path(path: &str) -> String {
    let mut text = String::new();
    for (at, letter) in path.char_indices() {
        let is_misread = match letter {
            ':' => starts_setting(&path[at + 1..]),
            '%' => escape_at(&path[at..]).is_some(),
            _ => true,
        };
        match ESCAPES.iter().find(|escape| escape.1 == letter && is_misread) {
            Some((escape, _)) => text.push_str(escape),
            None => text.push(letter),
        }
    }
    text
}

fn escape_at(text: &str) -> Option<char> {
    let start = text.get(..3)?;
    ESCAPES.iter().find(|escape| escape.0.eq_ignore_ascii_case(start)).map(|escape| escape.1)
}
