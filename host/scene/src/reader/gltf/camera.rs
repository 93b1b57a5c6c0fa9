//! A file's camera.

use glam::DVec3;
use gltf::json::camera::Type;

use super::animation::Animations;
use super::document::Document;
use super::tree::{self, Tree};
use crate::reader::assets::Assets;
use crate::{Camera, CameraAnimation, Group, SceneError, limits};

/// The first of the file's cameras that is in its scene.
pub(super) fn first(
    document: &Document,
    tree: &Tree,
    animations: &Animations,
    assets: &mut Assets,
) -> Result<Option<(Camera, Option<CameraAnimation>)>, SceneError> {
    let cameras =
        tree.shown(document).filter_map(|(index, node)| Some((node.camera?.value(), index)));
    let cameras: Vec<_> = cameras.collect();
    let Some(&(index, node)) = cameras.iter().min() else { return Ok(None) };
    let key = format!("cameras[{index}]");
    if cameras.len() > 1 {
        document.notice(
            assets,
            &key,
            format!("looking through the first of {} cameras", cameras.len()),
        );
    }
    let camera =
        at_node(document, tree, index, node).map_err(|cause| document.error(&key, cause))?;
    let mut chain: Vec<_> = std::iter::successors(Some(node), |&node| tree.parents[node])
        .map(|node| Group {
            transform: tree.local[node],
            animation: animations.get(&node).cloned(),
            ..Group::default()
        })
        .collect();
    chain.reverse();
    let moves = chain.iter().any(|group| group.animation.is_some());
    Ok(Some((camera, moves.then_some(CameraAnimation::Mounted(chain)))))
}

/// It looks along its node's -z, and the node's scale does not count.
fn at_node(document: &Document, tree: &Tree, index: usize, node: usize) -> Result<Camera, String> {
    let placement = tree::check(tree.world[node])?;
    let forward = (-placement.matrix3.z_axis).normalize_or_zero();
    let right = forward.cross(placement.matrix3.y_axis).try_normalize();
    let right = right.ok_or("the camera's node has a scale of zero")?;
    let camera = &document.root.cameras[index];
    let (height_angle, orthographic_height) =
        match (camera.type_.unwrap(), &camera.perspective, &camera.orthographic) {
            (Type::Perspective, Some(lens), _)
                if (1e-7..std::f32::consts::PI).contains(&lens.yfov) =>
            {
                (lens.yfov.into(), None)
            }
            (Type::Perspective, ..) => return Err("it needs a yfov between 0 and pi".to_owned()),
            (Type::Orthographic, _, Some(lens))
                if (limits::LEAST_SIZE..limits::COORDINATE).contains(&lens.ymag.abs().into()) =>
            {
                (1.0, Some(2.0 * f64::from(lens.ymag.abs())))
            }
            (Type::Orthographic, ..) => return Err("it needs a ymag that is not zero".to_owned()),
        };
    Ok(Camera {
        position: placement.translation,
        forward,
        right,
        up: right.cross(forward),
        height_angle,
        orthographic_height,
        aperture: 0.0,
        focal_length: 0.0,
        motion: DVec3::ZERO,
    })
}
