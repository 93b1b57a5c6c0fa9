//! One picture file scored against another.

use std::path::Path;

use aalab_metrics::{FloatScores, MapKind, MetricError, Reference, Scorer};
use aalab_results::{ComparedAs, Comparison};
use aalab_scene::{ImageFile, linear_from_srgb};
use aalab_store::OutputFolder;
use anyhow::{Context, Result};
use image::{Rgb32FImage, RgbImage};

use crate::{own_input, picture_file};

/// The maps of a comparison, by the names of their files.
const MAPS: [(&str, MapKind); 4] = [
    ("error.png", MapKind::Error),
    ("ssim.png", MapKind::Ssim),
    ("flip.png", MapKind::Flip),
    ("hdr_flip.png", MapKind::HdrFlip),
];

pub(crate) const CLIPPED: &str =
    "only one file holds floats, so its values above 1 are compared as white";

/// The reference and the picture, as they were compared.
pub(crate) struct Pair {
    pub files: [ImageFile; 2],
    pub bytes: [RgbImage; 2],
    pub comparison: Comparison,
    /// Whether [`CLIPPED`] holds.
    pub is_clipped: bool,
}

/// The maps that a comparison has, by the names of their files.
pub fn maps_of(comparison: &Comparison) -> impl Iterator<Item = (&'static str, MapKind)> {
    MAPS.into_iter().filter(|(_, kind)| *kind != MapKind::HdrFlip || comparison.hdr_flip.is_some())
}

/// Scores `test`, and writes its maps into `maps` if that folder is given.
pub fn compare(reference: &Path, test: &Path, maps: Option<&Path>) -> Result<Comparison> {
    if let Some(folder) = maps {
        for input in [reference, test] {
            own_input::refuse_in(input, folder, |name| MAPS.iter().any(|map| map.0 == name))?;
        }
    }
    let files = [ImageFile::load_upright(reference)?, ImageFile::load_upright(test)?];
    let mut scorer = Scorer::default();
    let Pair { comparison, is_clipped, .. } = score(files, &mut scorer).with_context(|| {
        format!("cannot compare {} with {}", reference.display(), test.display())
    })?;
    if is_clipped {
        log::warn!("{CLIPPED}");
    }
    if let Some(folder) = maps {
        let output = OutputFolder::open(folder, "maps")?;
        for (name, kind) in maps_of(&comparison) {
            output.write(name, &scorer.map_png(kind))?;
        }
        output.commit()?;
    }
    Ok(comparison)
}

pub(crate) fn score(mut files: [ImageFile; 2], scorer: &mut Scorer) -> Result<Pair, MetricError> {
    // Beside a file with straight alpha, an EXR's colours are made straight too.
    if files.iter().any(|file| file.has_alpha && !file.is_float()) {
        for file in files.iter_mut().filter(|file| file.is_float()) {
            picture_file::straighten_light(&mut file.image);
        }
    }
    let bytes = files.each_ref().map(bytes_of);
    let scores = scorer.score(&Reference::new(bytes[0].clone())?, &bytes[1])?;
    let mut comparison =
        Comparison { scores, block_ssim_luma: scores.image_compare, ..Comparison::default() };
    if files[0].bits != files[1].bits || files[0].bits <= 8 {
        let is_bright = |texel: &[f32; 4]| texel[..3].iter().any(|value| *value > 1.0);
        let is_clipped = files.iter().any(|file| file.image.texels.iter().any(is_bright));
        return Ok(Pair { files, bytes, comparison, is_clipped });
    }
    let light = files.each_ref().map(|file| floats_of(file, !file.is_linear));
    // Display values are compared as they are, unless the other file holds linear light.
    let shown = (files.iter().all(|file| !file.is_linear))
        .then(|| files.each_ref().map(|file| floats_of(file, false)));
    let values = shown.as_ref().unwrap_or(&light);
    let FloatScores { relmse, hdr_flip } =
        scorer.score_floats(values.each_ref(), light.each_ref(), &mut comparison.scores)?;
    comparison.compared_as = if shown.is_some() { ComparedAs::Display } else { ComparedAs::Linear };
    (comparison.relmse, comparison.hdr_flip) = (Some(relmse), Some(hdr_flip));
    Ok(Pair { files, bytes, comparison, is_clipped: false })
}

fn bytes_of(file: &ImageFile) -> RgbImage {
    picture_file::to_rgb(&picture_file::picture_of(file))
}

pub(crate) fn floats_of(ImageFile { image, .. }: &ImageFile, decodes_srgb: bool) -> Rgb32FImage {
    let colours = image.texels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]);
    let values = colours.map(|value| if decodes_srgb { linear_from_srgb(value) } else { value });
    Rgb32FImage::from_raw(image.width, image.height, values.collect())
        .expect("three values a pixel")
}
