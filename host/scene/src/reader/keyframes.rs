//! The `keyframes` of the camera and of groups.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::setting::HEIGHT_ANGLE;
use super::{ANY, NOT_NEGATIVE, Reader, group, keys, unit};
use crate::json::Node;
use crate::{
    Aim, Animation, Camera, CameraAnimation, CameraKeyframes, GroupAnimation, Interpolation, Keyed,
    Rotation, SceneError, Track,
};

const INTERPOLATIONS: &[(&str, Interpolation)] = &[
    ("linear", Interpolation::Linear),
    ("step", Interpolation::Step),
    ("smooth", Interpolation::CubicSpline),
];

/// A checked list of keyframes, and the camera or group that has it.
struct Keyframes<'a> {
    owner: &'a Node<'a>,
    list: Node<'a>,
    times: Vec<f64>,
    interpolation: Interpolation,
}

impl Reader {
    /// `root` is the whole scene, whose still camera is `camera`.
    pub(super) fn animation(
        &mut self,
        root: &Node,
        camera: &Camera,
    ) -> Result<Animation, SceneError> {
        let frame_rate = root.optional("frameRate", |rate| rate.number(1.0..=1000.0))?;
        let node = root.get("cameraData");
        let keyframes = node.as_ref().map(|node| self.keyframes(node, keys::CAMERA_KEYFRAME));
        let keyframes = keyframes.transpose()?.flatten();
        Ok(Animation {
            frame_rate: frame_rate.unwrap_or(Animation::default().frame_rate),
            camera: keyframes.map(|keyframes| keyframes.camera(camera)).transpose()?,
        })
    }

    pub(super) fn group_animation(
        &mut self,
        node: &Node,
    ) -> Result<Option<Arc<GroupAnimation>>, SceneError> {
        let Some(keyframes) = self.keyframes(node, keys::GROUP_KEYFRAME)? else { return Ok(None) };
        Ok(Some(Arc::new(GroupAnimation {
            translation: keyframes.track("translate", DVec3::ZERO, |node| node.vector())?,
            rotation: Rotation::Vectors(keyframes.track("rotate", DVec3::ZERO, rotation_vector)?),
            scale: keyframes.track("scale", DVec3::ONE, |node| node.vector())?,
            matrix: node.optional("matrix", group::matrix)?.unwrap_or(DAffine3::IDENTITY),
        })))
    }

    fn keyframes<'a>(
        &mut self,
        owner: &'a Node<'a>,
        known: &[&str],
    ) -> Result<Option<Keyframes<'a>>, SceneError> {
        let interpolation = owner.optional("interpolation", |word| word.choice(INTERPOLATIONS))?;
        let Some(list) = owner.get("keyframes") else { return Ok(None) };
        let mut times: Vec<f64> = Vec::new();
        for keyframe in list.items()? {
            self.check_keys(&keyframe, known)?;
            let node = keyframe.require("time")?;
            let time = node.number(NOT_NEGATIVE)?;
            if let Some(last) = times.last().filter(|&&last| last >= time) {
                return Err(node.expected(&format!("a time after the last keyframe's, {last}")));
            }
            times.push(time);
        }
        Ok(Some(Keyframes { owner, list, times, interpolation: interpolation.unwrap_or_default() }))
    }
}

impl Keyframes<'_> {
    /// The values that the keyframes give `key`. Unless one is at time 0, the track starts from the
    /// owner's own value, or from `default` if it has none.
    fn track<T: Keyed>(
        &self,
        key: &str,
        default: T,
        read: fn(&Node) -> Result<T, SceneError>,
    ) -> Result<Track<T>, SceneError> {
        let (mut times, mut values) = (Vec::new(), Vec::new());
        for (keyframe, &time) in self.list.items()?.zip(&self.times) {
            if let Some(value) = keyframe.optional(key, read)? {
                times.push(time);
                values.push(value);
            }
        }
        if times.first() != Some(&0.0) {
            times.insert(0, 0.0);
            values.insert(0, self.owner.optional(key, read)?.unwrap_or(default));
        }
        if self.interpolation == Interpolation::CubicSpline {
            values = with_slopes(&times, &values);
        }
        Track::new(self.interpolation, times, values).map_err(|cause| self.list.error(cause))
    }

    fn camera(&self, still: &Camera) -> Result<CameraAnimation, SceneError> {
        let has_focus = self.owner.get("focus").is_some();
        let (own, other) = if has_focus { ("focus", "look") } else { ("look", "focus") };
        for keyframe in self.list.items()? {
            if let Some(value) = keyframe.get(other) {
                return Err(value.error(format!("the camera has {own}, so its keyframes must too")));
            }
        }
        let keyframes = CameraKeyframes {
            position: self.track("position", still.position, |node| node.vector())?,
            aim: if has_focus {
                Aim::Focus(self.track(own, DVec3::ZERO, |node| node.vector())?)
            } else {
                Aim::Look(self.track(own, still.forward, |node| node.direction())?)
            },
            up: self.track("up", still.up, |node| node.direction())?,
            height_angle: self.track("heightAngle", still.height_angle, |node| {
                node.number(HEIGHT_ANGLE).map(f64::to_radians)
            })?,
            focal_length: self.track("focalLength", 0.0, |node| node.number(NOT_NEGATIVE))?,
        };
        for (keyframe, &time) in self.list.items()?.zip(&self.times) {
            let [_, forward, up] = keyframes.bearings(time);
            let forward = unit(forward)
                .ok_or_else(|| keyframe.error("the camera cannot focus on its own position"))?;
            if forward.cross(up).length() < 1e-9 {
                return Err(
                    keyframe.error("up lies along the line of sight, so the picture has no top")
                );
            }
        }
        Ok(CameraAnimation::Keyframes(Box::new(keyframes)))
    }
}

fn rotation_vector(node: &Node) -> Result<DVec3, SceneError> {
    let [x, y, z, degrees] = node.numbers(ANY)?;
    Ok(unit(DVec3::new(x, y, z)).unwrap_or_default() * degrees.to_radians())
}

/// A Catmull-Rom spline's triples. It starts and ends at rest, and rests between equal values.
fn with_slopes<T: Keyed>(times: &[f64], values: &[T]) -> Vec<T> {
    let triple = |(index, &value): (usize, &T)| {
        let (last, next) = (index.saturating_sub(1), (index + 1).min(values.len() - 1));
        let rests = [last, next].iter().any(|&other| values[other].parts() == value.parts());
        let rate = if rests { 0.0 } else { (times[next] - times[last]).recip() };
        let slope = (values[next] + values[last] * -1.0) * rate;
        [slope, value, slope]
    };
    values.iter().enumerate().flat_map(triple).collect()
}
