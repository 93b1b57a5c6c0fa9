//! The command line. Each subcommand has a module in [`crate::commands`].

use std::ffi::OsString;
use std::path::Path;

use aalab_store::has_extension;
use clap::{CommandFactory, Parser, Subcommand};

use crate::commands;
use crate::exit::Outcome;

const AFTER_HELP: &str = "\
Examples:
  aalab run --open                       Rank every sampler and filter on the bundled scenes
  aalab render scene.json --filter ewa   Render one picture
  aalab view checker-floor               Fly through a scene, and switch methods live
  aalab config.ini                       Render as the CS1230 ray tracer does
  aalab compare staff.png mine.png       Score one picture against another

Exit status:
  0  all is well
  1  a verdict failed, or a plugin misbehaved
  2  bad usage or input

Environment:
  AALAB_CACHE        The cache folder
  AALAB_CACHE_LIMIT  Its size bound in megabytes [default: 4096]
  AALAB_PYTHON       The Python of .py plugins [default: the active environment's]
  AALAB_SIMD         Caps the instruction set: sse2, avx2 or avx512
  NO_COLOR           Turns colour off";

/// A test and benchmark harness for antialiasing
#[derive(Parser)]
#[command(name = "aalab", version, args_override_self = true, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

/// Declares each subcommand by its variant and its module, which has `Arguments` and `run`.
/// The help text is the doc comment of `Arguments`.
macro_rules! subcommands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(Subcommand)]
        pub enum Command {
            $($variant(Box<commands::$module::Arguments>),)*
            Completions(commands::completions::Arguments),
        }

        impl Command {
            pub fn run(self) -> anyhow::Result<Outcome> {
                match self {
                    $(Self::$variant(arguments) => commands::$module::run(*arguments),)*
                    Self::Completions(arguments) => commands::completions::run(arguments, Cli::command()),
                }
            }
        }
    };
}

subcommands! {
    Run => run,
    Render => render,
    View => view,
    Compare => compare,
    Rank => rank,
    Grade => grade,
    Autograder => autograder,
    Report => report,
    Merge => merge,
    Plugins => plugins,
    Check => check,
    NewPlugin => new_plugin,
    Header => header,
    Points => points,
    Resize => resize,
    Mipmap => mipmap,
    Bench => bench,
    Schema => schema,
    Cache => cache,
    Bless => bless,
    Supervise => supervise,
    Worker => worker,
}

/// Runs the command line, taking `aalab FILE` with a config, scene or model for `aalab render`.
pub fn run() -> anyhow::Result<Outcome> {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let is_input = |word| {
        ["ini", "json", "gltf", "glb", "obj"].iter().any(|end| has_extension(Path::new(word), end))
    };
    if words.get(1).is_some_and(is_input) {
        words.insert(1, "render".into());
    }
    let command = Cli::parse_from(words).command;
    aalab_simd::checked_level().map_err(anyhow::Error::msg)?;
    command.run()
}

#[test]
fn the_command_line_is_consistent() {
    Cli::command().debug_assert();
}
