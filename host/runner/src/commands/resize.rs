//! `aalab resize`.

use std::path::PathBuf;

use aalab_engine::own_input;
use aalab_engine::resampling::{Format, Sizes};
use aalab_store::write_file;
use anyhow::Result;

use crate::exit::Outcome;
use crate::flags::{EdgesFlag, ResamplingFlags, parse_size};

/// Shrink or enlarge an image by any ratio, with any kernel plugin
#[derive(clap::Args)]
#[command(
    after_help = "A photograph keeps its EXIF orientation. --size may have its upright or its stored shape.

Examples:
  aalab resize photo.jpg small.png --size 320x240 --linear
  aalab resize sprite.png large.png --size 512x512 --kernel box"
)]
pub struct Arguments {
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Ending in .png, .exr, .jpg, .webp, .bmp or .tga
    #[arg(value_name = "OUT")]
    output: PathBuf,
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: (u32, u32),
    /// A kernel plugin
    #[arg(long, value_name = "P", default_value = "lanczos3")]
    kernel: String,
    /// What lies beyond the image
    #[arg(long, value_enum, default_value = "drop")]
    edges: EdgesFlag,
    #[command(flatten)]
    options: ResamplingFlags,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let Arguments { input, output, size, kernel, edges, options } = arguments;
    own_input::refuse(&input, &output, "choose another name")?;
    let files = options.resample(input, &kernel, Sizes::One(size), edges, Format::of(&output)?)?;
    write_file(&output, files[0].as_ref())?;
    Ok(Outcome::Passed)
}
