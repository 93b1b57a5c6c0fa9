//! All that the pages show of a run, and the JSON in which they read it (`pages/types.ts`).

use std::collections::{BTreeMap, BTreeSet};

use aalab_results::{
    Board, Cell, KeptMeans, METRICS, Method, PictureRanking, PluginKind, Results, Verdict, images,
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::failures::{Failure, failures, tally};
use crate::focus::{Focus, focus};
use crate::ranking::{Rankings, Standings};
use crate::shadow_maps::ShadowContents;
use crate::showcase::Showcase;

/// Fields of `results.json` that no page reads, and that would be much of a single file.
const UNREAD: [&str; 4] = ["error_tiles", "diff", "truth", "pixels"];

pub struct Contents<'a> {
    pub results: &'a Results,
    pub rankings: &'a Rankings,
    /// In the order of the run's scenes.
    pub scenes: Vec<SceneContents<'a>>,
    /// In the order of the rankings' boards.
    pub boards: Vec<BoardContents<'a>>,
    pub shadow_maps: Vec<ShadowContents<'a>>,
    /// What `aalab rank` shows in place of all that.
    pub ranked: Option<&'a PictureRanking>,
}

#[derive(Serialize)]
pub struct SceneContents<'a> {
    pub focus: Focus,
    pub cells: Vec<&'a Cell>,
}

#[derive(Serialize)]
pub struct BoardContents<'a> {
    #[serde(flatten)]
    pub standings: &'a Standings,
    /// One for each of the board's scenes.
    pub focuses: Vec<Focus>,
    pub showcase: Option<Showcase<'a>>,
}

impl<'a> Contents<'a> {
    pub fn new(results: &'a Results, rankings: &'a Rankings) -> Self {
        let mut by_scene = BTreeMap::<&str, Vec<&Cell>>::new();
        for cell in &results.cells {
            by_scene.entry(&cell.key.scene).or_default().push(cell);
        }
        let scene = |name: &str| {
            let cells = by_scene.get(name).cloned().unwrap_or_default();
            let measured = cells.iter().filter_map(|cell| cell.measured.as_ref());
            let focus = focus(&results.run, measured.map(|cell| &*cell.error_tiles));
            SceneContents { focus, cells }
        };
        let scenes = results.scenes.iter().map(|record| scene(&record.name)).collect();
        let shadow_maps =
            results.shadow_maps.iter().map(|it| ShadowContents::new(&results.run, it));
        let (boards, shadow_maps) = (Vec::new(), shadow_maps.collect());
        let mut contents = Self { results, rankings, scenes, boards, shadow_maps, ranked: None };
        let board = |standings: &'a Standings| {
            let board = &standings.board;
            let focuses = (0..board.scenes.len()).map(|at| contents.board_focus(board, at));
            BoardContents { standings, focuses: focuses.collect(), showcase: Showcase::new(board) }
        };
        contents.boards = rankings.boards.iter().map(board).collect();
        contents
    }

    /// A board that shows cells looks where their scene does, so that one crop of each serves both.
    fn board_focus(&self, board: &Board, index: usize) -> Focus {
        let renders = || board.entries.iter().map(|entry| &entry.scenes[index]);
        let images: BTreeSet<&String> = renders().flat_map(|render| &render.image).collect();
        let shares_a_picture = |scene: &&SceneContents| {
            let mut measured = scene.cells.iter().filter_map(|cell| cell.measured.as_ref());
            measured.any(|cell| images.contains(&cell.image))
        };
        let place = self.results.scenes.iter().position(|scene| scene.name == board.scenes[index]);
        match place.map(|place| &self.scenes[place]).filter(shares_a_picture) {
            Some(scene) => scene.focus,
            None => focus(&self.results.run, renders().map(|render| &*render.error_tiles)),
        }
    }

    /// What a page needs before any other file is loaded.
    pub fn outline(&self, pixel_scripts: &[&str]) -> Value {
        let Results { run, scenes, cells, .. } = self.results;
        let failure = |Failure { subject, outcome, reason, log, command, cell, plugin }| {
            json!({
                "subject": subject, "outcome": outcome, "reason": reason, "log": log,
                "command": command,
                "cell": cell.map(|cell: &Cell| &cell.key),
                "plugin": plugin.map(|plugin| BTreeMap::from([(plugin.kind, &plugin.name)])),
            })
        };
        let counts = run.spp.iter().copied().chain(cells.iter().map(|cell| cell.key.spp));
        json!({
            "run": run,
            "scenes": scenes,
            "names": self.names(),
            "counts": counts.collect::<BTreeSet<_>>(),
            "metrics": METRICS,
            "columns": crate::cell_table::columns(),
            "draft_notice": crate::summary::draft_notice(self.results),
            "tally": tally(self.results),
            "failed_cells": cells.iter().filter(|cell| cell.verdict == Verdict::Fail).count(),
            "failures": failures(self.results).into_iter().map(failure).collect::<Vec<_>>(),
            "error_steps": images::ERROR_STEPS,
            "step_colours": images::heat_palette(images::ERROR_STEPS.len()),
            "pixel_scripts": pixel_scripts,
            "middle_frames": self.results.motion.as_ref().map(aalab_results::Motion::middle_references),
            "ranked": self.ranked.map(crate::ranked::outline),
        })
    }

    /// Every plugin that the run names, described or not, by kind and in the run's order.
    fn names(&self) -> BTreeMap<PluginKind, Vec<&str>> {
        use PluginKind::*;
        let described = self.results.plugins.iter().map(|plugin| (plugin.kind, &*plugin.name));
        let rendered = self.results.cells.iter().flat_map(|cell| cell.key.plugins());
        let ranked = self.rankings.boards.iter().flat_map(|Standings { board, .. }| {
            let entries = board.entries.iter().chain(&board.over_budget).map(|entry| &entry.method);
            entries.chain(board.unranked.iter().map(|entry| &entry.method))
        });
        let mut names =
            BTreeMap::from([Sampler, Filter, Kernel, Post, Temporal].map(|kind| (kind, vec![])));
        let mut seen = BTreeSet::new();
        for (kind, name) in described.chain(rendered).chain(ranked.flat_map(Method::plugins)) {
            names.entry(kind).or_default().extend(seen.insert((kind, name)).then_some(name));
        }
        names
    }

    /// What the views load when they are opened, by name.
    pub fn data(&self) -> Vec<(String, Value)> {
        let mut plugins = self.results.plugins.clone();
        let (mut samplers, mut filters) = (Vec::new(), Vec::new());
        for plugin in &mut plugins {
            let name = || plugin.name.clone();
            samplers.extend(plugin.sampler_analysis.take().map(|found| (name(), found)));
            filters.extend(plugin.filter_analysis.take().map(|found| (name(), found)));
        }
        #[derive(Serialize)]
        struct Boards<'a, Pareto> {
            boards: &'a [BoardContents<'a>],
            headline_spp: Option<u32>,
            pareto: Pareto,
            kept_means: &'a [KeptMeans],
            shadow_maps: &'a [ShadowContents<'a>],
        }
        let Rankings { headline_spp, pareto, .. } = self.rankings;
        let boards = Boards {
            boards: &self.boards,
            headline_spp: *headline_spp,
            pareto,
            kept_means: &self.results.kept_means,
            shadow_maps: &self.shadow_maps,
        };
        let named = [
            ("boards", trimmed(&boards)),
            ("motion", trimmed(&self.results.motion)),
            ("plugins", trimmed(&plugins)),
            ("samplers", trimmed(&samplers)),
            ("filters", trimmed(&filters)),
        ];
        let scenes = self.scenes.iter().enumerate();
        (named.into_iter().map(|(name, value)| (name.to_owned(), value)))
            .chain(scenes.map(|(index, scene)| (format!("scene-{index}"), trimmed(scene))))
            .collect()
    }
}

/// Without the [`UNREAD`] texts. It goes by way of text, or an `f32` would gain nine false digits.
fn trimmed(data: &impl Serialize) -> Value {
    fn trim(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(trim),
            Value::Object(fields) => {
                fields.retain(|name, value| !(value.is_string() && UNREAD.contains(&&**name)));
                fields.values_mut().for_each(trim);
            }
            _ => {}
        }
    }
    let text = serde_json::to_string(data).expect("results have only string keys");
    let mut value = serde_json::from_str(&text).expect("it was just written as JSON");
    trim(&mut value);
    value
}
