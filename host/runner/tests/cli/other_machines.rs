//! Windows, hosted runners and Slurm, as far as mocks on Linux can show them.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::faulty;
use crate::fixtures::{SMALL, contents, room};
use crate::support::{Finished, Scratch, checkout};

/// The program with `other_system.c` preloaded.
fn as_on_windows(scratch: &Scratch, line: &str) -> Command {
    let source = checkout().join("host/runner/tests/cli/faulty/other_system.c");
    let mock = faulty::compile(scratch, "other-system", source, &[]);
    let mut command = scratch.command(line.split_whitespace());
    command.env("LD_PRELOAD", scratch.path(mock));
    command
}

#[test]
fn a_coarse_clock_still_times_short_calls() {
    let scratch = room();
    let line = "run scenes --size 16x12 --sampler grid,random --filter nearest,bilinear --out out";
    Finished::of(&mut as_on_windows(&scratch, line)).exits(0);
    let results = scratch.json("out/results.json");
    let is_positive = |value: &serde_json::Value| value.as_f64().is_some_and(|value| value > 0.0);
    for cell in results["cells"].as_array().unwrap() {
        assert!(is_positive(&cell["render_s"]) && is_positive(&cell["time"]["filter_s"]), "{cell}");
    }
    let plugins = results["plugins"].as_array().unwrap().iter();
    let costs = plugins.map(|plugin| &plugin["filter_analysis"]["cost"]["ns_per_lookup"]);
    assert_eq!(costs.filter(|cost| is_positive(cost)).count(), 2);
}

#[test]
fn a_file_that_is_held_open_is_waited_for_or_leaves_the_report_whole() {
    let scratch = room();
    let run = |sampler: &str, held: &str, refusals: &str| {
        let line =
            format!("run scenes {SMALL} --filter nearest --sampler {sampler} --out out --fresh");
        Finished::of(as_on_windows(&scratch, &line).env("HELD", held).env("REFUSALS", refusals))
    };
    run("grid", "results.json", "0").exits(0);
    run("grid", "/cells/", "99").exits(0);
    run("random", "results.json", "3").exits(0);
    let earlier = contents(&scratch.path("out"));
    run("sobol", "summary.md", "99").exits(2).says("if another program has it open");
    let now = contents(&scratch.path("out"));
    assert!(earlier.iter().all(|(path, bytes)| now[path] == *bytes));
    run("sobol", "summary.md", "0").exits(0);
}

#[test]
fn runners_that_share_a_host_name_are_two_machines() {
    let scratch = room();
    for (runners, machines) in [(["1", "1"], 1), (["2", "3"], 2)] {
        for (index, runner) in [1, 2].into_iter().zip(runners) {
            let lists = "--filter nearest --sampler grid,random --spp 1,4";
            let line =
                format!("run scenes {SMALL} {lists} --fresh --shard {index}/2 --out {index}");
            let mut command = scratch.command(line.split_whitespace());
            Finished::of(command.env("GITHUB_ACTIONS", "true").env("RUNNER_NAME", runner)).exits(0);
        }
        scratch.aalab("merge 1 2 --out out").exits(0);
        let results = scratch.json("out/results.json");
        assert_eq!(results["run"]["machines"].as_array().unwrap().len(), machines);
    }
}

/// Runs each task of an array at once, and refuses an index past what `scontrol` allows.
const SBATCH: &str = r#"#!/bin/bash
last=1
while [[ $1 == -* ]]; do [[ $1 == --array=* ]] && last=${1##*-}; shift; done
[[ $2 == :merge ]] && exit
((last <= 4)) || { echo "Invalid job array specification" >&2; exit 1; }
for ((task = 1; task <= last; task++)); do SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID=$task "$@"; done
echo 7
"#;

#[test]
fn more_shards_than_an_array_holds_are_each_run_once() {
    let scratch = Scratch::new();
    for (name, script) in [
        ("sbatch", SBATCH),
        ("scontrol", "#!/bin/sh\necho 'MaxArraySize            = 5'\n"),
        ("aalab", "#!/bin/sh\necho \"$5\" >>shards\n"),
    ] {
        let path = scratch.write(&format!("bin/{name}"), script);
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    let path = format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap());
    let mut script = Command::new(checkout().join("cluster/slurm.sh"));
    script.args(["11", "out", "run"]).current_dir(scratch.path(""));
    Finished::of(script.env("PATH", path).env_remove("AALAB")).exits(0).says("up to 3 parts");
    let shards = std::fs::read_to_string(scratch.path("shards")).unwrap();
    let expected = [1, 5, 9, 2, 6, 10, 3, 7, 11, 4, 8].map(|index| format!("{index}/11"));
    assert_eq!(shards.lines().collect::<Vec<_>>(), expected);
}
