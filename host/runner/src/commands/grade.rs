//! `aalab grade`.

use std::path::PathBuf;

use aalab_engine::class::{self, GradeSpec, SubmissionKind};
use aalab_results::Shard;
use anyhow::Result;

use crate::exit::Outcome;
use crate::flags::{WorkerFlags, parse_shard};
use crate::summary;
use crate::terminal::Terminal;

/// Grade a class's images, plugins or programs, and name the cause of each failure
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("submissions").required(true), after_help = "\
Here --timeout and --memory-limit hold for one whole case. The default time is 30 s, and 10 s more
for each million camera rays. Programs and plugins run with your rights: there is no sandbox.

Examples:
  aalab grade --course course --images submissions/* --out grades
  aalab grade --course course --program builds/*/ray --timeout 120 --out grades
  aalab grade --plugin libmine.so --out grades")]
pub struct Arguments {
    /// The course's folder, with template_inis/ and scenefiles/
    #[arg(long, value_name = "DIR", required_unless_present = "plugin")]
    course: Option<PathBuf>,
    /// A folder for each submission; its PNGs are found by name at any depth
    #[arg(long, value_name = "DIR", num_args = 1.., group = "submissions")]
    images: Vec<PathBuf>,
    /// A plugin library for each submission; each plugin is graded as the technique it claims
    #[arg(long, value_name = "LIBRARY", num_args = 1.., group = "submissions")]
    plugin: Vec<PathBuf>,
    /// A program for each submission, which takes an INI as the course's does
    #[arg(long, value_name = "FILE", num_args = 1.., group = "submissions", conflicts_with = "in_process")]
    program: Vec<PathBuf>,
    /// A rubric's JSON file [default: that of the CS1230 Antialias project]
    #[arg(long, value_name = "FILE")]
    rubric: Option<PathBuf>,
    /// The folder for grades.json, grades.csv, junit.xml and the pages
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Grade only part I of N of the submissions, counting from 1, for `aalab merge` to join
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<Shard>,
    /// Open the class's page in the browser
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    workers: WorkerFlags,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let Arguments { course, images, plugin, program, rubric, out, shard, open, workers } =
        arguments;
    let (kind, submissions) = match (images.is_empty(), plugin.is_empty()) {
        (false, _) => (SubmissionKind::Images, images),
        (_, false) => (SubmissionKind::Plugins, plugin),
        _ => (SubmissionKind::Program, program),
    };
    let spec = GradeSpec { course, kind, submissions, rubric, out, shard, pool: workers.pool() };
    Ok(summary::of_class(&class::grade(&spec, &Terminal)?, &spec.out, open))
}
