//! `index.html`, which holds the first screen, and the data that the other views load when opened.

use std::collections::BTreeMap;

use aalab_results::{Cell, METRICS, PluginKind, Results, SceneGroup, SceneRecord, images};
use askama::Template;
use serde::Serialize;
use serde_json::{Value, json};

use crate::assets::{SCRIPTS, STYLES};
use crate::failures::{Failure, failures, tally};
use crate::focus::focus;
use crate::ranking::Rankings;
use crate::text;

/// The first screen spells out this many failures; the table of cells has all.
const MOST_FAILURES: usize = 50;

#[derive(Template)]
#[template(path = "index.html")]
struct Index<'a> {
    results: &'a Results,
    rankings: &'a Rankings,
    failures: Vec<Failure<'a>>,
    /// What the scripts need before any other file is loaded.
    outline: Value,
}

pub fn index(results: &Results, rankings: &Rankings) -> String {
    let outline = json!({
        "run": results.run,
        "scenes": results.scenes,
        "groups": [],
        "metrics": METRICS.iter().filter(|metric| metric.shown.is_some()).collect::<Vec<_>>(),
        "error_steps": images::ERROR_STEPS,
        "step_colours": images::heat_palette(images::ERROR_STEPS.len()),
    });
    let index = Index { results, rankings, failures: failures(results), outline };
    index.render().expect("formatting into a string cannot fail")
}

/// One script for each scene's cells, and one each for the plugins, their ranks and their analyses.
pub fn data_scripts(results: &Results, rankings: &Rankings) -> Vec<(String, Vec<u8>)> {
    let mut by_scene = BTreeMap::<&str, Vec<&Cell>>::new();
    for cell in &results.cells {
        by_scene.entry(&cell.key.scene).or_default().push(cell);
    }
    let scene = |(index, scene): (usize, &SceneRecord)| {
        #[derive(Serialize)]
        struct SceneData<'a> {
            focus: [f64; 2],
            cells: &'a [&'a Cell],
        }
        let cells = by_scene.get(&*scene.name).map_or(&[][..], Vec::as_slice);
        script(&format!("scene-{index}"), &SceneData { focus: focus(cells), cells })
    };
    let mut plugins = results.plugins.clone();
    let (mut samplers, mut filters) = (Vec::new(), Vec::new());
    for plugin in &mut plugins {
        samplers.extend(plugin.sampler_analysis.take().map(|found| (plugin.name.clone(), found)));
        filters.extend(plugin.filter_analysis.take().map(|found| (plugin.name.clone(), found)));
    }
    let others = [
        script("plugins", &plugins),
        script("ranks", rankings),
        script("samplers", &samplers),
        script("filters", &filters),
    ];
    results.scenes.iter().enumerate().map(scene).chain(others).collect()
}

fn script(name: &str, data: &impl Serialize) -> (String, Vec<u8>) {
    let json = serde_json::to_string(data).expect("results have only string keys");
    (format!("data/{name}.js"), format!("aalabData({json});\n").into_bytes())
}

impl Index<'_> {
    fn ci_url(&self) -> Option<&str> {
        let url = self.results.run.ci_url.as_deref()?;
        (url.starts_with("https://") || url.starts_with("http://")).then_some(url)
    }

    /// The groups that have scenes, and those with their places in the run.
    fn scenes_by_group(&self) -> Vec<(SceneGroup, Vec<(usize, &SceneRecord)>)> {
        let members = |group| {
            let scenes = self.results.scenes.iter().enumerate();
            (group, scenes.filter(|(_, scene)| scene.group == group).collect::<Vec<_>>())
        };
        SceneGroup::ALL.into_iter().map(members).filter(|(_, scenes)| !scenes.is_empty()).collect()
    }

    fn seeds(&self) -> String {
        text::count(self.results.run.seeds as usize, "seed")
    }

    fn has_post(&self) -> bool {
        self.results.plugins.iter().any(|plugin| plugin.kind == PluginKind::Post)
    }

    fn has_sweep(&self) -> bool {
        self.results.run.spp.len() > 1 || self.results.run.seeds > 1
    }
}
