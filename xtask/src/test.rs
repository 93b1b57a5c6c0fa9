//! `cargo xtask test`.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use aalab_builder::{cargo, checkout};
use anyhow::{Context, Result};

use crate::{build, changed};

/// The host, then the plugins. Cargo joins the features of all that it builds together, and those that
/// the plugins ask of `syn` would make it compile the whole host a second time.
const SELECTIONS: [&str; 2] = [
    "--workspace --exclude=aalab-plugin-* --exclude=aalab-sampling",
    "--package=aalab-plugin-* --package=aalab-sampling",
];

/// Build everything, then run the tests that need only Rust and a C compiler
#[derive(clap::Args)]
pub struct Arguments {
    /// Test only the packages whose files differ from this revision, compiling them incrementally
    #[arg(long, value_name = "REVISION", require_equals = true)]
    #[arg(num_args = 0..=1, default_missing_value = "HEAD")]
    changed: Option<String>,
    /// Passed to `cargo test`, such as a test's name or `-p PACKAGE`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(Arguments { changed, arguments }: Arguments) -> Result<ExitCode> {
    let has_passed = match changed {
        Some(revision) => test_changes(&revision, &arguments)?,
        None => test_all(&arguments)?,
    };
    Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn test_all(arguments: &[OsString]) -> Result<bool> {
    build::everything()?;
    let names_package = |word: &OsString| {
        ["-p", "--package"].iter().any(|flag| word.to_string_lossy().starts_with(flag))
    };
    let selections = if arguments.iter().any(names_package) { &[""][..] } else { &SELECTIONS };
    let mut has_passed = true;
    for selection in selections {
        has_passed &= passes(cargo_test()?.args(selection.split_whitespace()).args(arguments))?;
    }
    // If the tests' dependencies have more features, cargo has put another aalab in place. This
    // links the first one back, with no compiling, so that cached cells stay valid.
    build::program()?;
    Ok(has_passed)
}

fn test_changes(revision: &str, arguments: &[OsString]) -> Result<bool> {
    let packages = changed::packages(revision)?;
    if packages.is_empty() {
        eprintln!("No package differs from {revision}. `--changed=HEAD~1` tests the last commit.");
        return Ok(true);
    }
    build::all_plugins()?;
    let mut has_passed = true;
    let incremental =
        |name: &str| format!("--config=profile.release.package.{name}.incremental=true");
    for package in &packages {
        eprintln!("Testing {}", package.name);
        let mut command = cargo_test()?;
        command.args(packages.iter().map(|package| incremental(&package.name)));
        has_passed &= passes(command.args(package.selection()).args(arguments))?;
    }
    Ok(has_passed)
}

fn cargo_test() -> Result<Command> {
    let mut command = cargo(checkout());
    command.args(["test", "--release", "--no-default-features", "--no-fail-fast"]);
    command.arg("--target-dir").arg(build::target_folder()?);
    Ok(command)
}

fn passes(command: &mut Command) -> Result<bool> {
    Ok(command.status().context("cannot run cargo")?.success())
}
