//! Finding the name that a user meant.

/// Letters and digits in lower case, cut short because edit distance is quadratic.
fn bare(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).take(64).collect()
}

/// The known name most like `name`, ignoring case and punctuation, if any is near enough that the
/// user may have meant it.
pub fn nearest_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = bare(name);
    let near = known.into_iter().filter(|candidate| is_near(&name, &bare(candidate)));
    let unlikeness = |candidate: &str| {
        let candidate = bare(candidate);
        let edits = strsim::osa_distance(&name, &candidate) as f64;
        edits / name.len().max(candidate.len()).max(1) as f64
            - strsim::jaro_winkler(&name, &candidate)
    };
    near.min_by(|a, b| unlikeness(a).total_cmp(&unlikeness(b)))
}

/// What to tell of an unknown key: the one that was meant or, failing that, all of them.
pub fn key_hint(key: &str, known: &[&str]) -> String {
    match nearest_name(key, known.iter().copied()) {
        Some(nearest) => format!("the nearest known key is \"{nearest}\""),
        None => format!("the keys here are {}", known.join(", ")),
    }
}

/// Whether two bare names differ in at most a third of their letters, or one is part of the other.
fn is_near(name: &str, known: &str) -> bool {
    let (short, long) = if name.len() < known.len() { (name, known) } else { (known, name) };
    strsim::osa_distance(name, known) <= long.chars().count() / 3
        || (name.len() >= 3 && known.starts_with(name))
        || (short.len() >= 4 && long.contains(short))
        || is_other_form(name, known)
}

/// Whether `name` is a slip for `known`, or another form of the same word. This is stricter than
/// [`nearest_name`], since it decides whether there is an error at all.
pub(crate) fn is_misspelling(name: &str, known: &str) -> bool {
    let (name, known) = (bare(name), bare(known));
    strsim::osa_distance(&name, &known) <= if known.len() < 8 { 1 } else { 2 }
        || is_other_form(&name, &known)
}

fn is_other_form(name: &str, known: &str) -> bool {
    let is_form_of = |long: &str, short: &str| {
        long.strip_prefix(short).is_some_and(|end| ["ion", "ions", "ing", "ping"].contains(&end))
    };
    is_form_of(name, known)
        || is_form_of(known, name.trim_end_matches('s'))
        || known.strip_suffix('e').is_some_and(|stem| is_form_of(name, stem))
}
