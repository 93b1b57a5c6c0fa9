//! Rubric files.

use std::path::{Path, PathBuf};

use aalab_results::Points;
use aalab_scene::json::{self, Json, Node};
use aalab_scene::{SceneError, key_hint, read_text};
use serde::Serialize;

use crate::{Policy, Technique};

const FORMAT: u32 = 2;
const MOST_POINTS: f64 = 1e6;
const MOST_CRITERIA: usize = 100;
const KEYS: [&str; 8] = [
    "format",
    "name",
    "configs",
    "optionalFolders",
    "acceptBoxPrefilter",
    "slipPoints",
    "partialCredit",
    "criteria",
];
const CRITERION_KEYS: [&str; 5] = ["name", "points", "technique", "techniques", "cases"];
const BUNDLED: [(&str, &str); 3] = [
    ("antialias", include_str!("../../../scenefiles/rubrics/antialias.json")),
    ("intersect", include_str!("../../../scenefiles/rubrics/intersect.json")),
    ("illuminate", include_str!("../../../scenefiles/rubrics/illuminate.json")),
];

/// What an assignment's points are given for.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rubric {
    pub name: String,
    /// The folder of the course that holds the assignment's configs.
    pub(crate) configs: PathBuf,
    /// An image whose reference is in a folder of one of these names may be left out at no cost.
    pub(crate) optional_folders: Vec<String>,
    pub policy: Policy,
    /// The cost of each slip that is the fault of no technique.
    pub(crate) slip_points: f64,
    /// The share that geometry or shading keeps where it is there but wrong.
    pub(crate) partial_credit: f64,
    pub(crate) criteria: Vec<Criterion>,
    pub left_to_a_person: Vec<Points>,
}

/// A line of the rubric that images decide. It has techniques or cases, and not both.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Criterion {
    pub points: Points,
    /// Those that the course shows share the points equally.
    pub techniques: Vec<Technique>,
    /// Names in lower case, in which `*` stands for anything.
    cases: Vec<String>,
}

impl Criterion {
    pub fn names(&self, case: &str) -> bool {
        let case = case.to_lowercase();
        self.cases.iter().any(|pattern| {
            let Some((head, tail)) = pattern.rsplit_once('*') else { return *pattern == case };
            let mut parts = head.split('*');
            let middle = case.strip_suffix(tail).and_then(|rest| rest.strip_prefix(parts.next()?));
            middle
                .and_then(|middle| {
                    parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1))
                })
                .is_some()
        })
    }
}

impl Rubric {
    /// The rubric of the CS1230 Antialias assignment.
    pub fn antialias() -> Self {
        Self::named_or_load(Path::new("antialias")).expect("the bundled rubric is valid")
    }

    /// The bundled rubric of this name, or else the file at this path.
    pub fn named_or_load(name: &Path) -> Result<Self, SceneError> {
        let is_named =
            |(bundled, _): &&(&str, &str)| name.as_os_str().eq_ignore_ascii_case(bundled);
        match BUNDLED.iter().find(is_named) {
            Some((_, text)) => Self::parse(text, name),
            None => Self::load(name),
        }
    }

    pub(crate) fn grades(&self, technique: Technique) -> bool {
        self.criteria.iter().any(|criterion| criterion.techniques.contains(&technique))
    }

    pub fn load(path: &Path) -> Result<Self, SceneError> {
        Self::parse(&read_text(path)?, path)
    }

    /// Reads `text` as if it were the file at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, SceneError> {
        let tree = json::parse(text, path)?;
        let root = Node::root(&tree, path, text);
        root.optional("format", |format| match format.whole_number(1..=u32::MAX)? {
            ..=FORMAT => Ok(()),
            _ => Err(format.error("this rubric is for a newer release of aalab")),
        })?;
        check_keys(&root, &KEYS)?;
        let words = |node: &Node| match node.text()?.trim() {
            "" => Err(node.error("this must not be empty")),
            words => Ok(words.to_owned()),
        };
        let folders = |list: &Node| list.items()?.map(|item| words(&item)).collect();
        let configs =
            root.optional("configs", words)?.unwrap_or_else(|| "template_inis".to_owned());
        let mut rubric = Self {
            name: words(&root.require("name")?)?,
            configs: configs.replace('\\', "/").into(),
            optional_folders: root.optional("optionalFolders", folders)?.unwrap_or_default(),
            policy: Policy {
                accepts_box_prefilter: root.optional("acceptBoxPrefilter", switch)?.unwrap_or(true),
                grades_antialiasing: false,
            },
            slip_points: root
                .optional("slipPoints", |node| node.number(0.0..=MOST_POINTS))?
                .unwrap_or(3.0),
            partial_credit: root
                .optional("partialCredit", |node| node.number(0.0..=1.0))?
                .unwrap_or(0.5),
            criteria: Vec::new(),
            left_to_a_person: Vec::new(),
        };
        let list = root.require("criteria")?;
        if !(1..=MOST_CRITERIA).contains(&list.items()?.len()) {
            return Err(list.expected(&format!("1 to {MOST_CRITERIA} criteria")));
        }
        for item in list.items()? {
            check_keys(&item, &CRITERION_KEYS)?;
            let points = Points {
                name: words(&item.require("name")?)?,
                points: item.require("points")?.number(0.0..=MOST_POINTS)?,
            };
            let mut earlier = rubric
                .criteria
                .iter()
                .map(|criterion| &criterion.points)
                .chain(&rubric.left_to_a_person);
            if earlier.any(|earlier| earlier.name == points.name) {
                return Err(item.error("an earlier criterion has this name"));
            }
            if CRITERION_KEYS[2..].iter().filter(|key| item.get(key).is_some()).count() > 1 {
                return Err(item.error("give only one of technique, techniques and cases"));
            }
            let technique = |node: &Node| node.choice(&Technique::NAMES);
            let mut techniques =
                item.optional("techniques", |list| some(list, technique))?.unwrap_or_default();
            techniques.extend(item.optional("technique", technique)?);
            let is_taken = |(index, one): (usize, &Technique)| {
                rubric.grades(*one) || techniques[..index].contains(one)
            };
            if techniques.iter().enumerate().any(is_taken) {
                return Err(item.error(
                    "an earlier criterion has this technique, so one fault would cost twice",
                ));
            }
            let pattern =
                |node: &Node| Ok(words(node)?.to_lowercase().trim_end_matches(".png").to_owned());
            let cases = item.optional("cases", |list| some(list, pattern))?.unwrap_or_default();
            rubric.policy.grades_antialiasing |= techniques.iter().any(|one| one.is_antialiasing());
            match techniques.is_empty() && cases.is_empty() {
                true => rubric.left_to_a_person.push(points),
                false => rubric.criteria.push(Criterion { points, techniques, cases }),
            }
        }
        Ok(rubric)
    }
}

/// A list that is not empty.
fn some<T>(
    list: &Node,
    read: impl Fn(&Node) -> Result<T, SceneError>,
) -> Result<Vec<T>, SceneError> {
    if list.items()?.len() == 0 {
        return Err(list.expected("at least one"));
    }
    list.items()?.map(|item| read(&item)).collect()
}

fn check_keys(object: &Node, known: &[&str]) -> Result<(), SceneError> {
    let mut seen = Vec::new();
    for (key, value) in object.entries()? {
        if !known.contains(&key) {
            return Err(value.error(format!("unknown key; {}", key_hint(key, known))));
        }
        if seen.contains(&key) {
            return Err(value.error("this key is given twice"));
        }
        seen.push(key);
    }
    Ok(())
}

fn switch(node: &Node) -> Result<bool, SceneError> {
    match node.json {
        Json::Boolean(value) => Ok(*value),
        Json::Text(_) => node.choice(&[("true", true), ("false", false)]),
        _ => Err(node.expected("true or false")),
    }
}
