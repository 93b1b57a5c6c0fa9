use aalab_report::{Rankings, markdown_summary, terminal_summary};
use aalab_results::{Cell, Measurement, Results, Status};

use crate::fixture::{Edit, cell};
use crate::ranking::{entrant, pair, ranked_after, with};

fn small_run() -> Results {
    let entrants = [
        entrant("floor", "sobol", 0.04),
        entrant("floor", "grid", 0.1),
        with(entrant("floor", "adaptive", 0.02), |reading| reading.spent = 12.0),
        Measurement { reading: Err("crashed".into()), ..entrant("floor", "broken", 0.0) },
        pair("floor", "ewa", 0.02, 0.04),
        pair("floor", "nearest", 0.08, 0.01),
    ];
    let crashed = Cell {
        blamed: Some("broken".into()),
        command: "aalab render floor.json".into(),
        ..cell("floor", "broken", "ewa", 0.0)
    };
    ranked_after(entrants, |results| results.cells.push(crashed.ended(Status::Crashed)))
}

#[test]
fn summaries() {
    insta::assert_snapshot!("terminal", terminal_summary(&small_run()));
    insta::assert_snapshot!("markdown", markdown_summary(&small_run()));
}

#[test]
fn a_faint_error_widens_its_column() {
    let entrants = [entrant("floor", "a", 0.0002), entrant("floor", "b", 0.1)];
    let text = terminal_summary(&ranked_after(entrants, |_| ()));
    let table: Vec<_> = text.lines().skip(3).take(3).collect();
    assert!(table[1].contains(" 0.0000500 "), "{text}");
    assert!(table.iter().all(|line| line.len() == table[0].len()), "{text}");
}

#[test]
fn errors_that_nobody_sees_are_called_so() {
    let results = ranked_after([entrant("s", "a", 4e-6), entrant("s", "b", 8e-6)], |_| ());
    assert_eq!(
        Rankings::new(&results).boards[0].answer(),
        "a is best, with visible error 1.00e-6, 50% below b. Every error here is too faint to see."
    );
}

#[test]
fn the_winners_weak_scene_is_named() {
    let errors =
        [("floor", "a", 0.01), ("edges", "a", 0.04), ("floor", "b", 0.08), ("edges", "b", 0.02)];
    let results =
        ranked_after(errors.map(|(scene, name, error)| entrant(scene, name, error)), |_| ());
    assert_eq!(
        Rankings::new(&results).boards[0].answer(),
        "a is best, with visible error 0.00500, 50% below b; on edges, b does better."
    );
}

#[test]
fn a_weak_scene_names_no_filter_where_several_do_as_well() {
    let errors = [("ewa", 0.01, 0.04), ("nearest", 0.08, 0.02), ("bilinear", 0.09, 0.02)];
    let entrants = errors.into_iter().flat_map(|(filter, floor, edges)| {
        [pair("floor", filter, floor, 0.01), pair("edges", filter, edges, 0.01)]
    });
    let results = ranked_after(entrants, |_| ());
    let answer = Rankings::new(&results).boards[0].answer().to_string();
    assert!(answer.ends_with("; on edges, a does better."), "{answer}");
}

#[test]
fn a_name_in_an_answer_is_never_markup() {
    let results = ranked_after([entrant("s", "<b>|x @everyone", 0.1)], |_| ());
    assert!(markdown_summary(&results).contains("| `<b>\\|x` `@everyone` is the only one ranked"));
}
