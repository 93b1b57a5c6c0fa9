//! The keyframes of nodes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use gltf::json::animation::{self, Property, Sampler};
use gltf::json::validation::Checked;

use super::document::Document;
use super::tree::{Tree, rotation_and_scale};
use crate::reader::assets::Assets;
use crate::{GroupAnimation, Interpolation, Keyed, Rotation, SceneError, Track, limits};

/// By node.
pub(super) type Animations = HashMap<usize, Arc<GroupAnimation>>;

/// Plays the first animation, with each later one that moves none of the same nodes. Exporters write
/// one for each object, and also several for one object to choose from.
pub(super) fn read(document: &Document, tree: &Tree, assets: &mut Assets) -> Animations {
    let mut animations = Animations::new();
    let mut spare_keyframes = limits::GLTF_KEYFRAMES;
    for (index, animation) in document.root.animations.iter().enumerate() {
        let key = format!("animations[{index}]");
        let (mut channels, mut deforms) = (Vec::new(), false);
        for channel in &animation.channels {
            let node = channel.target.node.value();
            match (tree.is_needed.get(node), channel.target.path) {
                (Some(_), Checked::Valid(Property::MorphTargetWeights)) => deforms = true,
                (Some(true), Checked::Valid(property)) => {
                    channels.push((node, property, &animation.samplers[channel.sampler.value()]));
                }
                (Some(false), _) => deforms |= !document.root.skins.is_empty(),
                _ => {}
            }
        }
        if deforms {
            document.notice(assets, &key, "skins and morphs stay in their rest pose");
        }
        if channels.iter().any(|(node, ..)| animations.contains_key(node)) {
            document.notice(
                assets,
                &key,
                "of the animations that move one node, the first is played",
            );
            continue;
        }
        for (node, property, sampler) in channels {
            let animation =
                animations.entry(node).or_insert_with(|| Arc::new(at_rest(document, tree, node)));
            let (animation, spare) = (Arc::make_mut(animation), &mut spare_keyframes);
            let vectors = |spare| track(document, sampler, spare, DVec3::from);
            let read = match property {
                Property::Translation => vectors(spare).map(|track| animation.translation = track),
                Property::Scale => vectors(spare).map(|track| animation.scale = track),
                _ => track(document, sampler, spare, DQuat::from_array)
                    .map(|track| animation.rotation = Rotation::Quaternions(track)),
            };
            // A still picture does not need it.
            if let Err(error) = read {
                document.notice(assets, &key, format!("leaving out a channel: {}", error.cause));
            }
        }
    }
    animations
}

fn at_rest(document: &Document, tree: &Tree, index: usize) -> GroupAnimation {
    let node = &document.root.nodes[index];
    let (rotation, scale) = match node.matrix {
        // glTF forbids a matrix on an animated node, but viewers take it apart.
        Some(_) if tree.local[index].matrix3.determinant().is_normal() => {
            let (scale, rotation, _) = tree.local[index].to_scale_rotation_translation();
            (rotation, scale)
        }
        _ => rotation_and_scale(node),
    };
    GroupAnimation {
        translation: Track::constant(tree.local[index].translation),
        rotation: Rotation::Quaternions(Track::constant(rotation)),
        scale: Track::constant(scale),
        matrix: DAffine3::IDENTITY,
    }
}

fn track<const N: usize, T: Keyed>(
    document: &Document,
    sampler: &Sampler,
    spare_keyframes: &mut usize,
    value: fn([f64; N]) -> T,
) -> Result<Track<T>, SceneError> {
    let times = document.accessor::<1>(sampler.input, 0)?;
    let values = document.accessor::<N>(sampler.output, 0)?;
    *spare_keyframes =
        spare_keyframes.checked_sub(times.count.max(values.count)).ok_or_else(|| {
            let cause = format!("the keyframes are past the limit of {}", limits::GLTF_KEYFRAMES);
            document.accessor_error(sampler.input, cause)
        })?;
    let interpolation = match sampler.interpolation.unwrap() {
        animation::Interpolation::Step => Interpolation::Step,
        animation::Interpolation::Linear => Interpolation::Linear,
        animation::Interpolation::CubicSpline => Interpolation::CubicSpline,
    };
    Track::new(interpolation, times.iter().flatten().collect(), values.iter().map(value).collect())
        .map_err(|cause| document.accessor_error(sampler.input, cause))
}
