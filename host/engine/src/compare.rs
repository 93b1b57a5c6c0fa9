//! One picture file scored against another.

use std::path::Path;

use aalab_metrics::{MapKind, Reference, Scorer, Scores};
use aalab_store::OutputFolder;
use anyhow::{Context, Result};

use crate::picture_file;

/// The maps of a comparison, by the names of their files.
pub const MAPS: [(&str, MapKind); 3] =
    [("error.png", MapKind::Error), ("ssim.png", MapKind::Ssim), ("flip.png", MapKind::Flip)];

/// Scores `test`, and writes the [`MAPS`] into `maps` if that folder is given.
pub fn compare(reference: &Path, test: &Path, maps: Option<&Path>) -> Result<Scores> {
    let load = |path| picture_file::load(path).map(|picture| picture_file::to_rgb(&picture));
    let (reference_image, test_image) = (load(reference)?, load(test)?);
    let mut scorer = Scorer::default();
    let scores = Reference::new(reference_image)
        .and_then(|reference| scorer.score(&reference, &test_image))
        .with_context(|| {
            format!("cannot compare {} with {}", reference.display(), test.display())
        })?;
    if let Some(folder) = maps {
        let output = OutputFolder::open(folder, "maps")?;
        for (name, kind) in MAPS {
            output.write(name, &scorer.map_png(kind))?;
        }
        output.commit()?;
    }
    Ok(scores)
}
