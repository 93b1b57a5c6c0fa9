//! Help, completions, the schema, and output that is not a terminal.

use crate::fixtures::*;
use crate::support::{Finished, Scratch};

fn subcommands(scratch: &Scratch) -> Vec<String> {
    let help = scratch.aalab("--help").exits(0).stdout;
    let list = help.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    let names = list.lines().filter_map(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(str::to_owned).collect()
}

#[test]
fn every_command_has_examples_and_completions() {
    let scratch = Scratch::new();
    let scripts = ["bash", "zsh", "fish", "powershell"]
        .map(|shell| scratch.run(["completions", shell]).exits(0).stdout);
    let names = subcommands(&scratch);
    assert!(names.len() > 10, "{names:?}");
    for name in names {
        let subject = if name == "bench" { "filters" } else { "" };
        let help = scratch.aalab(&format!("{name} {subject} --help")).exits(0);
        help.says("Example").says(&format!("aalab {name}"));
        assert!(scripts.iter().all(|script| script.contains(&name)), "{name}");
    }
    assert!(scripts.iter().all(|script| script.contains("ignore-unknown")));
}

#[test]
fn the_schema_is_json() {
    let schema = Scratch::new().aalab("schema").exits(0).json();
    assert_eq!(schema["else"]["required"], serde_json::json!(["globalData", "cameraData"]));
}

#[test]
fn no_color_wins_over_forced_colour() {
    let scratch = Scratch::new();
    let message = |no_color| {
        let mut command = scratch.command(["render", "absent.json"]);
        Finished::of(command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color)).exits(2).stderr
    };
    assert!(message("").contains('\x1b'));
    assert!(!message("1").contains('\x1b'));
}

#[test]
fn progress_comes_in_plain_lines_without_a_terminal() {
    let run = room().aalab(&format!("run scenes --sampler grid,random --filter nearest {SMALL}"));
    let Finished { stdout, stderr, .. } = run.exits(0);
    assert!(stderr.lines().any(|line| line == "2/2 cells"), "{stderr}");
    assert!(!(stdout + &stderr).contains(['\x1b', '\r']));
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_an_error() {
    let scratch = Scratch::new();
    let full = std::fs::File::create("/dev/full").unwrap();
    let finished = Finished::of(scratch.command(["schema"]).stdout(full));
    assert!(!finished.exits(2).says("No space left").stderr.contains("panicked"));
}
