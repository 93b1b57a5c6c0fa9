//! Each picture's scores, and its files in the report.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, OnceLock};

use aalab_metrics::{MapKind, Scorer};
use aalab_results::{Floats, RankedCell, RankedFile, images};
use aalab_scene::ImageFile;
use aalab_store::{Digest, OutputFolder};
use anyhow::{Result, bail, ensure};
use image::RgbImage;
use rayon::prelude::*;

use super::entrants::{Entrant, some_names};
use crate::Progress;
use crate::compare::{self, Pair};
use crate::matrix::publish;

/// Pairs are scored side by side until they hold this many pixels, at about 250 bytes each.
const PIXELS_AT_ONCE: usize = 10_000_000;
const MOST_ERRORS: usize = 10;

pub struct Scored {
    pub size: (u32, u32),
    pub reference: RankedFile,
    pub cells: Vec<RankedCell>,
}

struct Scoring<'a> {
    reference: &'a Entrant,
    file: ImageFile,
    output: &'a OutputFolder,
    /// The reference as the first pair saw it, and that pair's picture.
    shown: OnceLock<(ImageFile, RgbImage, &'a Entrant)>,
    /// The names of the pictures that each notice is about.
    notices: Mutex<BTreeMap<&'static str, BTreeSet<&'a str>>>,
}

/// Any picture that cannot be scored stops the ranking, and all of them are named.
pub fn score_all(
    reference: &Entrant,
    entrants: &[Entrant],
    output: &OutputFolder,
    progress: &dyn Progress,
) -> Result<Scored> {
    let file = ImageFile::load_upright(&reference.path)?;
    let size = (file.image.width, file.image.height);
    let at_once = (PIXELS_AT_ONCE / file.image.texels.len()).max(1);
    let scoring =
        Scoring { reference, file, output, shown: OnceLock::new(), notices: Mutex::default() };
    let (mut cells, mut errors) = (Vec::new(), Vec::new());
    progress.begin("pictures", entrants.len());
    for batch in entrants.chunks(at_once) {
        let score = |entrant| {
            let cell = scoring.cell(entrant);
            progress.advance(1);
            cell
        };
        for outcome in batch.par_iter().map(score).collect::<Vec<_>>() {
            match outcome {
                Ok(cell) => cells.push(cell),
                Err(error) => errors.push(format!("{error:#}")),
            }
        }
    }
    match &errors[..] {
        [] => {}
        [only] => bail!("{only}"),
        all => {
            let first = all[..all.len().min(MOST_ERRORS)].join("\n  ");
            bail!("{} pictures cannot be ranked:\n  {first}", all.len())
        }
    }
    for (notice, names) in &*scoring.notices.lock().expect("no scorer panics") {
        log::warn!("{}: {notice}", some_names(names.iter().copied()));
    }
    let (file, bytes, _) = scoring.shown.get().expect("a picture was scored");
    Ok(Scored { size, reference: scoring.store(reference, file, bytes)?, cells })
}

impl<'a> Scoring<'a> {
    fn cell(&self, entrant: &'a Entrant) -> Result<RankedCell> {
        let file = ImageFile::load_upright(&entrant.path)?;
        if file.image.texels.iter().any(|texel| texel[3] < 0.999) {
            self.note(entrant, "some pixels are transparent, and alpha is not compared");
        }
        let [(width, height), (own_width, own_height)] =
            [&self.file, &file].map(|file| (file.image.width, file.image.height));
        ensure!(
            (width, height) == (own_width, own_height),
            "{} is {own_width}x{own_height}, but the reference {} is {width}x{height}",
            entrant.path.display(),
            self.reference.path.display()
        );
        let mut scorer = Scorer::default();
        let Pair { files: [reference, file], bytes: [wanted, bytes], comparison, is_clipped } =
            compare::score([self.file.clone(), file], &mut scorer)?;
        if is_clipped {
            self.note(entrant, compare::CLIPPED);
        }
        let error_tiles = images::error_tiles(width, height, &bytes, &wanted);
        if !entrant.is_reference {
            let (_, first, other) = self.shown.get_or_init(|| (reference, wanted.clone(), entrant));
            ensure!(
                *first == wanted,
                "only one of {} and {} has straight alpha, so the reference's colours would be \
                 divided by alpha for one and not for the other; rank them apart",
                other.path.display(),
                entrant.path.display()
            );
        }
        let map = comparison.hdr_flip.map(|_| scorer.map_png(MapKind::HdrFlip));
        Ok(RankedCell {
            picture: self.store(entrant, &file, &bytes)?,
            is_reference: entrant.is_reference,
            series: entrant.series.clone(),
            seconds: entrant.seconds,
            comparison,
            hdr_flip_map: map.map(|png| self.write(entrant, "hdr_flip", &png)).transpose()?,
            error_tiles,
            ..RankedCell::default()
        })
    }

    fn note(&self, entrant: &'a Entrant, notice: &'static str) {
        let mut notices = self.notices.lock().expect("no scorer panics");
        notices.entry(notice).or_default().insert(&entrant.name);
    }

    fn store(&self, entrant: &Entrant, file: &ImageFile, bytes: &RgbImage) -> Result<RankedFile> {
        let (width, height) = bytes.dimensions();
        let floats = (file.bits > 8).then(|| {
            let png = images::float_png(width, height, &compare::floats_of(file, false));
            self.write(entrant, "floats", &png)
                .map(|image| Floats { image, is_linear: file.is_linear })
        });
        Ok(RankedFile {
            name: entrant.name.clone(),
            file: entrant.path.to_string_lossy().into_owned(),
            spp: entrant.spp,
            image: self.write(entrant, "picture", &images::compact_png(width, height, bytes))?,
            floats: floats.transpose()?,
        })
    }

    fn write(&self, entrant: &Entrant, role: &str, png: &[u8]) -> Result<String> {
        let digest = Digest::of_bytes(png);
        let path = publish::image_path(&publish::file_stem(&[&entrant.name, role]), "png", digest);
        self.output.write_hashed(&path, png, digest)?;
        Ok(path)
    }
}
