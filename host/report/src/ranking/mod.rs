//! Who is best, and how sure that is. `docs/report.md` states the method for readers.

mod board;
mod comparison;
mod curve;
mod group_cells;
mod pareto;

use aalab_results::{Cell, Results, SceneGroup};
pub use board::{Board, Entry, SLACK, Unranked};
use comparison::{Comparison, Ranked};
pub use curve::{Cost, Score};
use group_cells::GroupCells;
pub use pareto::ParetoPoint;
use serde::Serialize;

/// Everything that is ranked in a run.
#[derive(Clone, Debug, Serialize)]
pub struct Rankings {
    /// The groups that have a finished cell: texture scenes first.
    pub groups: Vec<GroupRanking>,
}

/// The rankings on one group of scenes.
#[derive(Clone, Debug, Serialize)]
pub struct GroupRanking {
    pub group: SceneGroup,
    /// Whether all times come from one kind of machine. If not, nothing is ranked by time.
    pub times_comparable: bool,
    /// For each requested sample count, ascending: at equal rays, then at equal time.
    pub standings: Vec<Standings>,
    /// Error against time for every method that finished every scene, fastest first.
    pub pareto: Vec<ParetoPoint>,
}

/// The leaderboards at one budget.
#[derive(Clone, Debug, Serialize)]
pub struct Standings {
    pub spp: u32,
    pub cost: Cost,
    pub samplers: Board,
    pub filters: Board,
    pub pairs: Board,
}

/// What is ranked: a sampler, a texture filter, or a pair with its post-process.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Method {
    pub sampler: Option<String>,
    /// `None` for a pair means that no scene has a texture, so any filter would do.
    pub filter: Option<String>,
    pub post: Option<String>,
}

/// A [`Method`] that borrows its names.
type MethodKey<'a> = [Option<&'a str>; 3];

impl From<MethodKey<'_>> for Method {
    fn from(key: MethodKey) -> Self {
        let [sampler, filter, post] = key.map(|name| name.map(str::to_owned));
        Self { sampler, filter, post }
    }
}

impl Rankings {
    pub fn new(results: &Results) -> Self {
        let groups = SceneGroup::ALL.map(|group| GroupCells::new(results, group));
        let groups = groups.iter().filter(|group_cells| !group_cells.scenes.is_empty());
        Self { groups: groups.map(GroupRanking::new).collect() }
    }
}

impl GroupRanking {
    fn new(group_cells: &GroupCells) -> Self {
        let times_comparable = group_cells.is_from_one_machine();
        let costs: &[Cost] =
            if times_comparable { &[Cost::Rays, Cost::Time] } else { &[Cost::Rays] };
        let standings = |&spp: &u32| {
            let comparisons = [Ranked::Samplers, Ranked::Filters, Ranked::Pairs]
                .map(|ranked| Comparison::new(group_cells, ranked, spp));
            costs.iter().map(move |&cost| {
                let [samplers, filters, pairs] =
                    comparisons.each_ref().map(|comparison| Board::new(comparison, cost));
                Standings { spp, cost, samplers, filters, pairs }
            })
        };
        Self {
            group: group_cells.group,
            times_comparable,
            standings: group_cells.spp.iter().flat_map(standings).collect(),
            pareto: if times_comparable { pareto::points(group_cells) } else { Vec::new() },
        }
    }

    pub fn at(&self, spp: u32, cost: Cost) -> Option<&Standings> {
        self.standings.iter().find(|standings| standings.spp == spp && standings.cost == cost)
    }

    /// Whether one pair is the best both at equal rays and at equal time.
    pub fn has_one_winner(&self, spp: u32) -> bool {
        let winner = |cost| Some(&self.at(spp, cost)?.pairs.entries.first()?.method);
        winner(Cost::Rays) == winner(Cost::Time)
    }

    /// The requested sample counts, ascending.
    pub fn spp(&self) -> Vec<u32> {
        let at_equal_rays = self.standings.iter().filter(|standings| standings.cost == Cost::Rays);
        at_equal_rays.map(|standings| standings.spp).collect()
    }

    /// The count that summaries show: the middle one, where a sweep has neighbours on both sides.
    pub fn headline_spp(&self) -> u32 {
        let spp = self.spp();
        spp[spp.len() / 2]
    }
}

impl Method {
    /// Whether `cell` is a render by this pair.
    pub fn made(&self, cell: &Cell) -> bool {
        self.sampler.as_ref() == Some(&cell.key.sampler)
            && self.filter.as_ref().is_none_or(|filter| *filter == cell.key.filter)
            && self.post == cell.key.post
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts = [&self.sampler, &self.filter, &self.post].into_iter().flatten();
        formatter.pad(&parts.map(String::as_str).collect::<Vec<_>>().join(" + "))
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

fn geometric_mean(values: impl Iterator<Item = f64>) -> f64 {
    mean(values.map(f64::ln)).exp()
}
