//! What `aalab resize` and `aalab mipmap` share: an image file through a kernel, with its alpha.

mod format;
mod orientation;

use std::path::PathBuf;

use aalab_loader::Wrap;
use aalab_loader::resample::{self, level_sizes, resample};
use aalab_scene::{Image, ImageFile};
use aalab_worker::{Job, Pool};
use anyhow::Result;
pub use format::Format;
use image::metadata::Orientation;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::catalogue::PluginRef;
use crate::failure::JobResult;
use crate::{failure, picture_file};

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
    /// Neither turns the pixels by the file's EXIF orientation nor passes the tag on.
    pub ignore_orientation: bool,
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
        let source = ImageFile::size(&self.input).unwrap_or_default();
        let target = if let Sizes::One(size) = self.sizes { size } else { source };
        let covering = |(width, height): (u32, u32)| {
            u64::from(width.max(target.0)) * u64::from(height.max(target.1))
        };
        // The source may be turned on its side.
        let turned = if let Sizes::One(_) = self.sizes { (source.1, source.0) } else { source };
        let pixels = covering(source).max(covering(turned));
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
        let mut original =
            aalab_worker::untimed(|| ImageFile::load(&input)).map_err(anyhow::Error::from)?;
        if treatment.ignore_orientation {
            original.orientation = Orientation::NoTransforms;
        }
        aalab_worker::untimed(|| orientation::settle(&mut original, sizes, format))?;
        let mut image =
            Image { texels: std::mem::take(&mut original.image.texels), ..original.image };
        if treatment.drop_alpha {
            original.has_alpha = false;
            image.texels.iter_mut().for_each(|texel| texel[3] = 1.0);
        }
        if treatment.linear && !original.is_linear {
            format::decode_srgb(&mut image);
        }
        let is_linear = treatment.linear || original.is_linear;
        let encode = |image| {
            aalab_worker::untimed(|| format.encode(image, is_linear, &original)).map(ByteBuf::from)
        };
        let (mut files, sizes) = match sizes {
            Sizes::One(size) => (Vec::new(), vec![size]),
            Sizes::MipLevels => {
                (vec![encode(image.clone())?], level_sizes(image.width, image.height).collect())
            }
        };

        // Weighted by alpha, the colour hidden under a transparent texel cannot bleed out.
        // An EXR is weighted already.
        if !original.is_float() {
            format::premultiply(&mut image);
        }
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
            if !original.is_float() {
                picture_file::straighten(&mut result);
            }
            files.push(encode(result)?);
        }
        Ok(files)
    }
}
