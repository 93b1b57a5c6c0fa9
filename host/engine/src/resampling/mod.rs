//! What `aalab resize` and `aalab mipmap` share: an image file through a kernel, with its alpha.

mod canvas;
mod format;
mod orientation;

use std::path::PathBuf;

use aalab_loader::Wrap;
use aalab_loader::resample::{self, BAND, Resampler, level_sizes};
use aalab_scene::{ColourSpace, ImageFile};
use aalab_worker::{Job, Pool};
use anyhow::Result;
use canvas::Canvas;
pub use format::Format;
use image::metadata::Orientation;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::catalogue::PluginRef;
use crate::failure::{self, JobResult};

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
        let open = || {
            let mut file = ImageFile::open(&input)?;
            if treatment.ignore_orientation {
                file.orientation = Orientation::NoTransforms;
            }
            orientation::settle(file, sizes, format)
        };
        // Loading may start the job over in a copy of the worker, so it comes first.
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
        let (mut original, stored) = aalab_worker::untimed(open)?.replace(());
        let drops_alpha = original.has_alpha && treatment.drop_alpha;
        original.has_alpha &= !drops_alpha;
        let decodes_srgb = treatment.linear && !original.is_linear;
        let space = if decodes_srgb { ColourSpace::Linear } else { ColourSpace::Stored };
        let is_linear = treatment.linear || original.is_linear;
        // Weighted by alpha, the colour hidden under a transparent texel cannot bleed out.
        // An EXR is weighted already.
        let weighs = original.has_alpha && !original.is_float();

        let source = stored.size();
        let canvas =
            |size, is_weighted| Canvas::new(format, size, &original, is_linear, is_weighted);
        let (mut unfiltered, sizes) = match sizes {
            Sizes::One(size) => (None, vec![size]),
            Sizes::MipLevels => {
                (Some(canvas(source, false)), level_sizes(source.0, source.1).collect())
            }
        };
        let mut levels = Vec::new();
        for (width, height) in sizes {
            let options = resample::Options { width, height, wrap: [wrap; 2], precision };
            levels.push((
                Resampler::new(source, &kernel, &options)?,
                canvas((width, height), weighs),
            ));
        }
        let mut top = 0;
        let pass_on = |band: &mut [[f32; 4]]| {
            if drops_alpha {
                band.iter_mut().for_each(|texel| texel[3] = 1.0);
            }
            if let Some(canvas) = &mut unfiltered {
                canvas.draw(top, band);
            }
            top += BAND;
            if weighs {
                canvas::premultiply(band);
            }
            for (resampler, canvas) in &mut levels {
                resampler.push(band, &mut |y, row| canvas.draw(y, row));
            }
        };
        aalab_worker::untimed(|| stored.for_each_band(BAND, space, pass_on))
            .map_err(anyhow::Error::from)?;
        let canvases = unfiltered.into_iter().chain(levels.into_iter().map(|(_, canvas)| canvas));
        let files = canvases.map(|canvas| canvas.encode().map(ByteBuf::from));
        Ok(aalab_worker::untimed(|| files.collect::<Result<_>>())?)
    }
}
