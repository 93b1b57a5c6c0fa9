//! Who is best, and how sure that is. `docs/ranking.md` states the method for readers.

mod board;
mod entrants;
mod motion;
mod pareto;
mod released;
mod sharpness;
mod sweeps;
mod ties;
pub(crate) mod wording;

use std::collections::BTreeMap;

use aalab_results::{Board, BoardId, Measurements, PluginKind, RankBy, Results};
pub use board::reorder;
pub use pareto::ParetoPoint;
use serde::Serialize;
pub use sweeps::RankedSweep;

/// Keeps a loss of zero from swallowing a geometric mean. It is a little over the visible error of
/// rounding to 8 bits.
const LEAST_LOSS: f64 = 1e-5;

/// A smaller visible error is the rounding of floats.
const LEAST_VISIBLE: f64 = 1e-8;

/// The budget of time, in yardsticks. Most filters cost about one, and so stay clear of the limit.
const TIME_BUDGET: f64 = 2.0;

/// A run's boards with all that is said of them, for the pages and the summaries.
#[derive(Clone, Debug, Serialize)]
pub struct Rankings {
    /// By count, then by id. The pairs come twice: at equal rays, then at equal time.
    pub boards: Vec<Standings>,
    /// The count that summaries show: the middle one, where a sweep has neighbours on both sides.
    pub headline_spp: Option<u32>,
    /// Every pair at every count as it was run, fastest first. Empty unless times are comparable.
    pub pareto: Vec<ParetoPoint>,
}

/// One board, and its words.
#[derive(Clone, Debug, Serialize)]
pub struct Standings {
    #[serde(flatten)]
    pub board: Board,
    pub title: &'static str,
    pub question: &'static str,
    /// How its entries were measured, in a sentence.
    pub conditions: String,
    /// What it ranks; `None` for pairs and for methods in motion.
    pub kind: Option<PluginKind>,
    /// The answer to the question in a sentence, by each measure that the board has.
    pub answers: BTreeMap<RankBy, String>,
    pub sweeps: Vec<RankedSweep>,
    /// What would change with each filter at its best sharpness, in a sentence.
    pub at_best_sharpness: BTreeMap<RankBy, String>,
}

impl Rankings {
    pub fn new(results: &Results) -> Self {
        let boards = match results.boards.is_empty() && results.run.shard.is_none() {
            true => released::boards(results),
            false => results.boards.clone(),
        };
        let mut counts: Vec<u32> = boards.iter().map(|board| board.spp).collect();
        counts.dedup();
        let pareto = pareto::points(&boards);
        let by_cost = |mut board: Board| {
            let equal_time = board.equal_time.take().map(|board| *board);
            std::iter::once(board).chain(equal_time)
        };
        let mut boards: Vec<_> = boards.into_iter().flat_map(by_cost).map(Standings::new).collect();
        for sweep in &results.sweeps {
            let mut shown_at = Vec::new();
            for Standings { board, sweeps, .. } in &mut boards {
                // Pairs mix in a partner's error, so they serve only where no board isolates the plugin.
                if (board.id != BoardId::Pairs || !shown_at.contains(&board.spp))
                    && let Some(ranked) = RankedSweep::new(sweep, board)
                {
                    sweeps.push(ranked);
                    shown_at.push(board.spp);
                }
            }
        }
        Self { boards, headline_spp: counts.get(counts.len() / 2).copied(), pareto }
    }

    /// The boards that summaries show.
    pub fn headline(&self) -> impl Iterator<Item = &Standings> {
        self.boards.iter().filter(|standings| Some(standings.board.spp) == self.headline_spp)
    }
}

impl Standings {
    fn new(board: Board) -> Self {
        let answer = |rank_by| {
            let costs = (board.id == BoardId::Motion).then(|| motion::costs(&board, rank_by));
            Some((
                rank_by,
                wording::answer(&board, rank_by)? + &costs.flatten().unwrap_or_default(),
            ))
        };
        let sharpened = |rank_by| Some((rank_by, sharpness::remark(&board, rank_by)?));
        let (title, question) = wording::title_and_question(&board);
        Self {
            title,
            question,
            conditions: wording::conditions(&board),
            kind: match board.id {
                BoardId::Filters | BoardId::Magnification => Some(PluginKind::Filter),
                BoardId::PixelKernels => Some(PluginKind::Kernel),
                BoardId::Pairs | BoardId::Motion => None,
                _ => Some(PluginKind::Sampler),
            },
            answers: RankBy::ALL.into_iter().filter_map(answer).collect(),
            sweeps: Vec::new(),
            at_best_sharpness: RankBy::ALL.into_iter().filter_map(sharpened).collect(),
            board,
        }
    }

    /// What follows the answer in a summary, by the measure that the run chose.
    pub fn remarks(&self) -> impl Iterator<Item = &str> {
        let all = self.sweeps.iter().map(|sweep| &sweep.answers).chain([&self.at_best_sharpness]);
        all.filter_map(|by_measure| by_measure.get(&self.board.rank_by)).map(String::as_str)
    }

    /// The answer by the measure that the run chose.
    pub fn answer(&self) -> &str {
        self.answers.get(&self.board.rank_by).map_or("Nothing is ranked.", String::as_str)
    }
}

/// Every board that the measurements and the run's sequences support, by count and then by id.
pub fn boards(results: &Results, measurements: &Measurements) -> Vec<Board> {
    let mut boards = entrants::boards(results, measurements);
    boards.extend(results.run.spp.iter().filter_map(|spp| motion::board(results, *spp)));
    boards.sort_by_key(|board| board.spp);
    boards
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// A method's loss on a board, from those on its scenes.
///
/// A faint error is seen as its square, so under a plain geometric mean the scenes where nobody sees
/// it would count double. The shift takes their weight away.
fn overall(losses: impl Iterator<Item = f64>, rank_by: RankBy) -> f64 {
    if rank_by != RankBy::Visible {
        return geometric_mean(losses, LEAST_LOSS);
    }
    let shifted = geometric_mean(losses.map(|loss| loss + LEAST_LOSS), LEAST_LOSS);
    (shifted - LEAST_LOSS).max(LEAST_VISIBLE)
}

/// Values under `least` count as that, so that a zero does not swallow the rest.
fn geometric_mean(values: impl Iterator<Item = f64>, least: f64) -> f64 {
    mean(values.map(|value| value.max(least).ln())).exp()
}
