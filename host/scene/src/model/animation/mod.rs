//! How a scene changes from frame to frame.
//!
//! A still picture shows the scene as it is without its keyframes, so they are no part of
//! [`Scene::content_hash`].

mod camera;
mod track;

pub use camera::{Aim, CameraAnimation, CameraKeyframes};
use glam::{DAffine3, DQuat, DVec3};
pub use track::{Interpolation, Keyed, Track};

use crate::digest::Digest;
use crate::{Camera, Child, Group, Scene};

/// What a sequence needs beyond the animations of groups.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    /// Frames per second.
    pub frame_rate: f64,
    pub camera: Option<CameraAnimation>,
}

impl Default for Animation {
    fn default() -> Self {
        Self { frame_rate: 30.0, camera: None }
    }
}

/// A group's transform over time: `translation * rotation * scale * matrix`.
#[derive(Clone, Debug, PartialEq)]
pub struct GroupAnimation {
    pub translation: Track<DVec3>,
    pub rotation: Rotation,
    pub scale: Track<DVec3>,
    pub matrix: DAffine3,
}

/// A rotation over time.
#[derive(Clone, Debug, PartialEq)]
pub enum Rotation {
    /// Each step takes the shorter way round.
    Quaternions(Track<DQuat>),
    /// The axis times the angle, so that one step can make any number of turns.
    Vectors(Track<DVec3>),
}

impl GroupAnimation {
    pub fn at(&self, seconds: f64) -> DAffine3 {
        let rotation = match &self.rotation {
            Rotation::Quaternions(track) => track::unit_rotation(track.at(seconds)),
            Rotation::Vectors(track) => DQuat::from_scaled_axis(track.at(seconds)),
        };
        let (scale, translation) = (self.scale.at(seconds), self.translation.at(seconds));
        DAffine3::from_scale_rotation_translation(scale, rotation, translation) * self.matrix
    }

    /// A bound on how far it ever carries a point that `matrix` has left within `reach` of the origin.
    pub(crate) fn reach(&self, reach: f64) -> f64 {
        reach * self.scale.most(|scale| scale.abs().max_element())
            + self.translation.most(DVec3::length)
    }

    fn hash(&self, digest: &mut Digest) {
        let Self { translation, rotation, scale, matrix } = self;
        translation.hash(digest);
        digest.words(&[matches!(rotation, Rotation::Vectors(_)).into()]);
        match rotation {
            Rotation::Quaternions(track) => track.hash(digest),
            Rotation::Vectors(track) => track.hash(digest),
        }
        scale.hash(digest);
        hash_transform(matrix, digest);
    }
}

fn hash_transform(transform: &DAffine3, digest: &mut Digest) {
    digest.vectors(&transform.to_cols_array_2d().map(DVec3::from));
}

impl Group {
    /// The transform at a time of a sequence, or with `None`, that of the still picture.
    pub fn transform_at(&self, seconds: Option<f64>) -> DAffine3 {
        match (&self.animation, seconds) {
            (Some(animation), Some(seconds)) => animation.at(seconds),
            _ => self.transform,
        }
    }

    fn subgroups(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|child| match child {
            Child::Group(group) => Some(group),
            Child::Template(_) => None,
        })
    }

    fn is_animated(&self, templates: &[bool]) -> bool {
        self.animation.is_some()
            || self.children.iter().any(|child| match child {
                Child::Group(group) => group.is_animated(templates),
                Child::Template(index) => templates[*index],
            })
    }

    fn hash_animations(&self, digest: &mut Digest) {
        digest.list(self.animation.as_slice(), |digest, animation| animation.hash(digest));
        self.subgroups().for_each(|group| group.hash_animations(digest));
    }
}

impl Scene {
    /// The time of a frame.
    pub fn seconds_at(&self, frame: u32) -> f64 {
        f64::from(frame) / self.animation.frame_rate
    }

    /// Whether any group that is drawn has keyframes.
    pub fn has_animated_groups(&self) -> bool {
        let mut templates = Vec::new();
        for template in &self.templates {
            templates.push(template.is_animated(&templates));
        }
        self.root.is_animated(&templates)
    }

    /// The camera at a time. In a scene with no animation at all it makes a slow default move, for
    /// which `subject_distance` tells how far off the things in view are.
    pub fn camera_at(&self, seconds: f64, subject_distance: impl FnOnce() -> f64) -> Camera {
        match &self.animation.camera {
            Some(animation) => animation.at(&self.camera, seconds),
            None if self.has_animated_groups() => self.camera,
            None => camera::default_move(&self.camera, seconds, subject_distance()),
        }
    }

    /// Changes with anything that can change a frame of the sequence.
    pub fn sequence_hash(&self) -> [u8; 32] {
        let Animation { frame_rate, camera } = &self.animation;
        let mut digest = Digest::new("sequence");
        digest.bytes(&self.content_hash);
        digest.vectors(&[DVec3::splat(*frame_rate)]);
        digest.list(camera.as_slice(), |digest, camera| camera.hash(digest));
        for group in self.templates.iter().chain([&self.root]) {
            group.hash_animations(&mut digest);
        }
        digest.finish()
    }
}
