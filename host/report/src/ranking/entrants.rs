//! Who stands on each board, on which scenes, and within what budget.

use std::collections::{BTreeMap, BTreeSet};

use aalab_results::{
    Board, BoardId, Cost, Measurement, Measurements, Method, PluginKind, RankBy, Reading,
    Reference, Results, SceneRecord, Unranked, Yardstick,
};

use super::board::{self, Contender, LEAST_SECONDS};
use super::{TIME_BUDGET, geometric_mean, ties};

/// A scene that every method renders this well says nothing. It is a fortieth of an 8-bit step.
const LEAST_ERROR: f64 = 1e-4;

/// The measurements for one board, at every count of the run.
struct Field<'a> {
    id: BoardId,
    results: &'a Results,
    /// The plugins that are at fault in some cell.
    blamed: BTreeSet<&'a str>,
    /// The plugins that are known to have no randomness.
    fixed: BTreeSet<(PluginKind, &'a str)>,
    scenes: Vec<&'a SceneRecord>,
    /// By method, then by scene.
    methods: BTreeMap<&'a Method, BTreeMap<&'a str, Vec<&'a Measurement>>>,
}

/// Every board that the measurements support, by count and then by id.
pub fn boards(results: &Results, measurements: &Measurements) -> Vec<Board> {
    let ids: BTreeSet<_> = measurements.entrants.iter().map(|entrant| entrant.board).collect();
    let fields = ids.into_iter().filter_map(|id| Field::new(id, results, &measurements.entrants));
    let fields: Vec<_> = fields.collect();
    let at_count = |&spp: &u32| {
        fields.iter().map(move |field| Board {
            equal_time: field.at_equal_time(spp, &measurements.yardsticks).map(Box::new),
            ..field.at_equal_rays(spp)
        })
    };
    results.run.spp.iter().flat_map(at_count).collect()
}

impl<'a> Field<'a> {
    fn new(id: BoardId, results: &'a Results, all: &'a [Measurement]) -> Option<Self> {
        let entrants = || all.iter().filter(move |entrant| entrant.board == id);
        let mut worst = BTreeMap::<&str, f64>::new();
        for entrant in entrants() {
            if let Ok(reading) = &entrant.reading {
                let worst = worst.entry(&entrant.scene).or_default();
                *worst = worst.max(reading.on_scene.figures.error);
            }
        }
        let mut scenes: Vec<_> =
            results.scenes.iter().filter(|scene| worst.contains_key(&*scene.name)).collect();
        prefer(&mut scenes, |scene| worst[&*scene.name] > LEAST_ERROR);
        let mut methods = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for entrant in entrants() {
            let by_scene = methods.entry(&entrant.method).or_default();
            by_scene.entry(&*entrant.scene).or_default().push(entrant);
        }
        let blamed = results.cells.iter().filter_map(|cell| cell.blamed.as_deref()).collect();
        // With no texture, a sampler's pairs are all one picture, and the first stands for them.
        if id == BoardId::Pairs && scenes.iter().all(|scene| !scene.textured) {
            let mut seen = BTreeSet::new();
            let mut usable = |method: &&Method| {
                !is_blamed(&blamed, method)
                    && seen.insert((method.sampler.clone(), method.post.clone()))
            };
            let firsts: BTreeSet<&Method> = methods.keys().copied().filter(&mut usable).collect();
            methods.retain(|method, _| {
                firsts.contains(method)
                    || !seen.contains(&(method.sampler.clone(), method.post.clone()))
            });
        }
        let fixed =
            if id == BoardId::Pairs { ties::fixed_plugins(all, &scenes) } else { BTreeSet::new() };
        (!scenes.is_empty()).then_some(Self { id, results, blamed, fixed, scenes, methods })
    }

    fn at_equal_rays(&self, spp: u32) -> Board {
        let budget = match self.id {
            BoardId::Filters | BoardId::Magnification => Some(1),
            BoardId::PixelKernels => None,
            _ => Some(spp),
        };
        let is_within = |reading: &Reading| budget.is_none_or(|budget| reading.is_within(budget));
        let mut board = self.empty_board(spp, Cost::Rays, budget.map(f64::from));
        let (mut within, mut over) = (Vec::new(), Vec::new());
        for method in self.methods.keys() {
            match (self.contender(method, spp, is_within), self.contender(method, spp, |_| true)) {
                (Ok(contender), _) => within.push(contender),
                (_, Ok(contender)) => over.push(contender),
                (_, Err(reason)) => board.unranked.push(unranked(method, reason)),
            }
        }
        self.filled(board, &within, &over)
    }

    /// Each pair stands at the best of the run's counts that it finishes in time.
    fn at_equal_time(&self, spp: u32, yardsticks: &[Yardstick]) -> Option<Board> {
        if self.id != BoardId::Pairs {
            return None;
        }
        let yardstick = |scene: &&SceneRecord| {
            yardsticks.iter().find(|found| found.scene == scene.name && found.spp == spp)
        };
        let yardsticks: Vec<_> = self.scenes.iter().map(yardstick).collect::<Option<_>>()?;
        let seconds = yardsticks.iter().map(|yardstick| yardstick.render_s);
        let budget = TIME_BUDGET * geometric_mean(seconds, LEAST_SECONDS);
        let mut machines: BTreeSet<_> = yardsticks.iter().map(|found| &found.machine).collect();
        let mut board = self.empty_board(spp, Cost::Time, Some(budget));
        let (mut within, mut over) = (Vec::new(), Vec::new());
        for method in self.methods.keys() {
            let as_run =
                |count| self.contender(method, count, |reading| reading.on_scene.spp == count);
            let asked = match as_run(spp) {
                Ok(asked) => asked,
                Err(reason) => {
                    board.unranked.push(unranked(method, reason));
                    continue;
                }
            };
            let counts: Vec<_> =
                self.results.run.spp.iter().flat_map(|count| as_run(*count)).collect();
            let readings = counts.iter().flat_map(|contender| &contender.readings);
            machines.extend(readings.map(|&reading| &reading.machine));
            let loss = |contender: &Contender| contender.loss(board.rank_by).unwrap_or_default();
            let in_time = counts.into_iter().filter(|contender| contender.seconds() <= budget);
            match in_time.min_by(|a, b| loss(a).total_cmp(&loss(b))) {
                Some(best) => within.push(best),
                None => over.push(asked),
            }
        }
        (machines.len() == 1).then(|| self.filled(board, &within, &over))
    }

    /// A method's first fitting reading on each scene, at one count of the run, or why it lacks one.
    fn contender(
        &self,
        method: &'a Method,
        spp: u32,
        fits: impl Fn(&Reading) -> bool,
    ) -> Result<Contender<'a>, String> {
        let (mut readings, mut cause) = (Vec::new(), None);
        for scene in &self.scenes {
            let entrants = self.methods[method].get(&*scene.name).into_iter().flatten();
            let outcomes = entrants.filter(|entrant| entrant.spp.is_none_or(|own| own == spp));
            let outcomes = outcomes.map(|&entrant| &entrant.reading);
            cause = cause.or(outcomes.clone().find_map(|outcome| outcome.as_ref().err()));
            readings.extend(outcomes.flatten().find(|reading| fits(reading)));
        }
        let (cause, scenes) = (cause.map_or("not run", String::as_str), self.scenes.len());
        let reason = match scenes - readings.len() {
            0 if is_blamed(&self.blamed, method) => "at fault in a cell".to_owned(),
            0 => {
                let is_fixed =
                    ties::is_fixed(&readings).unwrap_or_else(|| self.has_fixed_plugins(method));
                return Ok(Contender { method, readings, is_fixed });
            }
            missing => lacking(cause, missing, scenes),
        };
        Err(reason)
    }

    fn has_fixed_plugins(&self, method: &Method) -> bool {
        let is_textured = self.scenes.iter().any(|scene| scene.textured);
        ties::used_plugins(method, is_textured).all(|plugin| self.fixed.contains(&plugin))
    }

    fn empty_board(&self, spp: u32, cost: Cost, budget: Option<f64>) -> Board {
        let has_ideal = self.scenes.iter().all(|scene| scene.ideal.is_some());
        let entrants = self.methods.values().flat_map(BTreeMap::values).flatten();
        let mut figures =
            entrants.flat_map(|entrant| &entrant.reading).map(|one| one.on_scene.figures);
        let wanted = self.results.run.rank_by;
        Board {
            id: self.id,
            spp,
            reference: if has_ideal { Reference::Ideal } else { Reference::Truth },
            rank_by: if figures.all(|figures| figures.get(wanted).is_some()) {
                wanted
            } else {
                RankBy::Rmse
            },
            cost,
            budget,
            scenes: self.scenes.iter().map(|scene| scene.name.clone()).collect(),
            entries: Vec::new(),
            over_budget: Vec::new(),
            unranked: Vec::new(),
            equal_time: None,
        }
    }

    fn filled(&self, mut board: Board, within: &[Contender], over: &[Contender]) -> Board {
        board::fill(&mut board, within, over, self.results);
        if self.id == BoardId::Pairs && self.scenes.iter().all(|scene| !scene.textured) {
            let entries = board.entries.iter_mut().chain(&mut board.over_budget);
            for entry in entries {
                entry.method.filter = None;
                entry.name = entry.method.to_string();
            }
        }
        board
    }
}

/// Why a method that has no reading on `missing` of the scenes is not ranked.
pub(super) fn lacking(cause: &str, missing: usize, scenes: usize) -> String {
    match missing == scenes {
        true => cause.to_owned(),
        false => format!("{cause} on {missing} of {scenes} scenes"),
    }
}

fn unranked(method: &Method, reason: String) -> Unranked {
    Unranked { name: method.to_string(), method: method.clone(), reason }
}

/// Keeps the scenes that meet a condition, unless none does.
fn prefer(scenes: &mut Vec<&SceneRecord>, condition: impl Fn(&SceneRecord) -> bool) {
    if scenes.iter().any(|scene| condition(scene)) {
        scenes.retain(|scene| condition(scene));
    }
}

fn is_blamed(blamed: &BTreeSet<&str>, method: &Method) -> bool {
    method.plugins().any(|(_, name)| blamed.contains(name))
}
