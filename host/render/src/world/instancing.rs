//! Turns the scene graph into two levels of objects.
//!
//! Templates nest to any depth, but each level of instancing costs a ray transform. So templates
//! up to some size become prototypes, larger ones are expanded into instances of those, and the
//! size is the one that leaves the fewest objects in memory.

use std::collections::HashMap;
use std::sync::Arc;

use aalab_scene::{Child, Group, Maps, Scene, Shape};
use glam::{DAffine3, DVec3};

use super::{
    Bounds, Bvh, Form, Geometry, Object, ObjectSet, PlacedGroups, RenderError, Transform,
    TriangleMesh, Vast, bvh,
};
use crate::ShapeKind;

/// Scenes with no more shapes than this are expanded whole, which traces fastest.
const EXPAND_WHOLE: u64 = 4096;
const MAX_OBJECTS: u64 = 8_000_000;

/// What a group holds, with templates expanded.
#[derive(Clone, Copy, Default)]
struct Census {
    shapes: u64,
    has_mesh: bool,
}

impl Census {
    fn of(group: &Group, templates: &[Census]) -> Self {
        let has_mesh = group.primitives.iter().any(|p| matches!(p.shape, Shape::Mesh(_)));
        let own = Self { shapes: group.primitives.len() as u64, has_mesh };
        group.children.iter().fold(own, |sum, child| {
            let child = match child {
                Child::Group(group) => Self::of(group, templates),
                Child::Template(index) => templates[*index],
            };
            let shapes = sum.shapes.saturating_add(child.shapes);
            Self { shapes, has_mesh: sum.has_mesh || child.has_mesh }
        })
    }

    /// A mesh is an instance already, so its template is always expanded.
    fn is_prototype(self, largest: u64) -> bool {
        !self.has_mesh && (2..=largest).contains(&self.shapes)
    }
}

/// The geometry at a time of the scene's sequence, or with `None`, that of the still picture.
pub(super) fn build(
    scene: &Scene,
    from_scene: DAffine3,
    meshes: Arc<[TriangleMesh]>,
    seconds: Option<f64>,
) -> Result<Geometry, RenderError> {
    let mut census = Vec::new();
    for template in &scene.templates {
        census.push(Census::of(template, &census));
    }
    let whole = Census::of(&scene.root, &census).shapes <= EXPAND_WHOLE;
    let sizes = (0..if whole { 1 } else { 32 }).map(|power| 1 << power);
    let plans = sizes.map(|largest| (objects_in_memory(scene, &census, largest), largest));
    let (needed, largest) = plans.min().expect("there is at least one size");
    if needed > MAX_OBJECTS {
        return Err(RenderError::TooManyObjects { needed, limit: MAX_OBJECTS });
    }
    let geometry = Geometry { meshes, ..Geometry::default() };
    let mut builder = Builder { scene, seconds, census, geometry, prototype_of: HashMap::new() };
    let (top, bounds, vast) = builder.object_set(&scene.root, from_scene, largest);
    let vast_radius = vast.iter().map(|vast| vast.radius).fold(0.0, f32::max);
    let Geometry { prototypes, meshes, .. } = builder.geometry;
    let groups = PlacedGroups::new(&meshes, &top.objects, &bounds);
    let sets = || prototypes.iter().chain([&top]);
    let has_cut_outs = sets().flat_map(|set| &set.objects).any(|object| object.has_cut_outs);
    let of_meshes = groups.placed.iter().map(|placed| &placed.group.bvh).chain([&groups.bvh]);
    let hierarchies = sets().map(|set| &set.bvh).chain(of_meshes);
    let depth = hierarchies.map(|bvh| bvh.depth).max().unwrap_or(0);
    Ok(Geometry { top, prototypes, meshes, groups, has_cut_outs, depth, vast, vast_radius })
}

/// The objects at the top level and in the prototypes, if prototypes hold up to `largest` shapes.
fn objects_in_memory(scene: &Scene, census: &[Census], largest: u64) -> u64 {
    fn visit(group: &Group, copies: u64, uses: &mut [u64]) -> u64 {
        let own = copies.saturating_mul(group.primitives.len() as u64);
        group.children.iter().fold(own, |sum, child| match child {
            Child::Group(group) => sum.saturating_add(visit(group, copies, uses)),
            Child::Template(index) => {
                uses[*index] = uses[*index].saturating_add(copies);
                sum
            }
        })
    }
    let mut uses = vec![0; census.len()];
    let mut objects = visit(&scene.root, 1, &mut uses);
    for (index, template) in scene.templates.iter().enumerate().rev() {
        objects = objects.saturating_add(match uses[index] {
            0 => 0,
            copies if census[index].is_prototype(largest) => {
                copies.saturating_add(census[index].shapes)
            }
            copies => visit(template, copies, &mut uses),
        });
    }
    objects
}

struct Builder<'a> {
    scene: &'a Scene,
    seconds: Option<f64>,
    census: Vec<Census>,
    geometry: Geometry,
    /// By template: its prototype, and the point of the template that is the prototype's origin.
    prototype_of: HashMap<usize, (u32, DVec3)>,
}

impl<'a> Builder<'a> {
    /// The objects under `root`, their bounds, and those that are vast as seen from the set's origin.
    fn object_set(
        &mut self,
        root: &'a Group,
        from_root: DAffine3,
        largest: u64,
    ) -> (ObjectSet, Vec<Bounds>, Vec<Vast>) {
        let (mut objects, mut bounds, mut vast) = (Vec::new(), Vec::new(), Vec::new());
        let (mut left_out, mut rigs) = (Vec::new(), 0);
        // A stack of our own: a chain of templates can be far deeper than the call stack.
        let mut pending = vec![(Item::Group(root), from_root, DVec3::ZERO, 0)];
        while let Some((item, parent, motion, mut rig)) = pending.pop() {
            let group = match item {
                Item::Group(group) => group,
                Item::Template(index) => &self.scene.templates[index],
            };
            if group.animation.is_some() {
                rigs += 1;
                rig = rigs;
            }
            let mut add = |builder: &Self, form, material: u32, placement: &DAffine3, motion| {
                let placed =
                    Transform::undoing(placement, motion).zip(builder.bounds(form, placement));
                let Some((transform, start)) = placed else {
                    return left_out.push((objects.len() + left_out.len()) as u32);
                };
                let sweep = transform.motion;
                let swept = start.including(start.min + sweep).including(start.max + sweep);
                let own = (!matches!(form, Form::Instance(_)))
                    .then(|| &builder.scene.materials[material as usize]);
                if own.is_none_or(|own| own.texture.is_some() || own.maps != Maps::default()) {
                    vast.extend(Vast::of(objects.len() as u32, &swept, placement));
                }
                bounds.push(swept);
                let single_sided = own.is_some_and(|own| !own.double_sided);
                let has_cut_outs = own.is_some_and(|own| own.has_cut_outs());
                objects.push(Object { transform, form, material, single_sided, has_cut_outs, rig });
            };
            match item {
                Item::Template(index) if self.census[index].shapes == 0 => continue,
                Item::Template(index) if self.census[index].is_prototype(largest) => {
                    let (prototype, origin) = self.prototype(index);
                    let placement = parent * DAffine3::from_translation(origin);
                    add(self, Form::Instance(prototype), 0, &placement, motion);
                    continue;
                }
                _ => {}
            }
            let placement = parent * group.transform_at(self.seconds);
            let motion = motion + parent.transform_vector3(group.motion);
            for primitive in &group.primitives {
                let placement = match primitive.shape {
                    Shape::Mesh(mesh) => {
                        placement * DAffine3::from_translation(self.scene.meshes[mesh].origin)
                    }
                    _ => placement,
                };
                add(self, form_of(primitive.shape), primitive.material as u32, &placement, motion);
            }
            let children = group.children.iter().rev();
            pending.extend(children.map(|child| (Item::of(child), placement, motion, rig)));
        }
        let solids = (0..objects.len()).filter(|&at| !matches!(objects[at].form, Form::Mesh(_)));
        let bvh = Bvh::of_objects(solids.map(|at| bvh::Item::new(bounds[at], at as u32)).collect());
        (ObjectSet { objects, left_out, bvh }, bounds, vast)
    }

    fn prototype(&mut self, template: usize) -> (u32, DVec3) {
        if let Some(&known) = self.prototype_of.get(&template) {
            return known;
        }
        // A template's shapes may lie far from its own origin.
        let root = &self.scene.templates[template];
        let origin = self.first_position(root).unwrap_or_default();
        let (set, ..) = self.object_set(root, DAffine3::from_translation(-origin), 0);
        let made = (self.geometry.prototypes.len() as u32, origin);
        self.geometry.prototypes.push(set);
        self.prototype_of.insert(template, made);
        made
    }

    /// Where a group's first shape is, in its parent's space.
    fn first_position(&self, group: &Group) -> Option<DVec3> {
        let below = |child: &Child| match child {
            Child::Group(group) => self.first_position(group),
            Child::Template(index) if self.census[*index].shapes == 0 => None,
            Child::Template(index) => self.first_position(&self.scene.templates[*index]),
        };
        let own = group.primitives.first().map(|_| DVec3::ZERO);
        let position = own.or_else(|| group.children.iter().find_map(below))?;
        Some(group.transform.transform_point3(position))
    }

    /// `None` for an empty mesh or prototype.
    fn bounds(&self, form: Form, placement: &DAffine3) -> Option<Bounds> {
        let local = match form {
            Form::Solid(ShapeKind::Sphere) => {
                let rows = placement.matrix3.transpose();
                let half = DVec3::from_array([0, 1, 2].map(|row| rows.col(row).length())) / 2.0;
                let centre = placement.translation;
                return Some(Bounds {
                    min: (centre - half).as_vec3(),
                    max: (centre + half).as_vec3(),
                });
            }
            Form::Solid(_) => Bounds::UNIT,
            Form::Mesh(index) => {
                let bounds = self.geometry.meshes[index as usize].bounds;
                bounds.grown(Bvh::triangle_margin(&bounds))
            }
            Form::Instance(index) => self.geometry.prototypes[index as usize].bvh.bounds,
        };
        local.min.is_finite().then(|| local.transformed(placement))
    }
}

#[derive(Clone, Copy)]
enum Item<'a> {
    Group(&'a Group),
    Template(usize),
}

impl<'a> Item<'a> {
    fn of(child: &'a Child) -> Self {
        match child {
            Child::Group(group) => Self::Group(group),
            Child::Template(index) => Self::Template(*index),
        }
    }
}

fn form_of(shape: Shape) -> Form {
    match shape {
        Shape::Cube => Form::Solid(ShapeKind::Cube),
        Shape::Sphere => Form::Solid(ShapeKind::Sphere),
        Shape::Cylinder => Form::Solid(ShapeKind::Cylinder),
        Shape::Cone => Form::Solid(ShapeKind::Cone),
        Shape::Mesh(index) => Form::Mesh(index as u32),
    }
}
