//! `aalab grade`.

use std::path::PathBuf;
use std::time::Duration;

use aalab_engine::class::{self, Build, GradeSpec, SubmissionKind, Trust};
use aalab_grade::course::Setting;
use aalab_results::Shard;
use anyhow::Result;

use crate::exit::Outcome;
use crate::flags::{WorkerFlags, parse_seconds, parse_shard};
use crate::summary;
use crate::terminal::Terminal;

/// Grade a class's images, plugins or programs, and name the cause of each failure
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("submissions"),
    group = clap::ArgGroup::new("code").args(["plugin", "program"]),
    group = clap::ArgGroup::new("work").required(true).multiple(true).args(["images", "plugin", "program", "decisions", "roster"]),
    after_help = "\
Here --timeout and --memory-limit hold for one whole case, and waiting for a processor takes no
time. The default is 30 s, and 10 s more for each million camera rays.

Examples:
  aalab grade --course course --images submissions/* --out grades
  aalab grade --course course --program export --build 'cmake -B build && make -C build' --out grades
  aalab grade --plugin libmine.so --out grades
  aalab grade --decisions decisions.csv --roster canvas-export.csv --out grades")]
pub struct Arguments {
    /// The course's folder, with template_inis/ and scenefiles/
    #[arg(long, value_name = "DIR", requires = "submissions")]
    course: Option<PathBuf>,
    /// A folder for each submission, a Gradescope export, or a folder of GitHub Classroom's clones
    #[arg(long, value_name = "DIR", num_args = 1.., group = "submissions", requires = "course")]
    images: Vec<PathBuf>,
    /// A plugin library for each submission; each plugin is graded as the technique it claims
    #[arg(long, value_name = "LIBRARY", num_args = 1.., group = "submissions")]
    plugin: Vec<PathBuf>,
    /// A program for each submission, which takes an INI as the course's does
    #[arg(long, value_name = "FILE", num_args = 1.., group = "submissions", requires = "course", conflicts_with = "in_process")]
    program: Vec<PathBuf>,
    /// antialias, intersect, illuminate, or a rubric's JSON file [default: antialias]
    #[arg(long, value_name = "NAME|FILE", requires = "submissions")]
    rubric: Option<PathBuf>,
    /// Change a key in every config, as in parallel=false; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE", requires = "course")]
    settings: Vec<Setting>,
    /// The folder for the tables and pages; it keeps the submissions that are not graded again
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Forget the grades, decisions and roster that the folder holds
    #[arg(long, requires = "submissions")]
    fresh: bool,
    /// Grade only part I of N of the submissions, counting from 1, for `aalab merge` to join
    #[arg(long, value_name = "I/N", value_parser = parse_shard, requires = "submissions")]
    shard: Option<Shard>,
    /// Start no case after this many seconds, and leave the points of the rest to review
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    deadline: Option<Duration>,
    /// Open the class's page in the browser
    #[arg(long)]
    open: bool,

    /// A CSV of submission,criterion,points,comment, as the class's page saves it; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Gradebook")]
    decisions: Vec<PathBuf>,
    /// Canvas's gradebook export, to write canvas.csv; repeat it for GitHub Classroom's roster
    #[arg(long, value_name = "FILE", help_heading = "Gradebook")]
    roster: Vec<PathBuf>,
    /// The assignment's title in Canvas [default: the rubric's name]
    #[arg(long, value_name = "TITLE", help_heading = "Gradebook")]
    assignment: Option<String>,

    /// Take folders, and build a copy of each with this shell command
    #[arg(
        long,
        value_name = "COMMAND",
        requires = "code",
        conflicts_with = "in_process",
        help_heading = "Submitted code"
    )]
    build: Option<String>,
    /// Take folders, with the program or library at this path in each [default: what the build made last]
    #[arg(long, value_name = "PATH", requires = "code", help_heading = "Submitted code")]
    executable: Option<PathBuf>,
    /// Seconds that a build may take
    #[arg(long, value_name = "SECONDS", default_value = "900", value_parser = parse_seconds, help_heading = "Submitted code")]
    build_timeout: Duration,
    /// Let submitted code read this file or folder too; may be repeated
    #[arg(long, value_name = "PATH", help_heading = "Submitted code")]
    allow_read: Vec<PathBuf>,
    /// Run submitted code with all your rights; needed where the system cannot confine it
    #[arg(long, help_heading = "Submitted code")]
    unconfined: bool,
    /// As root, build and run programs as this user, even where the system cannot confine them
    #[arg(long, value_name = "NAME", requires = "program", help_heading = "Submitted code")]
    user: Option<String>,
    #[command(flatten)]
    workers: WorkerFlags,
}

pub fn run(given: Arguments) -> Result<Outcome> {
    let (kind, submissions) = match (given.plugin.is_empty(), given.program.is_empty()) {
        (false, _) => (SubmissionKind::Plugins, given.plugin),
        (_, false) => (SubmissionKind::Program, given.program),
        _ => (SubmissionKind::Images, given.images),
    };
    let spec = GradeSpec {
        course: given.course,
        kind,
        submissions,
        build: given.build.map(|command| Build { command, time: given.build_timeout }),
        executable: given.executable,
        rubric: given.rubric,
        settings: given.settings,
        decisions: given.decisions,
        roster: given.roster,
        assignment: given.assignment,
        out: given.out,
        fresh: given.fresh,
        shard: given.shard,
        deadline: given.deadline,
        trust: Trust { unconfined: given.unconfined, user: given.user, readable: given.allow_read },
        pool: given.workers.pool(),
    };
    Ok(summary::of_class(&class::grade(&spec, &Terminal)?, &spec.out, given.open))
}
