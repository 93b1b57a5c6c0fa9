use std::collections::BTreeMap;

use aalab_report::{files, terminal_summary};
use aalab_results::images::error_tiles;
use aalab_results::{BrokenLibrary, Cell, Results, Status};

use crate::fixture::{Edit, cell, run};

fn text_files(results: &Results) -> BTreeMap<String, String> {
    files(results, |_| None)
        .into_iter()
        .map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()))
        .collect()
}

fn small_run() -> Results {
    let crashed = Cell {
        blamed: Some("broken".into()),
        command: "aalab render floor.json".into(),
        ..cell("floor", "broken", "ewa", 0.0)
    };
    run([
        cell("floor", "sobol", "ewa", 0.02).with(|cell| cell.render_s = 0.04),
        cell("floor", "sobol", "nearest", 0.08),
        cell("floor", "quincunx", "ewa", 0.05).spending(4, 2.0),
        cell("floor", "quincunx", "nearest", 0.2).spending(4, 2.0),
        cell("floor", "adaptive", "ewa", 0.01).spending(4, 12.0),
        cell("floor", "adaptive", "nearest", 0.04).spending(4, 12.0),
        crashed.ended(Status::Crashed),
    ])
}

#[test]
fn a_run_with_nothing_to_rank_still_has_a_report() {
    let only_crashes = run([cell("s", "a", "f", 0.0).ended(Status::Crashed)]);
    for results in [Results::default(), only_crashes] {
        let written = text_files(&results);
        assert!(written["index.html"].contains("id=\"outline\""));
        assert!(!written["data/boards.js"].contains("\"rank\""));
    }
}

#[test]
fn the_page_names_only_files_that_are_written() {
    let written = text_files(&small_run());
    let assets: Vec<&str> =
        written["index.html"].split('"').filter(|word| word.starts_with("assets/")).collect();
    assert_eq!(assets.len(), 2);
    assert!(assets.iter().all(|path| written.contains_key(*path)));
}

#[test]
fn users_text_is_never_markup() {
    let hostile = "</script><img src=x onerror=alert(1)>\"'\u{1b}[2J|`\n# @everyone";
    let failed = Cell {
        log: Some(hostile.into()),
        command: hostile.into(),
        ..cell(hostile, "b", hostile, 0.0)
    };
    let mut results = run([cell(hostile, hostile, hostile, 0.1), failed.ended(Status::Invalid)]);
    let [name, reason, log, command] = [hostile; 4].map(str::to_owned);
    results.broken_libraries.push(BrokenLibrary { name, reason, log, command });
    results.run.command = hostile.into();
    results.run.ci_url = Some("javascript:alert(1)".into());
    let written = text_files(&results);

    let page = &written["index.html"];
    assert!(!page.contains("<img") && !page.contains("href=\"javascript"));
    assert_eq!(page.matches("<script").count(), page.matches("</script").count());
    assert!(!terminal_summary(&results).contains('\u{1b}'));
    let name = "</script><img src=x onerror=alert(1)>\"' [2J\\|` # @everyone";
    assert!(
        written["summary.md"].contains(&format!("| 1 | `` {name} + {name} `` |")),
        "{}",
        written["summary.md"]
    );
}

#[test]
fn the_csv_has_every_cell_and_no_formula() {
    let names = ["=1+1", "+a", "-a", "@a", " =a", "\ta", "a,\"b\"\nc", "é"];
    let results =
        run(names.map(|name| cell(name, "a", "f", 0.125).with(|cell| cell.scores.ssim = -0.5)));
    let table = &text_files(&results)["cells.csv"];
    assert!(table.starts_with('\u{feff}'));
    let rows: Vec<BTreeMap<String, String>> =
        csv::Reader::from_reader(table.as_bytes()).deserialize().map(Result::unwrap).collect();
    let scenes: Vec<&str> = rows.iter().map(|row| &*row["scene"]).collect();
    assert_eq!(scenes, ["'=1+1", "'+a", "'-a", "'@a", "' =a", "'\ta", "a,\"b\"\nc", "é"]);
    assert_eq!([&rows[0]["rmse"], &rows[0]["ssim"], &rows[0]["psnr"]], ["0.125", "-0.5", ""]);
}

#[test]
fn a_scene_opens_where_cells_differ_and_not_where_all_are_wrong() {
    let with_errors = |name, pixels: &[(usize, u8)]| {
        let mut image = [0; 16 * 12 * 3];
        pixels.iter().for_each(|&(index, error)| image[3 * index] = error);
        cell("s", name, "f", 0.1)
            .with(|cell| cell.error_tiles = error_tiles(16, 12, &image, &[0; 16 * 12 * 3]))
    };
    let [a, b] = [with_errors("a", &[(0, 255)]), with_errors("b", &[(0, 255), (16 * 4 + 11, 40)])];
    let focus = |mut results: Results| {
        (results.run.width, results.run.height) = (160, 120);
        let script = &text_files(&results)["data/scene-0.js"];
        script.split("\"focus\":[").nth(1).unwrap().split(']').next().unwrap().to_owned()
    };
    assert_eq!(focus(run([a, b.clone()])), "115,45");
    assert_eq!(focus(run([b])), "5,5");
}
