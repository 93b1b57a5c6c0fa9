//! What `aalab resize` and `aalab mipmap` share: an image file through a kernel, with its alpha.

mod format;

use std::path::PathBuf;

use aalab_loader::Wrap;
use aalab_loader::resample::{self, level_sizes, resample};
use aalab_scene::{Image, ImageFile, linear_from_srgb};
use aalab_worker::{Job, Pool};
use anyhow::Result;
pub use format::Format;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::catalogue::PluginRef;
use crate::failure;
use crate::failure::JobResult;

/// What lies beyond an image.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Edges {
    Wrap,
    Drop,
    Clamp,
    Mirror,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Precision {
    Float,
    /// Truncates to 8 bits after each of the two passes.
    Bytes,
}

/// How values are treated on their way through the kernel.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Treatment {
    /// Filters in linear light, not on the file's own numbers.
    pub linear: bool,
    pub drop_alpha: bool,
    pub precision: Precision,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Sizes {
    One((u32, u32)),
    /// The image as it is, then each level down to 1x1.
    MipLevels,
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub input: PathBuf,
    pub sizes: Sizes,
    pub edges: Edges,
    pub format: Format,
    pub treatment: Treatment,
}

impl Request {
    /// Gives one encoded file for each size.
    pub fn run(self, kernel: PluginRef, pool: &Pool) -> Result<Vec<ByteBuf>> {
        // Only the limits depend on this. What is wrong with a file, the job will say.
        let reader =
            image::ImageReader::open(&self.input).and_then(|file| file.with_guessed_format());
        let source =
            reader.ok().and_then(|reader| reader.into_dimensions().ok()).unwrap_or_default();
        let target = if let Sizes::One(size) = self.sizes { size } else { source };
        let pixels = u64::from(source.0.max(target.0)) * u64::from(source.1.max(target.1));
        let limits = pool.limits(pixels.min(aalab_scene::limits::TEXELS));

        let subject = kernel.subject();
        failure::require(
            &mut pool.worker_with(1),
            &Resample { request: self, kernel },
            limits,
            &subject,
        )
    }
}

/// Reads an image, resamples it and encodes the results.
#[derive(Serialize, Deserialize)]
pub(crate) struct Resample {
    request: Request,
    kernel: PluginRef,
}

impl Job for Resample {
    type Output = JobResult<Vec<ByteBuf>>;

    fn run(self) -> Self::Output {
        let Self { request: Request { input, sizes, edges, format, treatment }, kernel } = self;
        let file =
            aalab_worker::untimed(|| ImageFile::load(&input)).map_err(anyhow::Error::from)?;
        let ImageFile { mut image, bits, has_alpha } = file;
        let has_alpha = has_alpha && !treatment.drop_alpha;
        for texel in &mut image.texels {
            if treatment.linear && bits != 32 {
                texel[..3].iter_mut().for_each(|value| *value = linear_from_srgb(*value));
            }
            texel[3] = if has_alpha { texel[3] } else { 1.0 };
        }
        let layout = format::Layout { bits, has_alpha, is_linear: treatment.linear || bits == 32 };
        let encode =
            |image| aalab_worker::untimed(|| format.encode(image, layout)).map(ByteBuf::from);
        let (mut files, sizes) = match sizes {
            Sizes::One(size) => (Vec::new(), vec![size]),
            Sizes::MipLevels => {
                (vec![encode(image.clone())?], level_sizes(image.width, image.height).collect())
            }
        };

        // Weighted by alpha, the colour hidden under a transparent texel cannot bleed out.
        premultiply(&mut image);
        let kernel = kernel.load()?.kernel(&kernel.spec)?;
        let wrap = match edges {
            Edges::Wrap => Some(Wrap::Repeat),
            Edges::Drop => None,
            Edges::Clamp => Some(Wrap::Clamp),
            Edges::Mirror => Some(Wrap::Mirror),
        };
        let precision = match treatment.precision {
            Precision::Float => resample::Precision::Float,
            Precision::Bytes => resample::Precision::TruncatedBytes,
        };
        for (width, height) in sizes {
            let options = resample::Options { width, height, wrap: [wrap; 2], precision };
            let mut result = resample(&image, &kernel, &options)?;
            unpremultiply(&mut result);
            files.push(encode(result)?);
        }
        Ok(files)
    }
}

fn premultiply(image: &mut Image) {
    for [red, green, blue, alpha] in &mut image.texels {
        [red, green, blue].into_iter().for_each(|value| *value *= *alpha);
    }
}

/// Negative lobes can take alpha outside 0 to 1, so it is clamped after the division.
fn unpremultiply(image: &mut Image) {
    for [red, green, blue, alpha] in &mut image.texels {
        let is_visible = *alpha > 1e-6;
        for value in [red, green, blue] {
            *value = if is_visible { *value / *alpha } else { 0.0 };
        }
        *alpha = alpha.clamp(0.0, 1.0);
    }
}
