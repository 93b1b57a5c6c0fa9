//! The sequences of a run with `--frames`. `docs/motion.md` states how they are measured.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Method, Reading, Reference, Status};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    /// How many are scored in each sequence.
    pub frames: u32,
    /// How many frames a temporal method has seen before the first of them.
    pub warm_up: u32,
    /// By name. A shard has those of its sequences.
    pub scenes: Vec<MovingScene>,
    /// By scene, method and count.
    pub sequences: Vec<Sequence>,
}

/// A scene's reference frames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MovingScene {
    pub name: String,
    /// Of the scene with its move and settings. Sequences of two runs compare only if it is the same.
    pub hash: String,
    /// Frames a second.
    pub frame_rate: f64,
    /// Without textures, its sequences name no filter and stand for all.
    pub textured: bool,
    pub reference: Reference,
    pub reference_spp: u32,
    /// The RMS error of the first reference frame itself.
    pub reference_noise: f64,
    pub images: Vec<String>,
}

/// What tells the sequences of a run apart.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SequenceKey {
    pub scene: String,
    #[serde(flatten)]
    pub method: Method,
    /// The requested samples per pixel.
    pub spp: u32,
}

impl fmt::Display for SequenceKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} in motion, {}, {} spp", self.scene, self.method, self.spp)
    }
}

/// One method through the frames of one scene. The fields mean what those of a cell do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sequence {
    #[serde(flatten)]
    pub key: SequenceKey,
    pub status: Status,
    /// Present exactly when the status is `ok`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measured: Option<MeasuredSequence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blamed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// Renders its frames alone; quoted for a shell.
    pub command: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MeasuredSequence {
    /// Its costs are those of one frame. Its picture, SSIM and FLIP are those of the middle frame.
    pub reading: Reading,
    /// Shading samples over pixels, which for multisampling are fewer than the rays.
    pub shaded_per_pixel: f64,
    /// The RMS error of each frame.
    pub error_by_frame: Vec<f64>,
    /// Each frame's error under the sustained channel's filter in space.
    pub visible_by_frame: Vec<f64>,
    pub images: Vec<String>,
    /// From [`crate::images::flicker_png`].
    pub flicker_map: String,
}

impl Motion {
    /// Joins a shard's part. [`Self::settle`] then puts it in order.
    pub fn absorb(&mut self, other: Self) {
        self.scenes.extend(other.scenes);
        self.sequences.extend(other.sequences);
    }

    pub fn settle(&mut self) {
        self.scenes.sort_by(|a, b| a.name.cmp(&b.name));
        self.scenes.dedup_by(|a, b| a.name == b.name);
        self.sequences.sort_by(|a, b| a.key.cmp(&b.key));
    }

    /// The middle reference frame of each scene, by its name.
    pub fn middle_references(&self) -> BTreeMap<&str, &str> {
        let middles =
            self.scenes.iter().map(|own| (&own.name, own.images.get(own.images.len() / 2)));
        middles.filter_map(|(name, image)| Some((&**name, &**image?))).collect()
    }

    pub fn files(&self) -> impl Iterator<Item = &String> {
        let measured = self.sequences.iter().flat_map(|sequence| &sequence.measured);
        (self.scenes.iter().flat_map(|scene| &scene.images))
            .chain(measured.flat_map(|own| own.images.iter().chain([&own.flicker_map])))
    }
}
