//! `aalab report`.

use std::path::{Path, PathBuf};

use aalab_engine::{matrix, rank, single_file};
use aalab_report::{SINGLE_FILE_BYTES, ranked, ranking};
use aalab_results::{PictureMeasure, PictureRanking};

use super::run::{DEFAULT_OUT, RankByFlag};
use crate::exit::Outcome;
use crate::summary;

/// Rebuild a report's pages from its results.json, with no rendering
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aalab report --open\n  \
    aalab report old/results.json --out rebuilt\n  aalab report --single review.html")]
pub struct Arguments {
    /// The folder of a run or of `aalab rank`, or its results.json
    #[arg(value_name = "DIR | results.json", default_value = DEFAULT_OUT)]
    input: PathBuf,
    /// Write a copy of the whole report here [default: in place]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write one file of at most 10 MB to send, and leave the folder as it is
    #[arg(long, value_name = "FILE.html", conflicts_with = "out")]
    single: Option<PathBuf>,
    /// What the ranks follow [default: as in the run]
    #[arg(long, value_name = "MEASURE")]
    rank_by: Option<RankByFlag>,
    /// Open the report in the browser
    #[arg(long)]
    open: bool,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Outcome> {
    let input = &arguments.input;
    let parent = input.parent().filter(|parent| !parent.as_os_str().is_empty());
    let folder = if input.is_dir() { input } else { parent.unwrap_or(Path::new(".")) }.to_owned();
    match rank::read(input)? {
        Some(ranking) => of_ranking(ranking, &folder, arguments),
        None => of_run(&folder, arguments),
    }
}

fn of_ranking(
    mut ranking: PictureRanking,
    folder: &Path,
    arguments: Arguments,
) -> anyhow::Result<Outcome> {
    let Arguments { out, single, rank_by, open, .. } = arguments;
    let rank_by = match rank_by {
        None => ranking.run.rank_by,
        Some(RankByFlag::Rmse) => PictureMeasure::Rmse,
        Some(RankByFlag::Ssim) => PictureMeasure::Ssim,
        Some(RankByFlag::Flip) => PictureMeasure::Flip,
        Some(RankByFlag::Visible) => {
            anyhow::bail!("the pictures of `aalab rank` have no visible error")
        }
    };
    ranked::settle(&mut ranking, Some(rank_by))?;
    if let Some(file) = single {
        single_file::write_ranking(&ranking, folder, &file)?;
        summary::announce_page(&file, open);
    } else {
        let out = out.as_deref().unwrap_or(folder);
        rank::rebuild(&ranking, folder, out)?;
        summary::of_ranking(&ranking);
        summary::announce(out, open);
    }
    Ok(Outcome::Passed)
}

fn of_run(folder: &Path, arguments: Arguments) -> anyhow::Result<Outcome> {
    let Arguments { input, out, single, rank_by, open } = arguments;
    let mut results = matrix::read(&input)?;
    if let Some(rank_by) = rank_by.map(Into::into) {
        results.run.rank_by = rank_by;
        results.boards.iter_mut().for_each(|board| ranking::reorder(board, rank_by));
    }
    if let Some(file) = single {
        let bytes = single_file::write(&results, folder, &file)?;
        if bytes > SINGLE_FILE_BYTES {
            let megabytes = bytes as f64 / 1e6;
            log::warn!(
                "the run's figures alone take {megabytes:.1} MB, so the file has no pictures"
            );
        }
        summary::announce_page(&file, open);
    } else {
        let out = out.as_deref().unwrap_or(folder);
        matrix::rebuild(&results, folder, out)?;
        summary::of_run(&results);
        summary::announce(out, open);
    }
    Ok(Outcome::Passed)
}
