//! A JSON tree whose values can say where they stand.
//!
//! Positions are not stored: a [`Node`] knows its way from the root, and the text is searched again
//! only when a message needs it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::{self, Write};
use std::ops::RangeInclusive;
use std::path::Path;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::excerpt;
use crate::loose_numbers::Padded;
use crate::{Place, SceneError, limits, nearest_name};

pub enum Json<'a> {
    Null,
    Boolean(bool),
    Number(f64),
    Text(Cow<'a, str>),
    List(Box<[Json<'a>]>),
    Object(Box<[(Cow<'a, str>, Json<'a>)]>),
}

impl Json<'_> {
    fn into_owned(self) -> Json<'static> {
        let owned = |text: Cow<str>| Cow::Owned(text.into_owned());
        match self {
            Self::Null => Json::Null,
            Self::Boolean(value) => Json::Boolean(value),
            Self::Number(value) => Json::Number(value),
            Self::Text(text) => Json::Text(owned(text)),
            Self::List(items) => Json::List(items.into_iter().map(Self::into_owned).collect()),
            Self::Object(entries) => Json::Object(
                entries.into_iter().map(|(key, value)| (owned(key), value.into_owned())).collect(),
            ),
        }
    }
}

/// Reads JSON, and also numbers such as `.5` and `1.`.
pub fn parse<'a>(text: &'a str, file: &Path) -> Result<Json<'a>, SceneError> {
    if text.trim().is_empty() {
        return Err(SceneError::new(file, None, "the file is empty"));
    }
    if let Ok(tree) = strict_tree(text) {
        return Ok(tree);
    }
    let padded = Padded::new(text);
    strict_tree(&padded.text).map(Json::into_owned).map_err(|error| {
        let lines = padded.text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let offset = padded.original_offset(offset);
        let place = Place::at_offset(text, offset, String::new());
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let found = text[text.floor_char_boundary(offset)..].chars().next();
        let cause = match found {
            _ if error.is_data() => cause.to_owned(),
            _ if error.is_eof() => "the file ends before its last bracket closes".to_owned(),
            Some('/' | '#') => "not valid JSON: comments are not allowed".to_owned(),
            Some('\'' | '“' | '”') => "not valid JSON: use straight double quotes".to_owned(),
            _ if cause == "invalid escape" => {
                r"not valid JSON: write a backslash in a path as \\ or /".to_owned()
            }
            _ => format!("not valid JSON: {cause}"),
        };
        SceneError::new(file, Some(place), cause)
    })
}

fn strict_tree(text: &str) -> serde_json::Result<Json<'_>> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    deserializer.disable_recursion_limit();
    // Each group is an object in a list, and a few more levels lie above and below the groups.
    let tree = Levels(2 * limits::NESTING + 8).deserialize(&mut deserializer)?;
    deserializer.end().map(|()| tree)
}

/// Builds a tree of at most this many levels.
#[derive(Clone, Copy)]
struct Levels(u32);

impl Levels {
    fn below<E: de::Error>(self) -> Result<Self, E> {
        let too_deep = || E::custom(format!("nested past the limit of {} groups", limits::NESTING));
        self.0.checked_sub(1).map(Self).ok_or_else(too_deep)
    }
}

impl<'a> DeserializeSeed<'a> for Levels {
    type Value = Json<'a>;

    fn deserialize<D: de::Deserializer<'a>>(self, deserializer: D) -> Result<Json<'a>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Levels {
    type Value = Json<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json<'a>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json<'a>, E> {
        Ok(Json::Boolean(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json<'a>, E> {
        Ok(Json::Number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json<'a>, E> {
        Ok(Json::Number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json<'a>, E> {
        Ok(Json::Number(value))
    }

    fn visit_borrowed_str<E>(self, value: &'a str) -> Result<Json<'a>, E> {
        Ok(Json::Text(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Json<'a>, E> {
        Ok(Json::Text(value.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut access: A) -> Result<Json<'a>, A::Error> {
        let below = self.below()?;
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(below)? {
            items.push(item);
        }
        Ok(Json::List(items.into()))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut access: A) -> Result<Json<'a>, A::Error> {
        let below = self.below()?;
        let mut entries = Vec::new();
        while let Some((Json::Text(key), value)) = access.next_entry_seed(below, below)? {
            entries.push((key, value));
        }
        Ok(Json::Object(entries.into()))
    }
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// A value and the way to it.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub json: &'a Json<'a>,
    origin: Origin<'a>,
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    Root { file: &'a Path, text: &'a str },
    Child { parent: &'a Node<'a>, step: Step<'a> },
}

impl<'a> Node<'a> {
    pub fn root(json: &'a Json<'a>, file: &'a Path, text: &'a str) -> Self {
        Self { json, origin: Origin::Root { file, text } }
    }

    fn child(&'a self, step: Step<'a>, json: &'a Json<'a>) -> Self {
        Self { json, origin: Origin::Child { parent: self, step } }
    }

    pub fn error(&self, cause: impl Into<String>) -> SceneError {
        let mut steps = Vec::new();
        let mut node = self;
        let (file, text) = loop {
            match node.origin {
                Origin::Root { file, text } => break (file, text),
                Origin::Child { parent, step } => {
                    steps.push(step);
                    node = parent;
                }
            }
        };
        let mut key = String::new();
        let padded = Padded::new(text);
        let mut part = padded.text.trim_start();
        for &step in steps.iter().rev() {
            let _ = match step {
                Step::Key(name) if key.is_empty() => write!(key, "{}", excerpt(name)),
                Step::Key(name) => write!(key, ".{}", excerpt(name)),
                Step::Index(index) => write!(key, "[{index}]"),
            };
            part = text_of_child(part, step).unwrap_or(part);
        }
        let offset = padded.original_offset(part.as_ptr().addr() - padded.text.as_ptr().addr());
        SceneError::new(file, Some(Place::at_offset(text, offset, shortened(key))), cause)
    }

    pub fn expected(&self, what: &str) -> SceneError {
        let found = match self.json {
            Json::Null => "null".to_owned(),
            Json::Boolean(value) => value.to_string(),
            Json::Number(value) => shown(*value),
            Json::Text(text) => format!("\"{}\"", excerpt(text)),
            Json::List(items) => format!("a list of {}", items.len()),
            Json::Object(_) => "an object".to_owned(),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    pub fn entries(&'a self) -> Result<impl Iterator<Item = (&'a str, Self)>, SceneError> {
        let Json::Object(entries) = self.json else { return Err(self.expected("an object")) };
        Ok(entries.iter().map(|(key, json)| (&**key, self.child(Step::Key(key), json))))
    }

    /// The value of a key. As in the course's reader, the last of two wins.
    pub fn get(&'a self, name: &str) -> Option<Self> {
        let Json::Object(entries) = self.json else { return None };
        let (key, json) = entries.iter().rfind(|(key, _)| key == name)?;
        Some(self.child(Step::Key(key), json))
    }

    pub fn require(&'a self, name: &str) -> Result<Self, SceneError> {
        self.get(name).ok_or_else(|| self.error(format!("\"{name}\" is missing")))
    }

    /// Reads the value of a key, if it is there.
    pub fn optional<T>(
        &'a self,
        name: &str,
        read: impl FnOnce(&Self) -> Result<T, SceneError>,
    ) -> Result<Option<T>, SceneError> {
        self.get(name).as_ref().map(read).transpose()
    }

    pub fn items(&'a self) -> Result<impl ExactSizeIterator<Item = Self>, SceneError> {
        let Json::List(items) = self.json else { return Err(self.expected("a list")) };
        Ok(items.iter().enumerate().map(|(index, json)| self.child(Step::Index(index), json)))
    }

    pub fn text(&self) -> Result<&'a str, SceneError> {
        match self.json {
            Json::Text(text) => Ok(text),
            _ => Err(self.expected("a string")),
        }
    }

    pub fn boolean(&self) -> Result<bool, SceneError> {
        match self.json {
            Json::Boolean(value) => Ok(*value),
            _ => Err(self.expected("true or false")),
        }
    }

    /// The meaning of one of a fixed set of words.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, SceneError> {
        let word = self.text()?.trim();
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        found.map(|&(_, meaning)| meaning).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            let hint = nearest_name(word, names.iter().copied())
                .map_or_else(String::new, |nearest| format!("; the nearest is \"{nearest}\""));
            let (word, names) = (excerpt(word), names.join(", "));
            self.error(format!("\"{word}\" is not one of {names}{hint}"))
        })
    }

    /// A number, which may be written as a string, as the course's web editor does.
    pub fn number(&self, range: RangeInclusive<f64>) -> Result<f64, SceneError> {
        let value = match self.json {
            Json::Number(value) => Some(*value),
            Json::Text(text) => text.trim().parse().ok(),
            _ => None,
        };
        match value {
            // Adding zero turns -0 into 0, so that equal scenes hash alike.
            Some(value) if range.contains(&value) => Ok(value + 0.0),
            Some(_) => {
                let (low, high) = (shown(*range.start()), shown(*range.end()));
                Err(self.expected(&format!("a number from {low} to {high}")))
            }
            None => Err(self.expected("a number")),
        }
    }

    pub fn whole_number(&self, range: RangeInclusive<u32>) -> Result<u32, SceneError> {
        let value = self.number(f64::from(*range.start())..=f64::from(*range.end()))?;
        if value.fract() == 0.0 { Ok(value as u32) } else { Err(self.expected("a whole number")) }
    }

    pub fn numbers<const N: usize>(
        &self,
        range: RangeInclusive<f64>,
    ) -> Result<[f64; N], SceneError> {
        if !matches!(self.json, Json::List(items) if items.len() == N) {
            return Err(self.expected(&format!("a list of {N} numbers")));
        }
        let mut numbers = [0.0; N];
        for (number, item) in numbers.iter_mut().zip(self.items()?) {
            *number = item.number(range.clone())?;
        }
        Ok(numbers)
    }
}

/// Where a key such as `meshes[0].name` lies in valid JSON, or failing that, its nearest parent.
pub(crate) fn place_of(text: &str, key: &str) -> Place {
    let mut part = text.trim_start();
    for step in key.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
        match text_of_child(part, step.parse().map_or(Step::Key(step), Step::Index)) {
            Some(child) => part = child,
            None => break,
        }
    }
    Place::of_slice(text, part, excerpt(key))
}

fn text_of_child<'a>(text: &'a str, step: Step) -> Option<&'a str> {
    let raw: &RawValue = match step {
        Step::Key(key) => serde_json::from_str::<HashMap<String, _>>(text).ok()?.remove(key)?,
        Step::Index(index) => serde_json::from_str::<Vec<&RawValue>>(text).ok()?.get(index)?,
    };
    Some(raw.get())
}

/// Keeps both ends of a long way through nested groups.
fn shortened(key: String) -> String {
    let steps: Vec<_> = key.split('.').collect();
    if steps.len() <= 12 {
        return key;
    }
    format!("{}...{}", steps[..4].join("."), steps[steps.len() - 4..].join("."))
}

fn shown(value: f64) -> String {
    let is_plain = value == 0.0 || (1e-4..1e6).contains(&value.abs());
    if is_plain { value.to_string() } else { format!("{value:e}") }
}
