//! The reference frames of a moving scene, which no sampler or filter under test makes.

use std::rc::Rc;

use aalab_aliasing::Pixel;
use aalab_render::{Settings, Truth};
use aalab_results::{Reference, images};
use aalab_store::{Cache, Digest};
use aalab_worker::Job;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::catalogue::PluginRef;
use crate::failure::{JobError, JobResult};
use crate::host;
use crate::loaded_scene::{LoadedScene, SceneSource};
use crate::truth::{self, CACHE_VANISHED, IMAGES};

/// The cache's kind for each frame's floats and record.
const REFERENCES: &str = "reference-frames";

/// All of a scene's reference frames. Each is cached alone, so a longer run adds to a shorter one.
#[derive(Clone, Serialize, Deserialize)]
pub struct References {
    pub source: SceneSource,
    sequence_hash: Digest,
    settings: Settings,
    pub kind: Reference,
    /// Only a truth has one.
    pub pixel_kernel: Option<PluginRef>,
    pub spp: u32,
    /// Of all that the frames depend on.
    pub key: Digest,
}

/// What the report says and shows of one reference frame.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReferenceRecord {
    pub spp: u32,
    pub noise: f64,
    pub image: Digest,
}

impl References {
    pub fn new(
        (source, sequence_hash): (&SceneSource, Digest),
        settings: Settings,
        kind: Reference,
        pixel_kernel: Option<&PluginRef>,
        spp: u32,
    ) -> Result<Self> {
        let (source, settings) = (source.clone(), truth::settings_of(settings));
        let pixel_kernel = pixel_kernel.filter(|_| kind == Reference::Truth).cloned();
        let key = Digest::of(&(host::digest()?, sequence_hash, settings, &pixel_kernel, spp));
        Ok(Self { source, sequence_hash, settings, kind, pixel_kernel, spp, key })
    }

    /// A frame's record, if the cache holds all of the frame whole.
    pub fn cached(&self, frame: u32) -> Result<Option<ReferenceRecord>> {
        let (cache, key) = (Cache::shared()?, self.key_of(frame));
        Ok(cache.get(REFERENCES, Digest::of(&key)).filter(|record: &ReferenceRecord| {
            cache.get_bytes(REFERENCES, key).is_some()
                && cache.get_file(IMAGES, "png", record.image).is_some()
        }))
    }

    /// The scene, unless its move has changed since the run was planned. For jobs only.
    pub(super) fn open(&self) -> JobResult<Rc<LoadedScene>> {
        let loaded = LoadedScene::open(&self.source)?;
        if loaded.scene.sequence_hash() != self.sequence_hash.0 {
            let path = self.source.path.display();
            return Err(JobError::Input(format!("{path}: it changed during the run; run again")));
        }
        Ok(loaded)
    }

    /// A frame in display values.
    pub(super) fn values(&self, frame: u32) -> Result<Vec<Pixel>> {
        let bytes = Cache::shared()?.get_bytes(REFERENCES, self.key_of(frame));
        let bytes = bytes.context(CACHE_VANISHED)?;
        let mut values = vec![[0.0; 3]; bytes.len() / size_of::<Pixel>()];
        bytemuck::cast_slice_mut(&mut values).copy_from_slice(&bytes);
        Ok(values)
    }

    /// A frame as the report shows it.
    pub(super) fn png(&self, frame: u32) -> Result<Vec<u8>> {
        let record = self.cached(frame)?.context(CACHE_VANISHED)?;
        Cache::shared()?.get_file(IMAGES, "png", record.image).context(CACHE_VANISHED)
    }

    fn key_of(&self, frame: u32) -> Digest {
        Digest::of(&(self.key, frame))
    }
}

/// Puts one reference frame into the cache.
#[derive(Serialize, Deserialize)]
pub struct RenderReference {
    pub references: References,
    pub frame: u32,
}

impl Job for RenderReference {
    type Output = JobResult<ReferenceRecord>;

    /// Every frame takes the same samples, so the references of a still scene do not flicker.
    fn run(self) -> Self::Output {
        let Self { references, frame } = &self;
        let References { settings, pixel_kernel, spp, .. } = references;
        let loaded = references.open()?;
        let pose = loaded.pose(*frame)?;
        let Truth { picture, spp, noise } = match references.kind {
            Reference::Ideal => aalab_worker::untimed(|| {
                truth::ideal::render_at(&loaded, pose.moment(), settings, *spp)
            }),
            Reference::Truth => {
                truth::render_at(&loaded, pose.moment(), settings, pixel_kernel.as_ref(), *spp)?
            }
        };
        aalab_worker::untimed(|| {
            let (cache, key) = (Cache::shared()?, references.key_of(*frame));
            let png = images::compact_png(picture.width, picture.height, &picture.to_bytes());
            let record =
                ReferenceRecord { spp, noise, image: cache.put_file(IMAGES, "png", &png)? };
            let values = match references.kind {
                Reference::Ideal => truth::ideal::display_of(picture),
                Reference::Truth => picture.display(),
            };
            cache.put_bytes(REFERENCES, key, bytemuck::cast_slice(&values))?;
            cache.put(REFERENCES, Digest::of(&key), &record)?;
            Ok(record)
        })
    }
}
