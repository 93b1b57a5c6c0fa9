use aalab_report::Rankings;
use aalab_report::ranking::{Cost, Score};
use aalab_results::{Results, SceneGroup, Status};

use crate::fixture::{Edit, assert_close, cell, places, run, standings};

fn sampler(results: &Results, cost: Cost, name: &str) -> Score {
    let entries = standings(results, cost).samplers.entries;
    entries.into_iter().find(|entry| entry.method.to_string() == name).unwrap().score
}

#[test]
fn an_easy_scene_weighs_as_much_as_a_hard_one() {
    let results = run([
        cell("hard", "a", "f", 0.2),
        cell("easy", "a", "f", 0.032),
        cell("hard", "b", "f", 0.4),
        cell("easy", "b", "f", 0.004),
    ]);
    let board = standings(&results, Cost::Rays).samplers;
    assert_eq!(places(&board), ["1 b", "2 a"]);
    assert_close(board.entries[0].score.error, 0.04);
    assert_close(board.entries[1].score.error, 0.08);
}

#[test]
fn extra_rays_win_nothing_and_spare_ones_earn_nothing() {
    let results = run([
        cell("s", "even", "f", 0.05),
        cell("s", "greedy", "f", 0.001).spending(4, 7.0),
        cell("s", "thrifty", "f", 0.06).spending(4, 1.0),
    ]);
    let found = standings(&results, Cost::Rays);
    assert_eq!(places(&found.samplers), ["1 even", "2 thrifty"]);
    assert_eq!(places(&found.pairs), ["1 even + f", "2 thrifty + f"]);
    assert_close(found.samplers.entries[1].score.error, 0.06);
    assert_close(found.samplers.over_budget[0].score.error, 0.001);
    assert_eq!(found.samplers.fitting_spp.unwrap(), "2,4");
}

#[test]
fn a_sweep_is_interpolated_on_its_own_power_law_but_a_pair_is_always_a_real_cell() {
    let curve =
        [(1, 2.0), (4, 8.0)].map(|(spp, rays)| cell("s", "a", "f", 0.4 / rays).spending(spp, rays));
    let results = run(curve.into_iter().chain([cell("s", "even", "f", 0.3)]));
    let score = sampler(&results, Cost::Rays, "a");
    assert_close(score.error, 0.1);
    assert_close(score.rays_per_pixel, 4.0);
    assert!(score.interpolated);
    let pair = &standings(&results, Cost::Rays).pairs.entries[0].score;
    assert_close(pair.error, 0.2);
    assert_eq!((pair.spp, pair.interpolated), (1, false));
}

#[test]
fn a_sampler_that_ignores_the_count_stands_as_it_was_measured() {
    let fixed = [1, 4, 16].map(|spp| cell("s", "fixed", "f", 0.06).spending(spp, 2.0));
    let results = run(fixed.into_iter().chain([cell("s", "even", "f", 0.3)]));
    for cost in [Cost::Rays, Cost::Time] {
        let score = sampler(&results, cost, "fixed");
        assert_close(score.error, 0.06);
        assert_eq!((score.spp, score.interpolated), (4, false));
    }
}

#[test]
fn rays_in_a_wide_kernels_margin_are_within_the_budget() {
    let results = run([
        cell("s", "a", "f", 0.1).with(|cell| cell.rays_per_pixel = 4.9),
        cell("s", "shared", "f", 0.2).spending(4, 2.0),
    ]);
    assert_eq!(places(&standings(&results, Cost::Rays).samplers), ["1 a", "2 shared"]);
}

#[test]
fn a_run_of_one_adaptive_sampler_still_ranks_its_filters() {
    let results = run([("f", 0.1, 10.0), ("g", 0.2, 9.0), ("h", 0.3, 11.0)]
        .map(|(filter, error, rays)| cell("s", "adaptive", filter, error).spending(4, rays)));
    assert_eq!(places(&standings(&results, Cost::Rays).filters), ["1 f", "2 g", "3 h"]);
}

#[test]
fn the_best_pair_at_equal_time_can_differ_from_that_at_equal_rays() {
    let pairs = [("slow", 0.04, 0.16), ("usual", 0.05, 0.011), ("poor", 0.2, 0.005)];
    let more = [("median", 0.1, 0.01), ("worst", 0.3, 0.005)];
    let results = run(pairs.iter().chain(&more).map(|&(filter, error, seconds)| {
        cell("s", "a", filter, error).with(|cell| cell.render_s = seconds)
    }));
    assert_eq!(places(&standings(&results, Cost::Rays).pairs)[0], "1 a + slow");
    let at_equal_time = standings(&results, Cost::Time).pairs;
    assert_close(at_equal_time.budget, 0.0115);
    assert_eq!(places(&at_equal_time)[0], "1 a + usual");
    assert_eq!(at_equal_time.over_budget[0].method.to_string(), "a + slow");
}

#[test]
fn failing_the_hard_scene_wins_nothing() {
    let results = run([
        cell("easy", "honest", "f", 0.02),
        cell("hard", "honest", "f", 0.3),
        cell("easy", "quitter", "f", 0.01),
        cell("hard", "quitter", "f", 0.0).ended(Status::Crashed),
    ]);
    let found = standings(&results, Cost::Rays);
    assert_eq!(places(&found.samplers), ["1 honest"]);
    assert_eq!(found.samplers.unranked[0].reason, "crashed on 1 of 2 scenes");
    assert_eq!(places(&found.pairs), ["1 honest + f"]);
    assert_eq!(Rankings::new(&results).groups[0].pareto.len(), 1);
}

#[test]
fn skipping_the_hard_partner_wins_nothing() {
    let results = run([
        cell("s", "honest", "good", 0.02),
        cell("s", "honest", "poor", 0.3),
        cell("s", "picky", "good", 0.03),
        cell("s", "picky", "poor", 0.0).ended(Status::Unsupported),
    ]);
    let board = standings(&results, Cost::Rays).samplers;
    assert_eq!(places(&board), ["1 honest", "2 picky"]);
    assert_close(board.entries[0].score.error, 0.02);
}

#[test]
fn a_broken_filter_changes_no_sampler() {
    let working = [cell("s", "a", "f", 0.02), cell("s", "b", "f", 0.03)];
    let broken = ["a", "b"].map(|name| cell("s", name, "broken", 0.0).ended(Status::Timeout));
    let found = standings(&run(working.into_iter().chain(broken)), Cost::Rays);
    assert_eq!(places(&found.samplers), ["1 a", "2 b"]);
    assert_eq!(places(&found.filters), ["1 f"]);
    assert_eq!(found.filters.unranked[0].reason, "timeout");
}

#[test]
fn samplers_with_no_partner_in_common_are_not_ranked_together() {
    let board = standings(&run([cell("s", "a", "f", 0.02), cell("s", "b", "g", 0.01)]), Cost::Rays)
        .samplers;
    assert_eq!((board.entries.len(), board.unranked.len()), (1, 1));
}

#[test]
fn filters_are_ranked_on_minified_pixels_of_textured_scenes_alone() {
    let minified = |filter, overall, error| {
        cell("floor", "a", filter, overall)
            .with(|cell| cell.minified.as_mut().unwrap().rmse = error)
    };
    let others = ["plain", "close-up"]
        .map(|scene| [cell(scene, "a", "f", 0.01), cell(scene, "a", "g", 0.5)]);
    let mut results = run([minified("f", 0.01, 0.09), minified("g", 0.02, 0.03)]
        .into_iter()
        .chain(others.concat()));
    results.scenes[1].textured = false;
    results.scenes[2].minified_share = 0.001;
    let board = standings(&results, Cost::Rays).filters;
    assert_eq!(board.scenes, ["floor"]);
    assert_eq!(places(&board), ["1 g", "2 f"]);
    assert_close(board.entries[0].score.error, 0.03);
}

#[test]
fn an_adaptive_partner_does_not_rescue_a_poor_filter() {
    let results = run([
        cell("s", "grid", "good", 0.02),
        cell("s", "grid", "poor", 0.03),
        cell("s", "adaptive", "good", 0.02).spending(4, 2.0),
        cell("s", "adaptive", "poor", 0.005).spending(4, 30.0),
    ]);
    let board = standings(&results, Cost::Rays).filters;
    assert_eq!(places(&board), ["1 good", "2 poor"]);
    assert_close(board.budget, 4.0);
}

#[test]
fn a_zero_error_or_time_leaves_every_figure_finite() {
    let results = run([
        cell("s", "exact", "f", 0.0).with(|cell| cell.render_s = 0.0),
        cell("s", "rough", "f", 0.1),
        cell("blank", "exact", "f", 0.0),
        cell("blank", "rough", "f", 0.0),
    ]);
    let board = standings(&results, Cost::Rays).samplers;
    assert_eq!(places(&board), ["1 exact", "2 rough"]);
    assert_eq!(board.scenes, ["s"]);
    let json = serde_json::to_string(&Rankings::new(&results)).unwrap();
    for figure in ["error", "margin", "render_s", "rays_per_pixel"] {
        assert!(!json.contains(&format!("\"{figure}\":null")), "{json}");
    }
}

#[test]
fn errors_closer_than_the_truths_noise_tie_but_ties_do_not_chain() {
    let mut results =
        run([("a", 0.100), ("b", 0.103), ("c", 0.106)]
            .map(|(name, error)| cell("s", name, "f", error)));
    assert_eq!(places(&standings(&results, Cost::Rays).samplers), ["1 a", "2 b", "3 c"]);
    results.scenes[0].truth_noise = 0.004;
    assert_eq!(places(&standings(&results, Cost::Rays).samplers), ["=1 a", "=1 b", "3 c"]);
}

#[test]
fn seed_noise_ties_until_more_scenes_average_it_down() {
    // Each RMSE has a standard error of 2%, so one scene resolves 5.5% and four resolve 2.8%.
    let noisy = |scene: usize, name, error: f64| {
        cell(&scene.to_string(), name, "f", error)
            .with(|cell| cell.accuracy.mse_standard_error = 0.04 * error * error)
    };
    let on = |scenes| {
        let results =
            run((0..scenes).flat_map(|scene| [noisy(scene, "a", 0.100), noisy(scene, "b", 0.104)]));
        places(&standings(&results, Cost::Rays).samplers)
    };
    assert_eq!(on(1), ["=1 a", "=1 b"]);
    assert_eq!(on(4), ["1 a", "2 b"]);
}

#[test]
fn one_wide_margin_does_not_tie_those_that_plainly_differ() {
    let results = run([
        cell("s", "vague", "f", 0.095).with(|cell| cell.accuracy.mse_standard_error = 0.004),
        cell("s", "a", "f", 0.1),
        cell("s", "b", "f", 0.12),
    ]);
    assert_eq!(places(&standings(&results, Cost::Rays).samplers), ["=1 vague", "=1 a", "3 b"]);
}

#[test]
fn times_from_two_machines_rank_nothing() {
    let results = run([
        cell("s", "a", "f", 0.1),
        cell("s", "b", "f", 0.2).with(|cell| cell.machine = "other".into()),
    ]);
    let group = &Rankings::new(&results).groups[0];
    assert!(
        !group.times_comparable && group.pareto.is_empty() && group.at(4, Cost::Time).is_none()
    );
    assert_eq!(places(&group.at(4, Cost::Rays).unwrap().samplers), ["1 a", "2 b"]);
}

#[test]
fn path_traced_scenes_rank_apart_and_name_no_filter_without_textures() {
    let errors = [("floor", "a", 0.1), ("floor", "b", 0.2), ("box", "a", 0.9), ("box", "b", 0.1)];
    let mut results = run(errors.iter().flat_map(|&(scene, name, error)| {
        ["f", "g"].map(|filter| cell(scene, name, filter, error))
    }));
    (results.scenes[1].group, results.scenes[1].textured) = (SceneGroup::Path, false);
    let groups = Rankings::new(&results).groups;
    assert_eq!(places(&groups[0].standings[0].samplers), ["1 a", "2 b"]);
    assert_eq!(places(&groups[1].standings[0].pairs), ["1 b", "2 a"]);
    assert!(groups[1].standings[0].filters.entries.is_empty());
}

#[test]
fn a_post_process_competes_as_a_pair_but_not_for_its_sampler() {
    let mut denoised = cell("s", "b", "f", 0.01);
    denoised.key.post = Some("denoise".into());
    let found =
        standings(&run([cell("s", "a", "f", 0.1), cell("s", "b", "f", 0.2), denoised]), Cost::Rays);
    assert_eq!(places(&found.samplers), ["1 a", "2 b"]);
    assert_eq!(places(&found.pairs)[0], "1 b + f + denoise");
}

#[test]
fn the_front_is_exactly_the_points_that_nothing_beats() {
    let cells = (0..60_u32).map(|index| {
        let [error, seconds] = [37, 53].map(|step| f64::from(1 + index * step % 61) / 100.0);
        cell("s", &index.to_string(), "f", 0.62 - error).with(|cell| cell.render_s = seconds)
    });
    let points = &Rankings::new(&run(cells)).groups[0].pareto;
    for point in points {
        let is_beaten =
            points.iter().any(|other| other.render_s < point.render_s && other.error < point.error);
        assert_eq!(point.on_front, !is_beaten, "{point:?}");
    }
    assert!(points.iter().filter(|point| point.on_front).count() > 2);
}
