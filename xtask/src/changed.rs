//! The packages that hold a checkout's changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use aalab_builder::checkout;
use anyhow::{Context, Result, ensure};

/// A package, by its folder in the checkout.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Package {
    pub name: String,
    folder: PathBuf,
}

impl Package {
    fn at(folder: &Path) -> Option<Self> {
        let manifest = std::fs::read_to_string(checkout().join(folder).join("Cargo.toml")).ok()?;
        let name = manifest.lines().find_map(|line| line.strip_prefix("name = "))?;
        Some(Self { name: name.trim_matches('"').to_owned(), folder: folder.to_owned() })
    }

    /// The flags of `cargo test` that choose this package's tests.
    pub fn selection(&self) -> Vec<String> {
        let mut flags = vec![format!("--package={}", self.name)];
        if self.folder.starts_with("host") && self.name != "aalab" {
            // Beside the program, its dependencies get the features that they were built with, so
            // they are not compiled again. Naming the targets leaves the program's own out.
            flags.extend(["--package=aalab".to_owned(), "--lib".to_owned()]);
            flags.extend(self.test_targets().map(|name| format!("--test={name}")));
        }
        flags
    }

    fn test_targets(&self) -> impl Iterator<Item = String> {
        let entries = std::fs::read_dir(checkout().join(&self.folder).join("tests"));
        let paths = entries.into_iter().flatten().flatten().map(|entry| entry.path());
        paths
            .filter(|path| path.extension() == Some("rs".as_ref()) || path.join("main.rs").exists())
            .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()))
    }
}

/// The packages whose tests cover the files that differ from `revision`, new files included.
pub fn packages(revision: &str) -> Result<BTreeSet<Package>> {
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
fn packages_of(file: &Path) -> Vec<Package> {
    let is_under = |folders: &[&str]| folders.iter().any(|folder| file.starts_with(folder));
    let tester = if is_under(&[
        "plugins",
        "plugin-api/imaging",
        "plugin-api/sampling",
        "plugin-api/texturing",
    ]) {
        Some("host/testbench")
    } else {
        is_under(&["host/engine", "scenefiles", "references"]).then_some("host/runner")
    };
    let holder = file.ancestors().find_map(Package::at);
    holder.into_iter().chain(tester.and_then(|folder| Package::at(folder.as_ref()))).collect()
}

#[test]
fn a_file_leads_to_the_packages_that_test_it() {
    let of = |file| Vec::from_iter(packages_of(Path::new(file)).into_iter().map(|one| one.name));
    assert_eq!(of("host/metrics/src/ssim.rs"), ["aalab-metrics"]);
    assert_eq!(of("host/engine/src/matrix/deleted.rs"), ["aalab-engine", "aalab"]);
    assert_eq!(of("plugins/ewa/src/lib.rs"), ["aalab-plugin-ewa", "aalab-testbench"]);
    assert_eq!(of("plugins/rotated-grid/rotated_grid.c"), ["aalab-testbench"]);
    assert!(of("docs/report.md").is_empty());
}

#[test]
fn a_host_library_is_tested_by_its_own_targets_alone() {
    let selection = Package::at("host/render".as_ref()).unwrap().selection();
    assert_eq!(selection, ["--package=aalab-render", "--package=aalab", "--lib", "--test=render"]);
}
