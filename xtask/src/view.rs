//! `cargo xtask view`.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::{build, launch, watch};

/// Build everything, open a scene in a window, and rebuild each plugin as it is saved
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    /// Passed to `aalab view`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(Arguments { arguments }: Arguments) -> Result<ExitCode> {
    let program = build::program()?;
    // A plugin that did not compile shows its errors in the window.
    build::plugins()?;
    launch::hand_over(Command::new(program).stdin(watch::start()?).arg("view").args(arguments))
}
