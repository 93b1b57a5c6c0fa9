//! Skins, with their joints where the nodes put them.

use glam::{DAffine3, DMat4};
use gltf::json;
use gltf::json::mesh::Semantic;

use super::document::{Document, attribute};
use super::tree::Tree;
use crate::SceneError;

/// Each joint's transform, from the mesh's space to the scene's.
pub(super) fn joints(
    document: &Document,
    tree: &Tree,
    skin: usize,
) -> Result<Vec<DMat4>, SceneError> {
    let json::Skin { joints, inverse_bind_matrices, .. } = &document.root.skins[skin];
    let binds = inverse_bind_matrices
        .map(|index| document.accessor::<16>(index, joints.len()))
        .transpose()?;
    let joint = |(at, node): (usize, &json::Index<_>)| {
        let bind =
            binds.as_ref().map_or(DMat4::IDENTITY, |binds| DMat4::from_cols_array(&binds.get(at)));
        DMat4::from(tree.world[node.value()]) * bind
    };
    Ok(joints.iter().enumerate().map(joint).collect())
}

/// The transform of each of `vertices`, which are all below `count`.
pub(super) fn transforms(
    document: &Document,
    primitive: &json::mesh::Primitive,
    joints: &[DMat4],
    vertices: &[u32],
    count: usize,
) -> Result<Vec<DAffine3>, SceneError> {
    let mut sums = vec![(DMat4::ZERO, 0.0); vertices.len()];
    let attribute = |semantic| attribute(primitive, semantic);
    for (indices, weights) in (0..)
        .map_while(|set| attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set))))
    {
        let (indices, weights) =
            (document.accessor::<4>(indices, count)?, document.accessor::<4>(weights, count)?);
        for ((sum, total), &vertex) in sums.iter_mut().zip(vertices) {
            let pairs = indices.get(vertex as usize).into_iter().zip(weights.get(vertex as usize));
            for (index, weight) in pairs.filter(|&(_, weight)| weight > 0.0) {
                let joint = joints.get(index as usize).ok_or_else(|| {
                    let cause = format!("it names joint {index} of a skin of {}", joints.len());
                    document.accessor_error(indices.index, cause)
                })?;
                (*sum, *total) = (*sum + *joint * weight, *total + weight);
            }
        }
    }
    // Viewers leave a vertex with no weight where it is.
    let mean = |(sum, total)| {
        if total > 0.0 { DAffine3::from_mat4(sum / total) } else { DAffine3::IDENTITY }
    };
    Ok(sums.into_iter().map(mean).collect())
}
