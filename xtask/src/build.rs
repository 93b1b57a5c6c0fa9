//! `cargo xtask build`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use aalab_builder::{Options, build_plugins, cargo, checkout, stage};
use anyhow::{Context, Result, ensure};

/// Build target/release/aalab and every plugin under plugins/
#[derive(clap::Args)]
pub struct Arguments {
    /// Build the plugins and not the program
    #[arg(long)]
    plugins_only: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    if !arguments.plugins_only {
        program()?;
    }
    Ok(if plugins()?.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Builds the program and the plugins, all of which must compile. Returns the program's path.
pub fn everything() -> Result<PathBuf> {
    let program = program()?;
    all_plugins()?;
    Ok(program)
}

/// Builds the plugins, all of which must compile.
pub fn all_plugins() -> Result<()> {
    let failed = plugins()?;
    ensure!(failed.is_empty(), "these plugins must compile first: {}", failed.join(", "));
    Ok(())
}

/// Builds the program with no plugin inside it. Its hash keys the cell cache, so it is built on its
/// own: a new plugin must not change it, not even through the features of a shared dependency.
pub fn program() -> Result<PathBuf> {
    program_with(cargo(checkout()), "--no-default-features")
}

/// Builds the program with the scenes, the references and this folder's plugins inside it.
pub fn program_carrying(plugins: &Path) -> Result<PathBuf> {
    let mut command = cargo(checkout());
    command.env("AALAB_BUILT_PLUGINS", plugins);
    program_with(command, "--features=bundle")
}

fn program_with(mut command: Command, features: &str) -> Result<PathBuf> {
    command.args(["build", "--release", "--package=aalab", features]);
    command.arg("--target-dir").arg(target_folder()?);
    let status = command.stdin(Stdio::null()).status().context("cannot run cargo")?;
    ensure!(status.success(), "aalab did not compile");
    Ok(release_folder()?.join(format!("aalab{}", std::env::consts::EXE_SUFFIX)))
}

/// Builds the plugins and stages them beside the program. Returns the names of those that failed.
pub fn plugins() -> Result<Vec<String>> {
    let target_folder = target_folder()?;
    // Cargo takes turns by itself, but the C compiler and the staging don't.
    let lock = File::create(target_folder.join("plugins.lock"))?;
    let _ = lock.lock();
    let options = Options {
        checkout: checkout(),
        target_folder: &target_folder,
        target: None,
        locked: false,
    };
    let plugins = build_plugins(&options)?;
    stage(&plugins, &release_folder()?.join("plugins"))?;
    let mut failed = Vec::new();
    for plugin in plugins {
        if let Err(log) = plugin.library {
            // Cargo's own messages have gone by already.
            let is_shown = log.starts_with("error") && plugin.folder.join("Cargo.toml").exists();
            let log = if is_shown { "" } else { &log };
            eprintln!(
                "{}",
                format!("error: plugins/{} did not compile\n{log}", plugin.name).trim()
            );
            failed.push(plugin.name);
        }
    }
    Ok(failed)
}

/// Cargo's target folder, wherever the user has put it: this program was built there.
pub fn target_folder() -> Result<PathBuf> {
    let own = std::env::current_exe()?;
    own.ancestors().nth(2).map(Path::to_owned).context("xtask must be run by `cargo xtask`")
}

fn release_folder() -> Result<PathBuf> {
    Ok(target_folder()?.join("release"))
}
