//! What holds of Python plugins on a machine with no Python. `.ci/steps/python.sh` tests the rest.

use crate::support::{Finished, Scratch};

fn run(scratch: &Scratch, line: &str) -> Finished {
    let mut command = scratch.command(line.split(' '));
    for variable in ["AALAB_PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX"] {
        command.env_remove(variable);
    }
    Finished::of(command.env("PATH", scratch.path("nothing")))
}

#[test]
fn only_a_python_plugin_asks_for_python() {
    let scratch = Scratch::new();
    scratch.write("scripts/plot.py", "# Plots what aalab found.\nclass Plot:\n    pass\n");
    run(&scratch, "plugins --plugins scripts").exits(0);
    run(&scratch, "new-plugin mine --kind filter --lang python").exits(0);
    let module = run(&scratch, "header --lang python").exits(0).stdout;
    assert_eq!(std::fs::read_to_string(scratch.path("mine/aalab.py")).unwrap(), module);
    let listed = run(&scratch, "plugins --plugins mine").exits(1).says("bilinear");
    assert_eq!(listed.stderr.matches("needs Python, but there is no").count(), 1, "{listed:?}");
}

#[test]
fn a_submission_in_python_is_not_run() {
    let scratch = Scratch::new();
    run(&scratch, "new-plugin mine --kind sampler --lang python").exits(0);
    for flag in ["", " --unconfined"] {
        let graded = run(&scratch, &format!("grade --plugin mine/mine.py --out grades{flag}"));
        // Where nothing can be confined, grading does not start.
        if !graded.stderr.contains("cannot be confined") {
            graded.exits(1).says("only compiled libraries are graded");
        }
    }
}
