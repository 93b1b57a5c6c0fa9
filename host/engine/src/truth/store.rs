//! `references/truth` and `references/ideal`: for each bundled scene an EXR, and a record of how it was made.

use std::path::{Path, PathBuf};

use aalab_render::{Settings, Truth};
use aalab_store::{Digest, has_extension, write_file};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{bundle, picture_file};

pub const FORMAT: u32 = 1;

/// Which picture of a scene is stored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Truth,
    Ideal,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Truth => "truth",
            Self::Ideal => "ideal",
        }
    }
}

/// The JSON file beside an image.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    pub scene_hash: Digest,
    pub settings: Settings,
    pub spp: u32,
    /// The RMS error of the displayed picture.
    pub noise: f64,
    pub image_blake3: Digest,
}

impl Record {
    pub fn load(&self, image: &Path) -> Result<Truth> {
        let bytes =
            std::fs::read(image).with_context(|| format!("cannot read {}", image.display()))?;
        ensure!(
            Digest::of_bytes(&bytes) == self.image_blake3,
            "{} is damaged; restore it, or run `cargo xtask bless`",
            image.display()
        );
        Ok(Truth { picture: picture_file::load(image)?, spp: self.spp, noise: self.noise })
    }
}

pub struct Store {
    pub folder: PathBuf,
    /// With the paths of their images.
    records: Vec<(PathBuf, Record)>,
}

impl Store {
    /// A record that cannot be read is left out, and so its truth is rendered on demand.
    pub fn open(kind: Kind) -> Result<Self> {
        let folder = bundle::references()?.join(kind.name());
        let paths =
            std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let read = |path: PathBuf| {
            let record: Record = serde_json::from_slice(&std::fs::read(&path).ok()?).ok()?;
            let image = path.with_extension("exr");
            (record.format == FORMAT && image.exists()).then_some((image, record))
        };
        let records = paths.filter(|path| has_extension(path, "json")).filter_map(read).collect();
        Ok(Self { folder, records })
    }

    /// Goes by content, so a copy of a bundled scene finds its truth and an edited one does not.
    pub fn find(&self, scene_hash: Digest, settings: &Settings) -> Option<(PathBuf, Record)> {
        let fits =
            |record: &Record| record.scene_hash == scene_hash && record.settings == *settings;
        self.records.iter().find(|(_, record)| fits(record)).cloned()
    }

    pub fn images(&self) -> impl Iterator<Item = &Path> {
        self.records.iter().map(|(image, _)| image.as_path())
    }

    pub fn write(&self, name: &str, record: &Record, image: &[u8]) -> Result<()> {
        write_file(&self.folder.join(format!("{name}.exr")), image)?;
        let text = serde_json::to_string_pretty(record)? + "\n";
        write_file(&self.folder.join(format!("{name}.json")), text.as_bytes())
    }
}

#[test]
fn a_stored_ideal_picture_keeps_its_ringing_below_zero() {
    let store = Store::open(Kind::Ideal).unwrap();
    let (image, record) =
        store.records.iter().find(|(image, _)| image.ends_with("zone-plate.exr")).unwrap();
    assert!(
        record.load(image).unwrap().picture.pixels.as_flattened().iter().any(|value| *value < 0.0)
    );
}
