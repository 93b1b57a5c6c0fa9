//! `cargo xtask bench`. The peers are driven from Python, so the benchmark in `xtask/bench` is too.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use aalab_builder::checkout;
use anyhow::Result;

use crate::{build, launch};

/// Time aalab beside POV-Ray, Mitsuba, OpenImageIO, Mesa and Pillow, and print the ratios
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    /// Passed on; --help lists them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(Arguments { arguments }: Arguments) -> Result<ExitCode> {
    let mut command = Command::new("python3");
    command.arg("-B").arg(checkout().join("xtask/bench"));
    if !arguments.iter().any(|word| word == "--help" || word == "-h") {
        command.arg("--aalab").arg(build::everything()?);
    }
    launch::hand_over(command.args(arguments))
}
