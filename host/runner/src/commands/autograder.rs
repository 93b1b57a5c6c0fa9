//! `aalab autograder`.

use std::path::PathBuf;

use aalab_engine::class::autograder::{self, AutograderSpec};
use aalab_grade::course::Setting;
use anstream::println;

use crate::exit::Outcome;
use crate::terminal::printable;

/// What the course's stencil needs to build.
const QT_PACKAGES: [&str; 4] = ["build-essential", "cmake", "qt6-base-dev", "libgl-dev"];

/// Make a Gradescope autograder for a course's assignment
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aalab autograder --course course --out autograder.zip
  aalab autograder --course course --build 'cmake -B b -DCMAKE_BUILD_TYPE=Release && make -C b' --out autograder.zip")]
pub struct Arguments {
    /// The course's folder, with template_inis/ and scenefiles/
    #[arg(long, value_name = "DIR")]
    course: PathBuf,
    /// antialias, intersect, illuminate, or a rubric's JSON file [default: antialias]
    #[arg(long, value_name = "NAME|FILE")]
    rubric: Option<PathBuf>,
    /// Build each submission with this command and grade its program, in place of its images
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// The program's path after the build [default: the one that the build made last]
    #[arg(long, value_name = "PATH", requires = "build")]
    executable: Option<String>,
    /// Change a key in every config; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<Setting>,
    /// The packages to install [default: with --build, a C++ compiler, CMake and Qt 6]
    #[arg(long, value_name = "LIST", value_delimiter = ',', num_args = 0..=1)]
    packages: Option<Vec<String>>,
    /// The assignment's time limit on Gradescope
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=1000))]
    minutes: u32,
    /// The memory of the assignment's container on Gradescope
    #[arg(long, value_name = "MB", default_value_t = 768, value_parser = clap::value_parser!(u32).range(384..=1 << 20))]
    memory: u32,
    /// An aalab for x86-64 Linux to pack [default: this one]
    #[arg(long, value_name = "FILE")]
    aalab: Option<PathBuf>,
    /// The zip file to upload
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Outcome> {
    let Arguments {
        course,
        rubric,
        build,
        executable,
        settings,
        packages,
        minutes,
        memory,
        aalab,
        out,
    } = arguments;
    let packages = packages
        .unwrap_or_else(|| build.iter().flat_map(|_| QT_PACKAGES.map(String::from)).collect());
    let spec = AutograderSpec {
        course,
        rubric,
        build,
        executable,
        settings,
        packages,
        minutes,
        megabytes: memory,
        aalab,
        out,
    };
    let cases = aalab_report::text::count(autograder::pack(&spec)?, "case");
    println!(
        "{} grades {cases}. Upload it under Configure Autograder.",
        printable(&spec.out.display().to_string())
    );
    Ok(Outcome::Passed)
}
