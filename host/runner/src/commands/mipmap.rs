//! `aalab mipmap`.

use std::path::PathBuf;

use aalab_engine::own_input;
use aalab_engine::resampling::{Format, Sizes};
use aalab_store::OutputFolder;
use anstream::println;
use anyhow::Result;

use crate::exit::Outcome;
use crate::flags::{EdgesFlag, FormatFlag, ResamplingFlags};

/// Write a texture's mip levels, from level_0.png down to 1x1
#[derive(clap::Args)]
#[command(after_help = "Each level is filtered from the original, and odd sizes round down.

Examples:
  aalab mipmap bricks.jpg --kernel lanczos3 --out levels
  aalab mipmap board.png --kernel triangle --edges drop --precision bytes --drop-alpha --out levels
      The levels that CS1230's own renderer makes")]
pub struct Arguments {
    texture: PathBuf,
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A kernel plugin
    #[arg(long, value_name = "P", default_value = "box")]
    kernel: String,
    /// What lies beyond the texture
    #[arg(long, value_enum, default_value = "wrap")]
    edges: EdgesFlag,
    /// Only exr keeps values above 1
    #[arg(long, value_enum, default_value = "png")]
    format: FormatFlag,
    #[command(flatten)]
    options: ResamplingFlags,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let Arguments { texture, out, kernel, edges, format, options } = arguments;
    let format = Format::from(format);
    // Levels of an earlier chain are removed, whatever their format.
    own_input::refuse_in(&texture, &out, |name| {
        let level = name.strip_prefix("level_").and_then(|rest| rest.split_once('.'));
        level.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
    })?;
    let levels = options.resample(texture, &kernel, Sizes::MipLevels, edges, format)?;
    let (folder, extension) = (OutputFolder::open(&out, "mipmap")?, format.extension());
    for (level, bytes) in levels.iter().enumerate() {
        folder.write(&format!("level_{level}.{extension}"), bytes.as_ref())?;
    }
    folder.commit()?;
    println!(
        "Wrote level_0.{extension} to level_{}.{extension} in {}",
        levels.len() - 1,
        out.display()
    );
    Ok(Outcome::Passed)
}
