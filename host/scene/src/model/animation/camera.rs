//! The camera over time.

use std::f64::consts::{FRAC_PI_4, TAU};

use glam::{DAffine3, DQuat, DVec3};

use super::{Track, hash_transform};
use crate::digest::Digest;
use crate::{Camera, Group};

/// How a camera moves.
#[derive(Clone, Debug, PartialEq)]
pub enum CameraAnimation {
    Keyframes(Box<CameraKeyframes>),
    /// It rides on the last of a chain of groups, outermost first, and looks along that one's -z.
    Mounted(Vec<Group>),
}

/// The fields of a scene file's camera, over time.
#[derive(Clone, Debug, PartialEq)]
pub struct CameraKeyframes {
    pub position: Track<DVec3>,
    pub aim: Aim,
    pub up: Track<DVec3>,
    pub height_angle: Track<f64>,
    pub focal_length: Track<f64>,
}

/// Which way a camera faces.
#[derive(Clone, Debug, PartialEq)]
pub enum Aim {
    /// Along a direction.
    Look(Track<DVec3>),
    /// At a point.
    Focus(Track<DVec3>),
}

impl CameraAnimation {
    /// `still` gives all that is not animated.
    pub(crate) fn at(&self, still: &Camera, seconds: f64) -> Camera {
        match self {
            Self::Keyframes(keyframes) => keyframes.at(still, seconds),
            Self::Mounted(chain) => {
                let transforms = chain.iter().map(|group| group.transform_at(Some(seconds)));
                let mount: DAffine3 = transforms.fold(DAffine3::IDENTITY, |all, own| all * own);
                aimed(still, mount.translation, -mount.matrix3.z_axis, mount.matrix3.y_axis)
            }
        }
    }

    pub(super) fn hash(&self, digest: &mut Digest) {
        match self {
            Self::Keyframes(keyframes) => {
                let CameraKeyframes { position, aim, up, height_angle, focal_length } =
                    &**keyframes;
                let (Aim::Look(target) | Aim::Focus(target)) = aim;
                digest.words(&[u32::MAX, matches!(aim, Aim::Focus(_)).into()]);
                [position, target, up].iter().for_each(|track| track.hash(digest));
                [height_angle, focal_length].iter().for_each(|track| track.hash(digest));
            }
            Self::Mounted(chain) => digest.list(chain, |digest, group| {
                hash_transform(&group.transform, digest);
                group.hash_animations(digest);
            }),
        }
    }
}

impl CameraKeyframes {
    /// The position, and the directions ahead and up, of any length.
    pub(crate) fn bearings(&self, seconds: f64) -> [DVec3; 3] {
        let position = self.position.at(seconds);
        let direction = |track: &Track<DVec3>| track.blended_at(seconds, DVec3::slerp);
        let forward = match &self.aim {
            Aim::Look(look) => direction(look),
            Aim::Focus(focus) => focus.at(seconds) - position,
        };
        [position, forward, direction(&self.up)]
    }

    fn at(&self, still: &Camera, seconds: f64) -> Camera {
        let [position, forward, up] = self.bearings(seconds);
        // A spline may overshoot its keyframes.
        let (least, most) = (1e-6_f64.to_radians(), 179.999_f64.to_radians());
        Camera {
            height_angle: self.height_angle.at(seconds).clamp(least, most),
            focal_length: self.focal_length.at(seconds).max(0.0),
            ..aimed(still, position, forward, up)
        }
    }
}

/// Between keyframes a camera may pass through its focus, or look along `up`. For that instant it
/// borrows the direction that it lacks.
fn aimed(still: &Camera, position: DVec3, forward: DVec3, up: DVec3) -> Camera {
    let forward = forward.normalize_or(still.forward);
    let right = (forward.cross(up.normalize_or(still.up)), still.right.reject_from(forward));
    let right = [right.0, right.1].into_iter().find(|right| right.length() > 1e-9);
    let right = right.map_or_else(|| forward.any_orthonormal_vector(), DVec3::normalize);
    Camera { position, forward, right, up: right.cross(forward), ..*still }
}

/// Sways round a small ellipse, so that edges of every slope crawl and the subject never leaves the
/// picture. Half of the subject's drift comes of travel, which gives parallax, and half of turning,
/// which moves the horizon too.
pub(super) fn default_move(still: &Camera, seconds: f64, subject_distance: f64) -> Camera {
    const PERIOD_SECONDS: f64 = 8.0;
    /// In heights of the picture. At 240 rows and 30 frames a second, 0.4 pixels a frame.
    const AMPLITUDE: f64 = 0.06;
    let phase = TAU * seconds / PERIOD_SECONDS;
    let rise = ((phase - FRAC_PI_4).sin() + FRAC_PI_4.sin()) / 2.0;
    let drift = (still.right * phase.sin() + still.up * rise) * AMPLITUDE;
    if let Some(height) = still.orthographic_height {
        return Camera { position: still.position + drift * height, ..*still };
    }
    let half = drift * (still.height_angle / 2.0).tan().min(1.0);
    let turn = DQuat::from_scaled_axis(still.forward.cross(half));
    Camera {
        position: still.position + half * subject_distance,
        forward: turn * still.forward,
        right: turn * still.right,
        up: turn * still.up,
        ..*still
    }
}
