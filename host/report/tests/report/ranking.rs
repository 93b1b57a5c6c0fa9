use aalab_report::Rankings;
use aalab_report::ranking::{boards, reorder};
use aalab_results::{
    BATCHES, Board, BoardId, Cell, EntryOnScene, Figures, Measurement, Measurements, Method,
    RankBy, Reading, Reference, Results, Split, Status, Yardstick,
};

use crate::fixture::{Edit, assert_close, cell, run};

/// A sampler that spent 4 rays a pixel in 10 ms, with its error spread evenly.
pub fn entrant(scene: &str, name: &str, error: f64) -> Measurement {
    let split = Some(Split::of(error, [1.0, 2.0, 1.0]));
    let figures = Figures {
        visible_error: Some(error / 4.0),
        error,
        ssim: 1.0 - error,
        flip: error,
        split,
        in_motion: None,
    };
    let reading = Reading {
        on_scene: EntryOnScene {
            figures,
            spp: 4,
            rays_per_pixel: 4.0,
            render_s: 0.01,
            image: Some(String::new()),
            ..Default::default()
        },
        spent: 4.0,
        batches: RankBy::ALL.map(|rank_by| (rank_by, [1.0 / BATCHES as f32; BATCHES])).into(),
        ..Reading::default()
    };
    Measurement {
        board: BoardId::EdgeSamplers,
        scene: scene.into(),
        method: Method { sampler: Some(name.into()), ..Method::default() },
        spp: Some(4),
        reading: Ok(reading),
    }
}

pub fn with(mut entrant: Measurement, edit: impl FnOnce(&mut Reading)) -> Measurement {
    edit(entrant.reading.as_mut().unwrap());
    entrant
}

pub fn pair(scene: &str, filter: &str, error: f64, seconds: f64) -> Measurement {
    let mut entrant =
        with(entrant(scene, "a", error), |reading| reading.on_scene.render_s = seconds);
    (entrant.board, entrant.method.filter) = (BoardId::Pairs, Some(filter.into()));
    entrant
}

/// A run with these measurements, in which a plain render takes 10 ms.
pub fn ranked_after(
    entrants: impl IntoIterator<Item = Measurement>,
    edit: impl FnOnce(&mut Results),
) -> Results {
    let entrants: Vec<_> = entrants.into_iter().collect();
    let mut results = run(entrants.iter().map(|entrant| cell(&entrant.scene, "a", "f", 0.1)));
    results.scenes.iter_mut().for_each(|scene| scene.ideal = Some(Default::default()));
    edit(&mut results);
    let yardstick = |scene: &str| Yardstick {
        scene: scene.into(),
        spp: 4,
        render_s: 0.01,
        machine: String::new(),
    };
    let yardsticks = results.scenes.iter().map(|scene| yardstick(&scene.name)).collect();
    results.boards = boards(&results, &Measurements { entrants, yardsticks });
    results
}

fn board(entrants: impl IntoIterator<Item = Measurement>) -> Board {
    ranked_after(entrants, |_| ()).boards.remove(0)
}

/// Such as `["=1 a", "=1 b", "3 c"]`.
fn places(board: &Board) -> Vec<String> {
    let mark = |tied| if tied { "=" } else { "" };
    board
        .entries
        .iter()
        .map(|entry| format!("{}{} {}", mark(entry.tied), entry.rank, entry.name))
        .collect()
}

/// Its batches are too large and too small in turn, by this share.
fn uneven(entrant: Measurement, share: f32) -> Measurement {
    let shares =
        std::array::from_fn(|batch| (1.0 + share * [1.0, -1.0][batch % 2]) / BATCHES as f32);
    with(entrant, |reading| reading.batches.values_mut().for_each(|batches| *batches = shares))
}

#[test]
fn an_easy_scene_weighs_as_much_as_a_hard_one_and_the_parts_still_add_up() {
    let blurred = |reading: &mut Reading| {
        reading.on_scene.figures.split = Some(Split::of(0.4, [1.0, 0.0, 0.0]))
    };
    let board = board([
        entrant("hard", "a", 0.2),
        entrant("easy", "a", 0.032),
        with(entrant("hard", "b", 0.4), blurred),
        entrant("easy", "b", 0.004),
    ]);
    assert_eq!(places(&board), ["1 b", "2 a"]);
    assert_close(board.entries[1].figures.error, 0.08);
    let squares = board.entries[0].figures.split.unwrap().squares();
    for (square, share) in squares.into_iter().zip([0.625, 0.25, 0.125]) {
        assert_close(square, share * 0.04 * 0.04);
    }
}

#[test]
fn each_measure_has_its_own_order() {
    let blue = with(entrant("s", "blue", 0.2), |reading| {
        reading.on_scene.figures.visible_error = Some(0.01)
    });
    let mut board = board([entrant("s", "white", 0.1), blue]);
    assert_eq!(places(&board), ["1 blue", "2 white"]);
    reorder(&mut board, RankBy::Ssim);
    assert_eq!(places(&board), ["1 white", "2 blue"]);
}

#[test]
fn faint_visible_errors_keep_their_figures_and_their_order() {
    let faint = |name, visible| {
        with(entrant("s", name, 0.001), |reading| reading.on_scene.figures.visible_error = visible)
    };
    let board = board([faint("a", Some(4e-6)), faint("b", Some(1e-6))]);
    assert_eq!(places(&board), ["1 b", "2 a"]);
    assert_close(1e6 * board.entries[0].figures.visible_error.unwrap(), 1.0);
}

#[test]
fn a_scene_whose_errors_nobody_sees_does_not_decide_the_order() {
    let visible = |(scene, name, visible)| {
        with(entrant(scene, name, 0.01), |own| own.on_scene.figures.visible_error = Some(visible))
    };
    let errors = [("s", "a", 1e-3), ("s", "b", 1.2e-3), ("dark", "a", 4e-7), ("dark", "b", 1e-7)];
    assert_eq!(places(&board(errors.map(visible))), ["1 a", "2 b"]);
}

#[test]
fn pairs_of_plugins_with_no_randomness_do_not_tie() {
    let unsplit = |filter, error, batch: usize| {
        with(pair("floor", filter, error, 0.01), |reading| {
            reading.on_scene.figures.split = None;
            reading.batches.values_mut().for_each(|shares| shares[batch] = 0.5);
        })
    };
    for (is_fixed, expected) in [(true, [1, 2]), (false, [1, 1])] {
        let alone = |board, method| Measurement {
            board,
            method,
            ..with(entrant("floor", "a", 0.1), |reading| reading.is_fixed = true)
        };
        let filter = |name: &str| Method { filter: Some(name.into()), ..Method::default() };
        let results = ranked_after(
            [
                unsplit("ewa", 0.020, 0),
                unsplit("nearest", 0.021, 1),
                alone(BoardId::Filters, filter("ewa")),
                alone(BoardId::Filters, filter("nearest")),
                with(entrant("floor", "a", 0.1), |reading| reading.is_fixed = is_fixed),
            ],
            |_| (),
        );
        let pairs = results.boards.iter().find(|board| board.id == BoardId::Pairs).unwrap();
        assert_eq!(pairs.entries.iter().map(|entry| entry.rank).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_light_sampler_whose_error_lies_elsewhere_gets_the_usual_margin() {
    let entrants =
        [("a", 0.0100), ("b", 0.0101), ("c", 0.0102), ("d", 0.02)].map(|(name, error)| {
            let reading = with(entrant("s", name, error), |reading| {
                let share = if name == "d" { 2.0 } else { 10.0 * error as f32 };
                let batch = usize::from(name.as_bytes()[0] - b'a');
                reading.batches.values_mut().for_each(|shares| shares[batch] = share);
            });
            Measurement { board: BoardId::LightSamplers, ..reading }
        });
    assert_eq!(places(&board(entrants)), ["=1 a", "=1 b", "=1 c", "4 d"]);
}

#[test]
fn extra_rays_win_nothing_but_are_shown() {
    let board = board([
        entrant("s", "even", 0.05),
        with(entrant("s", "greedy", 0.001), |reading| reading.spent = 7.0),
    ]);
    assert_eq!(places(&board), ["1 even"]);
    assert_close(board.over_budget[0].figures.error, 0.001);
}

#[test]
fn a_pair_stands_at_its_lowered_count_for_rays_and_at_its_own_for_time() {
    let board = board([
        with(pair("s", "f", 0.01, 0.015), |reading| reading.spent = 12.0),
        with(pair("s", "f", 0.03, 0.005), |reading| {
            (reading.on_scene.spp, reading.spent) = (1, 3.0)
        }),
    ]);
    assert_close(board.entries[0].figures.error, 0.03);
    assert_close(board.equal_time.unwrap().entries[0].figures.error, 0.01);
}

#[test]
fn the_budget_of_time_is_the_same_whoever_is_entered() {
    for crowd in [1, 5] {
        let slow = (0..crowd).map(|index| pair("s", &format!("slow{index}"), 0.01, 0.5));
        let in_time = board(slow.chain([pair("s", "quick", 0.1, 0.019)])).equal_time.unwrap();
        assert_close(in_time.budget.unwrap(), 0.02);
        assert_eq!(places(&in_time), ["1 a + quick"]);
        assert_close(in_time.over_budget[crowd - 1].render_s, 0.5);
    }
}

#[test]
fn a_slow_pair_competes_in_time_at_a_lower_count_of_the_sweep() {
    let once = Measurement {
        spp: Some(1),
        ..with(pair("s", "slow", 0.02, 0.015), |reading| reading.on_scene.spp = 1)
    };
    let entrants = [pair("s", "slow", 0.01, 0.06), once, pair("s", "quick", 0.1, 0.01)];
    let rankings = Rankings::new(&ranked_after(entrants, |results| results.run.spp = vec![1, 4]));
    assert!(rankings.boards.last().unwrap().answer().starts_with("a + slow at 1 spp is best"));
}

#[test]
fn times_from_two_machines_rank_nothing() {
    let other = with(pair("s", "g", 0.2, 0.01), |reading| reading.machine = "other".into());
    let results = ranked_after([pair("s", "f", 0.1, 0.01), other], |_| ());
    assert!(results.boards[0].equal_time.is_none() && Rankings::new(&results).pareto.is_empty());
    assert_eq!(places(&results.boards[0]), ["1 a + f", "2 a + g"]);
}

#[test]
fn failing_the_hard_scene_wins_nothing() {
    let crashed = Measurement { reading: Err("crashed".into()), ..entrant("hard", "quitter", 0.0) };
    let board = board([
        entrant("easy", "honest", 0.02),
        entrant("hard", "honest", 0.3),
        entrant("easy", "quitter", 0.01),
        crashed,
    ]);
    assert_eq!(places(&board), ["1 honest"]);
    assert_eq!(board.unranked[0].reason, "crashed on 1 of 2 scenes");
}

#[test]
fn a_plugin_that_any_cell_blames_is_not_ranked() {
    let blame = |results: &mut Results| {
        results.cells.push(
            Cell { blamed: Some("racy".into()), ..cell("s", "racy", "f", 0.0) }
                .ended(Status::Invalid),
        );
    };
    let results = ranked_after([entrant("s", "racy", 0.01), entrant("s", "a", 0.1)], blame);
    assert_eq!(places(&results.boards[0]), ["1 a"]);
}

#[test]
fn a_blank_scene_dilutes_no_board() {
    assert_eq!(board([entrant("floor", "a", 0.1), entrant("blank", "a", 0.0)]).scenes, ["floor"]);
}

#[test]
fn pairs_name_no_filter_where_no_scene_has_a_texture() {
    let entrants = ["f", "g"].map(|filter| pair("s", filter, 0.1, 0.01));
    let results = ranked_after(entrants, |results| results.scenes[0].textured = false);
    assert_eq!(places(&results.boards[0]), ["1 a"]);
}

/// Shares that differ by 16% give the ratio a standard error of 0.16 / sqrt(15) / 2, or 2.07%.
#[test]
fn noise_ties_until_more_scenes_average_it_down() {
    let on = |scenes: usize| {
        let names = (0..scenes).map(|scene| scene.to_string());
        board(names.flat_map(|scene| {
            [uneven(entrant(&scene, "a", 0.100), 0.16), entrant(&scene, "b", 0.104)]
        }))
    };
    assert_eq!(places(&on(1)), ["=1 a", "=1 b"]);
    assert!((on(1).entries[1].places[&RankBy::Rmse].margin - 2.131 * 0.020_656).abs() < 1e-5);
    assert_eq!(places(&on(4)), ["1 a", "2 b"]);
}

#[test]
fn what_two_methods_share_is_no_reason_to_tie_and_neither_is_the_truths_noise() {
    let entrants =
        [("a", 0.100), ("b", 0.101)].map(|(name, error)| uneven(entrant("s", name, error), 0.9));
    let results = ranked_after(entrants, |results| results.scenes[0].truth_noise = 0.05);
    assert_eq!(places(&results.boards[0]), ["1 a", "2 b"]);
}

#[test]
fn fixed_patterns_tie_only_where_they_are_equal() {
    let fixed = |name, error, share| {
        with(uneven(entrant("s", name, error), share), |reading| reading.is_fixed = true)
    };
    let board = board([fixed("a", 0.1, 0.5), fixed("b", 0.1, 0.5), fixed("c", 0.101, -0.5)]);
    assert_eq!(places(&board), ["=1 a", "=1 b", "3 c"]);
}

#[test]
fn one_wide_margin_does_not_tie_those_that_plainly_differ() {
    let board = board([
        uneven(entrant("s", "vague", 0.095), 0.99),
        entrant("s", "a", 0.1),
        entrant("s", "b", 0.12),
    ]);
    assert_eq!(places(&board), ["=1 vague", "=1 a", "3 b"]);
}

#[test]
fn each_front_is_exactly_the_entries_that_nothing_beats() {
    let entrants = (0..60_u32).map(|index| {
        let [first, second] = [37, 53].map(|step| f64::from(1 + index * step % 61) / 100.0);
        let split = Some(Split { blur: 0.62 - first, aliasing: second, noise: 0.0 });
        let error = (0.62 - first).hypot(second);
        with(pair("s", &index.to_string(), error, 0.62 - second), |reading| {
            reading.on_scene.figures.split = split
        })
    });
    let results = ranked_after(entrants, |_| ());
    let entries = &results.boards[0].entries;
    let splits: Vec<_> = entries.iter().map(|entry| entry.figures.split.unwrap()).collect();
    for (entry, own) in entries.iter().zip(&splits) {
        assert_eq!(
            entry.on_front,
            !splits.iter().any(|other| other.blur < own.blur && other.aliasing < own.aliasing)
        );
    }
    let points = Rankings::new(&results).pareto;
    assert_eq!(points.len(), 60);
    for own in &points {
        let is_beaten = points.iter().any(|other| {
            other.render_s < own.render_s
                && other.values[&RankBy::Rmse] <= own.values[&RankBy::Rmse]
        });
        assert_eq!(own.on_front.contains(&RankBy::Rmse), !is_beaten, "{own:?}");
    }
}

#[test]
fn a_run_from_before_the_boards_ranks_its_pairs_against_truth() {
    let results = run([
        cell("s", "a", "f", 0.2),
        cell("s", "b", "f", 0.1),
        cell("s", "c", "f", 0.01).spending(4, 9.0),
    ]);
    let board = Rankings::new(&results).boards.remove(0).board;
    assert_eq!((board.reference, board.rank_by), (Reference::Truth, RankBy::Rmse));
    assert_eq!(places(&board), ["1 b + f", "2 a + f"]);
}
