//! The jobs that make a stored truth or ideal picture, and that tell whether one is stale.

use std::path::PathBuf;

use aalab_render::{Picture, Settings, Truth};
use aalab_scene::ColourSpace;
use aalab_store::Digest;
use aalab_worker::Job;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::failure::JobResult;
use crate::loaded_scene::{LoadedScene, SceneSource};
use crate::picture_file::Format;
use crate::truth;
use crate::truth::store::{FORMAT, Kind, Record};

const BLESSED_SPP: u32 = 2048;
/// A truth's values are multiples of this, which halves the files and adds an RMS error of 0.00002.
const STEP: f32 = 1.0 / 16384.0;
/// An ideal picture rings everywhere and so packs worse. This step adds 0.00007, well under its noise.
const IDEAL_STEP: f32 = 1.0 / 4096.0;
/// [`Audit`] averages over blocks of this side, which cuts noise and leaves real changes.
const BLOCK: usize = 10;
const AUDIT_SPP: u32 = 16;
/// An ideal picture in linear light clamps its fine pixels, which darkens glints at a sample or two each.
const CLAMPED_AUDIT_SPP: u32 = 144;

fn render(
    kind: Kind,
    loaded: &LoadedScene,
    settings: &Settings,
    spp: u32,
) -> JobResult<(Truth, f32)> {
    Ok(match kind {
        Kind::Truth => (truth::render(loaded, settings, None, spp)?, STEP),
        Kind::Ideal => (truth::ideal::render(loaded, settings, spp), IDEAL_STEP),
    })
}

/// Renders a picture for the store.
#[derive(Serialize, Deserialize)]
pub struct Bless {
    pub kind: Kind,
    pub source: SceneSource,
    pub settings: Settings,
}

impl Job for Bless {
    type Output = JobResult<(Record, ByteBuf)>;

    fn run(self) -> Self::Output {
        let loaded = LoadedScene::open(&self.source)?;
        let (Truth { picture, spp, noise }, step) =
            render(self.kind, &loaded, &self.settings, BLESSED_SPP)?;
        let image = aalab_worker::untimed(|| Format::Exr.encode(&rounded(&picture, step)))?;
        let record = Record {
            format: FORMAT,
            scene_hash: Digest(loaded.scene.content_hash),
            settings: self.settings,
            spp,
            noise,
            image_blake3: Digest::of_bytes(&image),
        };
        Ok((record, image.into()))
    }
}

/// Rounds to multiples of `step`, but never across the border between two bytes: a flat colour
/// that lies on such a border would otherwise be one level off in every cell's comparison.
fn rounded(picture: &Picture, step: f32) -> Picture {
    let mut rounded = picture.clone();
    let values = rounded.pixels.as_flattened_mut();
    values.iter_mut().for_each(|value| *value = (*value / step).round() * step);
    let bytes = picture.to_bytes().into_iter().zip(rounded.to_bytes());
    for (value, (wanted, got)) in rounded.pixels.as_flattened_mut().iter_mut().zip(bytes) {
        *value += step * (f32::from(wanted) - f32::from(got));
    }
    rounded
}

/// Compares a stored truth with a quick one, to notice a renderer that has changed since.
#[derive(Serialize, Deserialize)]
pub struct Audit {
    pub kind: Kind,
    pub source: SceneSource,
    pub image: PathBuf,
    pub record: Record,
}

impl Job for Audit {
    /// How they differ, if by more than noise.
    type Output = JobResult<Option<String>>;

    fn run(self) -> Self::Output {
        let stored = self.record.load(&self.image)?;
        let loaded = LoadedScene::open(&self.source)?;
        let is_clamped =
            matches!((self.kind, stored.picture.space), (Kind::Ideal, ColourSpace::Linear));
        let spp = if is_clamped { CLAMPED_AUDIT_SPP } else { AUDIT_SPP };
        let (quick, step) = render(self.kind, &loaded, &self.record.settings, spp)?;
        // A line's error runs through many pixels, so a second render must show what noise does to blocks.
        let reseeded = Settings { seed: 1, ..self.record.settings };
        let twin = reseeded.is_light_2d().then(|| render(self.kind, &loaded, &reseeded, spp));
        let twin = twin.transpose()?.map(|(twin, _)| twin.picture);
        Ok(disagreement(&stored.picture, &quick.picture, twin.as_ref(), quick.noise, step))
    }
}

/// `twin` is like `quick`, and independent of it. Without one, each pixel's noise is its own.
fn disagreement(
    stored: &Picture,
    quick: &Picture,
    twin: Option<&Picture>,
    noise: f64,
    step: f32,
) -> Option<String> {
    let rms = |differences: &[f64]| {
        (differences.iter().map(|value| value * value).sum::<f64>() / differences.len() as f64)
            .sqrt()
    };
    let subtract = |a: &[[f32; 3]], b: &[[f32; 3]]| -> Vec<f64> {
        a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| f64::from(a - b)).collect()
    };
    let by_pixel = rms(&subtract(&stored.display(), &quick.display()));
    if by_pixel > 1.5 * noise + 2.0 * f64::from(step) {
        return Some(format!("pixels differ by {by_pixel:.5}, where noise explains {noise:.5}"));
    }
    // Unencoded values have no bias, and independent errors add in squares. So the squares of the
    // blocks' sums come to the squares of the pixels unless the errors lean one way.
    let (differences, width) = (subtract(&stored.pixels, &quick.pixels), stored.width as usize);
    let across = width.div_ceil(BLOCK);
    let of_blocks = |differences: &[f64]| {
        let mut sums = vec![0.0; 3 * across * (stored.height as usize).div_ceil(BLOCK)];
        for (index, difference) in differences.iter().enumerate() {
            let (x, y) = (index / 3 % width, index / 3 / width);
            sums[3 * (y / BLOCK * across + x / BLOCK) + index % 3] += difference;
        }
        rms(&sums) / (BLOCK * BLOCK) as f64
    };
    let by_block = of_blocks(&differences);
    let expected = match twin {
        Some(twin) => of_blocks(&subtract(&twin.pixels, &quick.pixels)) / 2_f64.sqrt(),
        None => rms(&differences) / BLOCK as f64,
    };
    (by_block > 1.5 * expected + f64::from(step))
        .then(|| format!("blocks differ by {by_block:.5}, where noise explains {expected:.5}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_keeps_every_byte() {
        for space in [ColourSpace::Stored, ColourSpace::Linear] {
            let pixels =
                (0..5100).map(|step| [step as f32 / 5100.0, step as f32 / 1e5, 7.3]).collect();
            let picture = Picture { width: 5100, height: 1, space, pixels };
            let rounded = rounded(&picture, STEP);
            assert_eq!(rounded.to_bytes(), picture.to_bytes());
            for (new, old) in
                rounded.pixels.as_flattened().iter().zip(picture.pixels.as_flattened())
            {
                assert!((new / STEP).fract() == 0.0 && (new - old).abs() <= STEP);
            }
        }
    }

    #[test]
    fn an_audit_sees_a_change_that_is_smaller_than_the_noise() {
        let grey = |noise: f32, level: f32| {
            let uniform = |index: u32| f32::from(Digest::of(&index).0[0]) / 255.0 - 0.5;
            let pixels =
                (0..10_000).map(|index| [level + noise * 12_f32.sqrt() * uniform(index); 3]);
            Picture {
                width: 100,
                height: 100,
                space: ColourSpace::Stored,
                pixels: pixels.collect(),
            }
        };
        assert_eq!(disagreement(&grey(0.0, 0.5), &grey(0.02, 0.5), None, 0.02, STEP), None);
        assert!(
            disagreement(&grey(0.0, 0.5), &grey(0.02, 0.505), None, 0.02, STEP)
                .unwrap()
                .starts_with("blocks")
        );
        assert!(
            disagreement(&grey(0.0, 0.5), &grey(0.04, 0.5), None, 0.02, STEP)
                .unwrap()
                .starts_with("pixels")
        );
        let with_twin = |level| {
            let twin = grey(-0.02, level);
            disagreement(&grey(0.0, 0.5), &grey(0.02, level), Some(&twin), 0.02, STEP)
        };
        assert!(with_twin(0.5).is_none() && with_twin(0.505).unwrap().starts_with("blocks"));
    }
}
