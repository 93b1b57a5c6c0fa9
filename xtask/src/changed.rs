//! The packages that hold a checkout's changes.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use aalab_builder::checkout;
use anyhow::{Context, Result, ensure};

/// The packages whose tests cover the files that differ from `revision`, new files included.
pub fn packages(revision: &str) -> Result<BTreeSet<String>> {
    let edited = git(&["diff", "-z", "--name-only", revision, "--"])?;
    let added = git(&["ls-files", "-z", "--others", "--exclude-standard"])?;
    let files = edited.split_terminator('\0').chain(added.split_terminator('\0'));
    Ok(files.flat_map(|file| packages_of(Path::new(file))).collect())
}

fn git(arguments: &[&str]) -> Result<String> {
    let output = Command::new("git").args(arguments).current_dir(checkout()).output();
    let output = output.context("cannot run git")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8(output.stdout)?)
}

/// The package that holds a file, and the one that tests it from outside if there is one.
fn packages_of(file: &Path) -> Vec<String> {
    let is_under = |folders: &[&str]| folders.iter().any(|folder| file.starts_with(folder));
    let tester = if is_under(&["plugins", "plugin-api/sampling", "plugin-api/texturing"]) {
        Some("aalab-testbench")
    } else {
        is_under(&["host/engine", "scenefiles", "references"]).then_some("aalab")
    };
    let holder = file.ancestors().find_map(|folder| {
        let manifest = std::fs::read_to_string(checkout().join(folder).join("Cargo.toml")).ok()?;
        let name = manifest.lines().find_map(|line| line.strip_prefix("name = "))?;
        Some(name.trim_matches('"').to_owned())
    });
    holder.into_iter().chain(tester.map(str::to_owned)).collect()
}

#[test]
fn a_file_leads_to_the_packages_that_test_it() {
    let of = |file| packages_of(Path::new(file));
    assert_eq!(of("host/metrics/src/ssim.rs"), ["aalab-metrics"]);
    assert_eq!(of("host/engine/src/matrix/deleted.rs"), ["aalab-engine", "aalab"]);
    assert_eq!(of("plugins/ewa/src/lib.rs"), ["aalab-plugin-ewa", "aalab-testbench"]);
    assert_eq!(of("plugins/rotated-grid/rotated_grid.c"), ["aalab-testbench"]);
    assert!(of("docs/report.md").is_empty());
}
