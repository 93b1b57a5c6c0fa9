//! Picture files from any renderer, scored against a reference and put into a report.

mod costs;
mod entrants;
mod name_tags;
mod numbers;
mod scoring;
mod table;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use aalab_report::{ranked, ranking_files};
use aalab_results::{FORMAT, PictureMeasure, PictureRanking, RankRun};
use aalab_store::OutputFolder;
use anyhow::{Context, Result, ensure};
pub use costs::{Counts, GivenCosts};
pub use numbers::parse_seconds;

use crate::matrix::publish::{self, RESULTS};
use crate::{Progress, own_input, shard};

pub struct RankSpec {
    pub reference: PathBuf,
    /// Files, or folders of them.
    pub pictures: Vec<PathBuf>,
    pub costs: GivenCosts,
    pub rank_by: Option<PictureMeasure>,
    pub out: PathBuf,
    /// The command line, quoted for a shell.
    pub command: String,
}

pub fn rank(spec: &RankSpec, progress: &dyn Progress) -> Result<PictureRanking> {
    let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let (mut reference, mut entrants) = entrants::list(&spec.reference, &spec.pictures)?;
    let pictures = entrants.iter().chain([&reference]).map(|entrant| &entrant.path);
    for input in pictures.chain(&spec.costs.table) {
        refuse_own_input(input, &spec.out)?;
    }
    costs::assign(&spec.costs, &mut reference, &mut entrants)?;
    let output = publish::open(&spec.out)?;
    let scoring::Scored { size: (width, height), reference, cells } =
        scoring::score_all(&reference, &entrants, &output, progress)?;
    let (version, command) = (env!("CARGO_PKG_VERSION").to_owned(), spec.command.clone());
    let run = RankRun { version, command, started, width, height, rank_by: PictureMeasure::Rmse };
    let mut ranking =
        PictureRanking { format: FORMAT, run, reference, cells, convergence: Vec::new() };
    ranked::settle(&mut ranking, spec.rank_by)?;
    write(&ranking, output)?;
    Ok(ranking)
}

/// A new report removes the last one's images, and a later `images/*` would take in its own.
fn refuse_own_input(input: &Path, out: &Path) -> Result<()> {
    own_input::refuse_in(input, out, |name| publish::PAGES.contains(&name))?;
    ensure!(
        !own_input::is_inside(input, &out.join("images")),
        "{} is an input, and the report keeps its own pictures in that folder; choose another --out",
        input.display()
    );
    Ok(())
}

fn write(ranking: &PictureRanking, output: OutputFolder) -> Result<()> {
    output.write(RESULTS, ranking.to_json().as_bytes())?;
    publish::write_pages(ranking_files(ranking, |path| output.read(path)), output)
}

/// Reads a `results.json`, or the one in a folder. Gives `None` for that of a run.
pub fn read(path: &Path) -> Result<Option<PictureRanking>> {
    let (file, text) = publish::read_text(path)?;
    PictureRanking::from_json(&text)
        .with_context(|| format!("{} is not the results of a run", file.display()))
}

/// As [`crate::matrix::rebuild`].
pub fn rebuild(ranking: &PictureRanking, folder: &Path, out: &Path) -> Result<()> {
    if let Some(output) = publish::open_in_place(folder, out)? {
        let pages = ranking_files(ranking, |path| shard::read_named_file(folder, path).ok());
        return publish::write_pages(pages, output);
    }
    let output = publish::open(out)?;
    publish::copy_files(ranking.files(), folder, &output)?;
    write(ranking, output)
}
