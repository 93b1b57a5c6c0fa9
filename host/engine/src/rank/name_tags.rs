//! What a file's name says of its render, as in `cbox_64spp_1.5s` or `spp=64/seed3`.

use super::numbers::seconds_in;

/// A name cut into runs of letters, of digits, and of anything else.
pub struct Name<'a> {
    parts: Vec<&'a str>,
    /// Whether each part belongs to a count, a time or a seed.
    is_tag: Vec<bool>,
    pub spp: Option<u32>,
    pub seconds: Option<f64>,
}

#[derive(PartialEq)]
enum Class {
    Word,
    Number,
    Gap,
}

fn class_of(letter: char) -> Class {
    match letter {
        '0'..='9' => Class::Number,
        _ if letter.is_alphabetic() => Class::Word,
        _ => Class::Gap,
    }
}

impl<'a> Name<'a> {
    pub fn read(mut text: &'a str) -> Self {
        let mut parts = Vec::new();
        while let Some(first) = text.chars().next() {
            let end = text.find(|letter| class_of(letter) != class_of(first));
            let (part, rest) = text.split_at(end.unwrap_or(text.len()));
            parts.push(part);
            text = rest;
        }
        let mut name = Self { is_tag: vec![false; parts.len()], parts, spp: None, seconds: None };
        name.spp = name.take(&["spp", "samples"]).filter(|spp| *spp > 0);
        name.take(&["seed"]);
        name.seconds = name.take_time();
        name
    }

    /// The last number that is part of no tag.
    pub fn last_number(&self) -> Option<u32> {
        self.parts[(0..self.parts.len()).rfind(|at| self.is(*at, Class::Number))?].parse().ok()
    }

    /// What is left without the tags, and without the numbers that `is_dropped` picks.
    pub fn series(&self, is_dropped: impl Fn(&str) -> bool) -> String {
        let (mut series, mut gap) = (String::new(), "");
        for (at, part) in self.parts.iter().enumerate() {
            if self.is(at, Class::Gap) {
                gap = if gap.is_empty() || part.contains('/') { part } else { gap };
            } else if !(self.is_tag[at] || self.is(at, Class::Number) && is_dropped(part)) {
                series.extend([if series.is_empty() { "" } else { gap }, part]);
                gap = "";
            }
        }
        series
    }

    /// Whether there is such a part, of this class and in no tag.
    fn is(&self, at: usize, class: Class) -> bool {
        let first = self.parts.get(at).and_then(|part| part.chars().next());
        first.map(class_of) == Some(class) && !self.is_tag[at]
    }

    fn is_one_of(&self, at: usize, words: &[&str]) -> bool {
        self.is(at, Class::Word)
            && words.iter().any(|word| self.parts[at].eq_ignore_ascii_case(word))
    }

    /// The number beside one of `words`. One that touches the word is preferred, and then one
    /// that touches no other, so that `scene2_spp16` and `4spp_12s` read as they are meant.
    fn take(&mut self, words: &[&str]) -> Option<u32> {
        let word = (0..self.parts.len()).rfind(|at| self.is_one_of(*at, words))?;
        let beside = |steps: isize| word.wrapping_add_signed(steps);
        let fits = |&(steps, may_touch): &(isize, bool)| {
            let is_alone = !self.is(beside(steps + steps.signum()), Class::Word);
            let is_joined = steps.abs() == 1
                || self.is(beside(steps.signum()), Class::Gap)
                    && !self.parts[beside(steps.signum())].contains('/');
            self.is(beside(steps), Class::Number) && is_joined && (is_alone || may_touch)
        };
        let choices = [(-1, false), (1, false), (-1, true), (1, true), (2, false), (-2, false)];
        let number = beside(choices.into_iter().find(fits)?.0);
        let value = self.parts[number].parse().ok()?;
        self.is_tag[word.min(number)..=word.max(number)].fill(true);
        Some(value)
    }

    /// A number with a unit right after it, or one that follows the word `time`.
    fn take_time(&mut self) -> Option<f64> {
        let back = |at: usize, steps: usize| at.wrapping_sub(steps);
        let span_of = |last: usize| {
            let has_point = self.is(back(last, 2), Class::Number) && self.parts[last - 1] == ".";
            let first = if has_point { last - 2 } else { last };
            let label_at = back(first, 1 + usize::from(self.is(back(first, 1), Class::Gap)));
            let is_labelled = self.is_one_of(label_at, &["time"]);
            let unit = self.is(last + 1, Class::Word).then(|| seconds_in(self.parts[last + 1]));
            let start =
                if is_labelled || self.is_one_of(label_at, &["t"]) { label_at } else { first };
            let value: f64 = self.parts[first..=last].concat().parse().ok()?;
            match unit {
                // `1080h` and `3m` are more often sizes.
                Some(Some(unit)) if !self.is_one_of(last + 1, &["h", "m"]) || is_labelled => {
                    Some((start..=last + 1, value * unit))
                }
                None if is_labelled => Some((start..=last, value)),
                _ => None,
            }
        };
        let numbers = (0..self.parts.len()).rev().filter(|at| self.is(*at, Class::Number));
        let (mut span, mut seconds) = numbers.filter_map(span_of).next()?;
        // The minutes of `2m30s`.
        let minutes = back(*span.start(), 2);
        if self.is(minutes, Class::Number) && self.is_one_of(minutes + 1, &["m", "min"]) {
            seconds += 60.0 * self.parts[minutes].parse::<f64>().ok()?;
            span = minutes..=*span.end();
        }
        self.is_tag[span].fill(true);
        Some(seconds).filter(|seconds| seconds.is_normal())
    }
}

#[test]
fn names_read_as_they_are_meant() {
    for (text, series, spp, seconds) in [
        ("cbox_64spp", "cbox", Some(64), None),
        ("cbox64SPP", "cbox", Some(64), None),
        ("scene2_spp16", "scene2", Some(16), None),
        ("scene_2_spp_0016", "scene_2", Some(16), None),
        ("pt 16 spp denoised", "pt denoised", Some(16), None),
        ("pt_4spp_12s", "pt", Some(4), Some(12.0)),
        ("pt_spp4.12s", "pt", Some(4), Some(12.0)),
        ("pt-1.5s-8samples-seed3", "pt", Some(8), Some(1.5)),
        ("pt/spp=64/out_250ms", "pt/out", Some(64), Some(0.25)),
        ("bdpt_time_2.5", "bdpt", None, Some(2.5)),
        ("bdpt_2m30s", "bdpt", None, Some(150.0)),
        ("128spp", "", Some(128), None),
        ("frame_0004_1080h", "frame_0004_1080h", None, None),
        ("wasps3_2spheres", "wasps3_2spheres", None, None),
    ] {
        let name = Name::read(text);
        assert_eq!(
            (&*name.series(|_| false), name.spp, name.seconds),
            (series, spp, seconds),
            "{text}"
        );
    }
}
