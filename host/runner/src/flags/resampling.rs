//! The flags that `resize` and `mipmap` share.

use std::path::PathBuf;

use aalab_engine::catalogue::Catalogue;
use aalab_engine::resampling::{Edges, Format, Precision, Request, Sizes, Treatment};
use aalab_loader::PluginKind;
use anyhow::Result;

use super::{PluginFolders, WorkerFlags, choices};

choices!(pub EdgesFlag for Edges {
    /// The image tiles
    Wrap,
    /// Nothing: those taps are left out, and the rest renormalised
    Drop,
    /// The edge goes on
    Clamp,
    /// The image's reflection
    Mirror,
});

choices!(PrecisionFlag for Precision {
    /// Round once, when writing
    Float,
    /// Truncate to 8 bits after each of the two passes
    Bytes,
});

choices!(pub FormatFlag for Format { Png, Exr, #[value(alias = "jpeg")] Jpg, Webp, Bmp, Tga, });

#[derive(clap::Args)]
pub struct ResamplingFlags {
    /// Filter in linear light, not on the file's own numbers
    #[arg(long)]
    linear: bool,
    /// Ignore alpha, as a scene's textures do
    #[arg(long)]
    drop_alpha: bool,
    /// Ignore an EXIF orientation, as a scene's textures do
    #[arg(long)]
    ignore_orientation: bool,
    #[arg(long, value_enum, default_value = "float")]
    precision: PrecisionFlag,
    #[command(flatten)]
    folders: PluginFolders,
    #[command(flatten)]
    workers: WorkerFlags,
}

impl ResamplingFlags {
    /// Gives one encoded file for each size.
    pub fn resample(
        self,
        input: PathBuf,
        kernel: &str,
        sizes: Sizes,
        edges: EdgesFlag,
        format: Format,
    ) -> Result<Vec<impl AsRef<[u8]> + use<>>> {
        let Self { linear, drop_alpha, ignore_orientation, precision, folders, workers } = self;
        let catalogue = Catalogue::discover(&folders.folders, &workers.pool())?;
        let kernel = catalogue.resolve(PluginKind::Kernel, kernel)?;
        let treatment =
            Treatment { linear, drop_alpha, ignore_orientation, precision: precision.into() };
        Request { input, sizes, edges: edges.into(), format, treatment }
            .run(kernel, &workers.pool())
    }
}
