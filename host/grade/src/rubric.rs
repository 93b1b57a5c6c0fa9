//! Rubric files.

use std::path::{Path, PathBuf};

use aalab_results::Points;
use aalab_scene::json::{self, Json, Node};
use aalab_scene::{SceneError, nearest_name, read_text};
use serde::Serialize;

use crate::{Policy, Technique};

const FORMAT: u32 = 1;
const MOST_POINTS: f64 = 1e6;
const MOST_CRITERIA: usize = 100;
const KEYS: [&str; 7] = [
    "format",
    "name",
    "configs",
    "optionalFolders",
    "acceptBoxPrefilter",
    "slipPoints",
    "criteria",
];
const CRITERION_KEYS: [&str; 3] = ["name", "points", "technique"];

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
    pub(crate) criteria: Vec<(Points, Technique)>,
    pub left_to_a_person: Vec<Points>,
}

impl Rubric {
    /// The rubric of the CS1230 Antialias assignment.
    pub fn antialias() -> Self {
        let text = include_str!("../../../scenefiles/rubrics/antialias.json");
        Self::parse(text, Path::new("antialias.json")).expect("the bundled rubric is valid")
    }

    /// The bundled rubric of this name, or else the file at this path.
    pub fn named_or_load(name: &Path) -> Result<Self, SceneError> {
        if name == Path::new("antialias") { Ok(Self::antialias()) } else { Self::load(name) }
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
            },
            slip_points: root
                .optional("slipPoints", |node| node.number(0.0..=MOST_POINTS))?
                .unwrap_or(3.0),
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
                .map(|criterion| &criterion.0)
                .chain(&rubric.left_to_a_person);
            if earlier.any(|earlier| earlier.name == points.name) {
                return Err(item.error("an earlier criterion has this name"));
            }
            match item.optional("technique", |node| node.choice(&Technique::NAMES))? {
                Some(technique)
                    if rubric.criteria.iter().any(|criterion| criterion.1 == technique) =>
                {
                    return Err(item.error(
                        "an earlier criterion has this technique, so one fault would cost twice",
                    ));
                }
                Some(technique) => rubric.criteria.push((points, technique)),
                None => rubric.left_to_a_person.push(points),
            }
        }
        Ok(rubric)
    }
}

fn check_keys(object: &Node, known: &[&str]) -> Result<(), SceneError> {
    let mut seen = Vec::new();
    for (key, value) in object.entries()? {
        if !known.contains(&key) {
            let nearest = nearest_name(key, known.iter().copied()).unwrap_or_default();
            return Err(value.error(format!("unknown key; the nearest known one is \"{nearest}\"")));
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
