//! From the nodes that are shown to groups.

use std::collections::{BTreeSet, HashMap, HashSet};

use glam::{DAffine3, DVec3, DVec4};
use gltf::json::{self, Index};

use super::animation::Animations;
use super::document::Document;
use super::geometry::{self, Pose};
use super::materials::{self, Surface};
use super::tree::{self, Tree};
use super::{Options, lights, skin};
use crate::reader::assets::Assets;
use crate::reader::extent::Extent;
use crate::{Child, Group, Light, Primitive, SceneError, Shape, limits};

/// A mesh, its skin, and the bits of its morph weights. Nodes that agree in them share triangles.
type Posed = (usize, Option<usize>, Vec<u32>);

pub(super) fn build(
    document: &Document,
    tree: &Tree,
    animations: &Animations,
    assets: &mut Assets,
    options: Options,
) -> Result<(Group, Extent), SceneError> {
    let wanted = census(document, tree, assets)?;
    let surfaces = match options.material {
        Some(material) => {
            wanted.into_iter().map(|index| (index, Surface::given(material))).collect()
        }
        None => materials::read(document, wanted, options.textures, assets)?,
    };
    let mut builder = Builder {
        document,
        tree,
        animations,
        assets,
        surfaces,
        meshes: HashMap::new(),
        root: Group::default(),
        lights: Vec::new(),
        metered: Vec::new(),
    };
    let mut extent = Extent::default();
    for node in (0..tree.parents.len()).filter(|&node| tree.parents[node].is_none()) {
        let child = builder.group(node, 1)?;
        adopt(&mut builder.root, &mut extent, child);
    }
    let Builder { mut root, lights, metered, .. } = builder;
    root.primitives.iter().for_each(|primitive| extent.include(&assets.extent(primitive)));
    let extent = extent.placed_by(&root);
    extent.check().map_err(|cause| document.error("nodes", cause))?;

    let metered: Vec<_> =
        metered.into_iter().map(|(placement, mesh)| (placement, &*assets.meshes[mesh])).collect();
    if let Some(factor) = lights::exposure(&lights, &metered) {
        lights::expose(&mut root, factor);
        let text = format!("the lights are scaled by {factor:e} for a usable exposure");
        document.notice(assets, "extensions.KHR_lights_punctual", text);
    }
    Ok((root, extent))
}

/// Checks the limits before any data is read, and returns the materials that are shown.
fn census(
    document: &Document,
    tree: &Tree,
    assets: &Assets,
) -> Result<BTreeSet<Option<usize>>, SceneError> {
    let (mut materials, mut seen) = (BTreeSet::new(), HashSet::new());
    let (mut triangles, mut placements) = (0_u64, 0_u64);
    for (index, node) in tree.shown(document) {
        let Some(posed) = posed(document, node) else { continue };
        let primitives = &document.root.meshes[posed.0].primitives;
        let copies =
            instance_accessors(node).into_iter().flatten().map(|index| document.count(index));
        placements = placements.saturating_add(
            copies.max().unwrap_or(1).saturating_mul(primitives.len().max(1) as u64),
        );
        if seen.insert(posed) {
            for primitive in primitives {
                let count = geometry::triangle_count(document, primitive);
                triangles = triangles.saturating_add(count);
                materials
                    .extend((count > 0).then_some(primitive.material.map(|index| index.value())));
            }
        }
        let cause = if triangles > assets.spare_triangles() as u64 {
            format!("the meshes are past the limit of {} triangles", limits::TRIANGLES)
        } else if placements > limits::GLTF_PLACEMENTS {
            format!("the nodes are past the limit of {} placed primitives", limits::GLTF_PLACEMENTS)
        } else {
            continue;
        };
        return Err(document.error(&format!("nodes[{index}]"), cause));
    }
    Ok(materials)
}

fn posed(document: &Document, node: &json::Node) -> Option<Posed> {
    let mesh = node.mesh?.value();
    let weights = node.weights.as_ref().or(document.root.meshes[mesh].weights.as_ref());
    let weights = weights.into_iter().flatten().map(|weight| weight.to_bits()).collect();
    Some((mesh, node.skin.map(|skin| skin.value()), weights))
}

/// The translations, rotations and scales of `EXT_mesh_gpu_instancing`.
fn instance_accessors(node: &json::Node) -> [Option<Index<json::Accessor>>; 3] {
    ["TRANSLATION", "ROTATION", "SCALE"].map(|name| {
        let extension = node.extensions.as_ref()?.others.get("EXT_mesh_gpu_instancing")?;
        Some(Index::new(extension["attributes"][name].as_u64()?.try_into().unwrap_or(u32::MAX)))
    })
}

/// Hangs a group under another, unless it is empty.
fn adopt(parent: &mut Group, extent: &mut Extent, (child, child_extent): (Group, Extent)) {
    if !child_extent.is_empty() {
        parent.children.push(Child::Group(child));
        extent.include(&child_extent);
    }
}

struct Builder<'a> {
    document: &'a Document<'a>,
    tree: &'a Tree,
    animations: &'a Animations,
    assets: &'a mut Assets,
    surfaces: HashMap<Option<usize>, Surface>,
    meshes: HashMap<Posed, Vec<Primitive>>,
    /// It takes the skinned meshes, which their joints place and their nodes do not.
    root: Group,
    /// Every light and some of the meshes, in the scene's space, for the exposure.
    lights: Vec<(DAffine3, Light)>,
    metered: Vec<(DAffine3, usize)>,
}

impl Builder<'_> {
    fn group(&mut self, index: usize, depth: u32) -> Result<(Group, Extent), SceneError> {
        let (document, tree) = (self.document, self.tree);
        let refuse = |cause| document.error(&format!("nodes[{index}]"), cause);
        if !tree.is_needed[index] {
            return Ok(Default::default());
        } else if depth > limits::NESTING {
            return Err(refuse(format!("nested past the limit of {} groups", limits::NESTING)));
        }
        let (mut group, mut extent) =
            if tree.is_shown(index) { self.contents(index)? } else { Default::default() };
        (group.transform, group.animation) =
            (tree.local[index], self.animations.get(&index).cloned());
        for child in tree::children(&document.root.nodes[index]) {
            adopt(&mut group, &mut extent, self.group(child, depth + 1)?);
        }
        let extent = extent.placed_by(&group);
        extent.check().map_err(refuse)?;
        Ok((group, extent))
    }

    /// A node's own mesh and light. Kept out of line so that the recursion has small stack frames.
    #[inline(never)]
    fn contents(&mut self, index: usize) -> Result<(Group, Extent), SceneError> {
        let (document, world) = (self.document, self.tree.world[index]);
        let node = &document.root.nodes[index];
        let mut group = Group::default();
        group.lights.extend(tree::light(node).and_then(|light| lights::light(document, light)));
        self.lights.extend(group.lights.iter().map(|&light| (world, light)));
        let mut extent = Extent { lights: group.lights.len() as u64, ..Extent::default() };
        let Some(posed) = posed(document, node) else { return Ok((group, extent)) };
        let is_skinned = posed.1.is_some();
        let primitives = self.primitives(posed)?;
        let mut of_mesh = Extent::default();
        primitives.iter().for_each(|primitive| of_mesh.include(&self.assets.extent(primitive)));
        if is_skinned {
            self.meter(DAffine3::IDENTITY, &primitives);
            self.root.primitives.extend(primitives);
        } else if let Some(instances) = self.instances(index)? {
            for transform in instances {
                self.meter(world * transform, &primitives);
                let copy = Group { transform, primitives: primitives.clone(), ..Group::default() };
                let of_copy = of_mesh.placed_by(&copy);
                adopt(&mut group, &mut extent, (copy, of_copy));
            }
        } else {
            self.meter(world, &primitives);
            group.primitives = primitives;
            extent.include(&of_mesh);
        }
        Ok((group, extent))
    }

    fn meter(&mut self, placement: DAffine3, primitives: &[Primitive]) {
        let meshes = primitives.iter().filter_map(|primitive| match primitive.shape {
            Shape::Mesh(mesh) => Some((placement, mesh)),
            _ => None,
        });
        self.metered.extend(meshes.take(lights::METER_POINTS - self.metered.len()));
    }

    fn instances(&self, node: usize) -> Result<Option<Vec<DAffine3>>, SceneError> {
        let document = self.document;
        let accessors = instance_accessors(&document.root.nodes[node]);
        let counts = accessors.into_iter().flatten().map(|index| document.count(index) as usize);
        let Some(count) = counts.max() else { return Ok(None) };
        let [translations, rotations, scales] = accessors;
        let vectors =
            |index: Option<_>| index.map(|index| document.accessor::<3>(index, count)).transpose();
        let (translations, scales) = (vectors(translations)?, vectors(scales)?);
        let rotations = rotations.map(|index| document.accessor::<4>(index, count)).transpose()?;
        let transform = |at| {
            let transform = DAffine3::from_scale_rotation_translation(
                scales.as_ref().map_or(DVec3::ONE, |list| list.get(at).into()),
                tree::unit_rotation(
                    rotations.as_ref().map_or(DVec4::W, |list| list.get(at).into()),
                ),
                translations.as_ref().map_or(DVec3::ZERO, |list| list.get(at).into()),
            );
            tree::check(transform)
                .map_err(|cause| document.error(&format!("nodes[{node}].extensions"), cause))
        };
        (0..count).map(transform).collect::<Result<_, _>>().map(Some)
    }

    fn primitives(&mut self, posed: Posed) -> Result<Vec<Primitive>, SceneError> {
        if let Some(primitives) = self.meshes.get(&posed) {
            return Ok(primitives.clone());
        }
        let (document, (index, skin, weights)) = (self.document, &posed);
        let joints = skin.map(|skin| skin::joints(document, self.tree, skin)).transpose()?;
        let weights: Vec<_> = weights.iter().copied().map(f32::from_bits).collect();
        let pose = Pose { weights: &weights, joints: joints.as_deref() };
        let mut primitives = Vec::new();
        for (part, primitive) in document.root.meshes[*index].primitives.iter().enumerate() {
            let key = format!("meshes[{index}].primitives[{part}]");
            if geometry::triangle_count(document, primitive) == 0 {
                let text = "leaving out points, lines and other primitives that have no area";
                document.notice(self.assets, &key, text);
                continue;
            }
            let surface = &self.surfaces[&primitive.material.map(|index| index.value())];
            let mesh = geometry::read(document, (primitive, &key), surface, pose, self.assets)?;
            let mut material = surface.material;
            if material.maps.alpha.is_none() && mesh.colours.iter().all(|colour| colour.w == 1.0) {
                material.alpha = material.alpha.if_uniform();
            }
            let shape = self.assets.add_mesh(mesh);
            primitives.push(self.assets.primitive(shape, material));
        }
        self.meshes.insert(posed, primitives.clone());
        Ok(primitives)
    }
}
