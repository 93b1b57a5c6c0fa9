//! Emissive shapes as area lights, chosen by power.

use std::f32::consts::{FRAC_PI_4, PI};

use aalab_scene::Material;
use glam::{DAffine3, DMat3, DVec3, Mat3, Vec3};

use crate::lanes::*;
use crate::world::{Form, Geometry, Object};
use crate::{RenderError, ShapeKind};

const MAX_EMITTERS: usize = 2_000_000;

record! {
    /// An emissive solid or triangle, as a unit shape and its place in the world.
    struct Emitter, EmitterRecord {
        to_world: Mat3,
        to_local: Mat3,
        /// The root of the size of the determinant of `to_world`, which itself may not fit a float.
        root_determinant: f32,
        origin: Vec3,
        motion: Vec3,
        radiance: Vec3,
        /// Of being chosen.
        chance: f32,
        kind: u32,
        /// The curved side's share of the area.
        side_share: f32,
        /// See [`Emitters::weighting_density`].
        weighting_density: f32,
    }
}

record! {
    /// What an emitter needs if it is one-sided or has a map.
    struct Detail, DetailRecord {
        object: u32,
        part: u32,
        /// 1 or -1 for a triangle that shines only to that side of its own z; otherwise 0.
        side: f32,
    }
}

/// Each emissive solid and triangle of a world.
#[derive(Default)]
pub struct Emitters {
    records: Vec<EmitterRecord>,
    /// One for each emitter, or none if no emitter needs it.
    details: Vec<DetailRecord>,
    /// Whether any has an emissive map.
    pub has_maps: bool,
    /// The chance of choosing any emitter up to and including each.
    cumulative: Vec<f32>,
    inverse_power: f32,
}

/// A point on an emitter, as seen from a point that it may light.
pub struct LightSample<S: Simd> {
    pub direction: Vector<S>,
    pub distance: Real<S>,
    /// Radiance over the density per solid angle; zero where the point faces away.
    pub light: Vector<S>,
    /// See [`Emitters::weighting_density`], but per solid angle.
    pub weighting_density: Real<S>,
    /// The shape that the point lies on, as a hit names it, if [`Emitters::has_maps`].
    pub object: Int<S>,
    pub part: Int<S>,
    /// Whether it lies on a solid's flat face across y, or across z.
    pub on_face: [Mask<S>; 2],
    /// Whether it is seen from within the solid.
    pub is_exit: Mask<S>,
}

/// The radiance by which light sampling chooses a material, before any map. What has holes, or is
/// only unlit, is left to scattered rays.
pub fn sampled_radiance(material: &Material) -> Vec3 {
    if material.has_cut_outs() || material.unlit { Vec3::ZERO } else { material.emissive }
}

fn luminance(colour: Vec3) -> f32 {
    colour.abs().dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// The side's area, then that of all caps or faces. Exact under a uniform scale; otherwise near,
/// which affects noise alone.
fn areas(kind: ShapeKind, DMat3 { x_axis: x, y_axis: y, z_axis: z }: DMat3) -> [f32; 2] {
    let [across_x, across_y, across_z] =
        [y.cross(z), z.cross(x), x.cross(y)].map(|face| face.length() as f32);
    let upright = (across_x + across_z) / 2.0;
    match kind {
        ShapeKind::Cube => [0.0, 2.0 * (across_x + across_y + across_z)],
        ShapeKind::Sphere => [PI * (across_x + across_y + across_z) / 3.0, 0.0],
        ShapeKind::Cylinder => [PI * upright, 2.0 * FRAC_PI_4 * across_y],
        ShapeKind::Cone => [FRAC_PI_4 * across_y.hypot(2.0 * upright), FRAC_PI_4 * across_y],
        ShapeKind::Mesh => [0.0, across_z / 2.0],
    }
}

struct Placed {
    kind: ShapeKind,
    placement: DAffine3,
    motion: DVec3,
    radiance: Vec3,
    detail: DetailRecord,
}

fn placed_emitters(
    geometry: &Geometry,
    materials: &[Material],
) -> Result<Vec<Placed>, RenderError> {
    let radiance = |object: &Object| sampled_radiance(&materials[object.material as usize]);
    let glows = |object: &&Object| luminance(radiance(object)) > 0.0;
    let glowing: Vec<Vec<_>> = geometry
        .prototypes
        .iter()
        .map(|set| (0..).zip(&set.objects).filter(|(_, solid)| glows(solid)).collect())
        .collect();
    let mut placed = Vec::new();
    for (index, object) in (0..).zip(&geometry.top.objects) {
        let detail = |part, side| DetailRecord { object: index, part, side };
        let place =
            |object: &Object| (object.transform.placement(), object.transform.motion.as_dvec3());
        match object.form {
            Form::Solid(kind) if glows(&object) => {
                let (placement, motion) = place(object);
                placed.push(Placed {
                    kind,
                    placement,
                    motion,
                    radiance: radiance(object),
                    detail: detail(0, 0.0),
                });
            }
            Form::Mesh(mesh) if glows(&object) => {
                let (outer, motion) = place(object);
                let mesh = &geometry.meshes[mesh as usize];
                // A mirror turns the front away from the side that the corners run around.
                let side =
                    f32::from(object.single_sided) * outer.matrix3.determinant().signum() as f32;
                placed.extend(mesh.distinct(object.single_sided).map(|part| {
                    let [a, b, c] = mesh.corners(part as usize).map(Vec3::as_dvec3);
                    let [x, y] = [b - a, c - a].map(|edge| outer.transform_vector3(edge));
                    let corner = outer.transform_point3(a);
                    let placement = DAffine3::from_cols(x, y, x.cross(y).normalize(), corner);
                    let (radiance, detail) = (radiance(object), detail(part, side));
                    Placed { kind: ShapeKind::Mesh, placement, motion, radiance, detail }
                }));
            }
            Form::Instance(set) => {
                placed.extend(glowing[set as usize].iter().map(|&(part, solid)| {
                    let ((outer, motion), (inner, drift)) = (place(object), place(solid));
                    let Form::Solid(kind) = solid.form else {
                        unreachable!("prototypes hold solids")
                    };
                    let motion = motion + outer.transform_vector3(drift);
                    Placed {
                        kind,
                        placement: outer * inner,
                        motion,
                        radiance: radiance(solid),
                        detail: detail(part, 0.0),
                    }
                }))
            }
            _ => {}
        }
        if placed.len() > MAX_EMITTERS {
            return Err(RenderError::TooManyEmitters { limit: MAX_EMITTERS });
        }
    }
    Ok(placed)
}

impl Emitters {
    pub(crate) fn new(geometry: &Geometry, materials: &[Material]) -> Result<Self, RenderError> {
        let power = |emitter: &Placed| {
            let [side, flat] = areas(emitter.kind, emitter.placement.matrix3);
            f64::from(side + flat) * f64::from(luminance(emitter.radiance))
        };
        let mut placed = placed_emitters(geometry, materials)?;
        placed.retain(|emitter| power(emitter).is_normal());
        let total: f64 = placed.iter().map(power).sum();
        let mut emitters = Self { inverse_power: total.recip() as f32, ..Self::default() };
        emitters.has_maps = materials.iter().any(|material| material.maps.emissive.is_some());
        if emitters.has_maps || placed.iter().any(|emitter| emitter.detail.side != 0.0) {
            emitters.details = placed.iter().map(|emitter| emitter.detail).collect();
        }
        let (mut sum, mut before) = (0.0, 0.0);
        for emitter in &placed {
            sum += power(emitter);
            let (upto, matrix) = ((sum / total) as f32, emitter.placement.matrix3);
            let [side, flat] = areas(emitter.kind, matrix);
            emitters.records.push(EmitterRecord {
                to_world: matrix.as_mat3(),
                to_local: matrix.inverse().as_mat3(),
                root_determinant: matrix.determinant().abs().sqrt() as f32,
                origin: emitter.placement.translation.as_vec3(),
                motion: emitter.motion.as_vec3(),
                radiance: emitter.radiance,
                chance: upto - before,
                kind: emitter.kind as u32,
                side_share: side / (side + flat),
                weighting_density: emitters.weighting_density(emitter.radiance),
            });
            emitters.cumulative.push(upto);
            before = upto;
        }
        Ok(emitters)
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The density per area that MIS assumes for a surface of this radiance.
    ///
    /// Weights need only sum to one, so both strategies use this estimate, which a hit can look up
    /// by its material. The factor stands for sampling only the visible side of a solid.
    pub fn weighting_density(&self, radiance: Vec3) -> f32 {
        if self.inverse_power.is_finite() {
            2.0 * luminance(radiance) * self.inverse_power
        } else {
            0.0
        }
    }

    /// Chooses an emitter for each lane, and stretches what is left of `x` back over [0, 1).
    #[inline(always)]
    fn choose<S: Simd>(&self, x: Real<S>) -> (Int<S>, Real<S>) {
        if self.records.len() == 1 {
            return (Int::splat(x.simd(), 0), x);
        }
        let (mut chosen, mut rest) = ([0; MAX_LANES], [0.0; MAX_LANES]);
        for lane in 0..lane_count::<S>() {
            let x = x.lane(lane);
            let index =
                self.cumulative.partition_point(|&upto| upto <= x).min(self.records.len() - 1);
            let before = if index == 0 { 0.0 } else { self.cumulative[index - 1] };
            (chosen[lane], rest[lane]) =
                (index as u32, (x - before) / (self.cumulative[index] - before));
        }
        (Int::load(x.simd(), &chosen), Real::load(x.simd(), &rest).clamp(0.0, BELOW_ONE))
    }

    /// Samples one emitter from each active lane's point. There must be an emitter and a lane.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        point: Vector<S>,
        time: Real<S>,
        [x, y]: [Real<S>; 2],
        active: Mask<S>,
    ) -> LightSample<S> {
        let (chosen, x) = self.choose(x);
        let emitter = gather_from(&self.records, chosen, active);
        let Emitter { to_world, to_local, chance, kind, side_share, .. } = emitter;
        let origin = emitter.origin.along(emitter.motion, time);
        let viewer = to_local.apply(point - origin);

        let mut on_shape = on_triangle([x, y]);
        let (cube, sphere) = (kind.eq(ShapeKind::Cube as u32), kind.eq(ShapeKind::Sphere as u32));
        let cone = kind.eq(ShapeKind::Cone as u32);
        let round = cone | kind.eq(ShapeKind::Cylinder as u32);
        if cube.any() {
            on_shape = cube.select(on_cube(viewer, [x, y]), on_shape);
        }
        if sphere.any() {
            on_shape = sphere.select(on_sphere(viewer, [x, y]), on_shape);
        }
        if round.any() {
            on_shape = round.select(on_cylinder_or_cone(cone, side_share, [x, y]), on_shape);
        }

        let offset = origin + to_world.apply(on_shape.position) - point;
        let distance = offset.length();
        let direction = offset * distance.safe_recip();
        // Nanson's formula: the matrix stretches area by this normal's length times its determinant.
        let normal = to_local.apply_transposed(on_shape.normal);
        let (slant, shrink) = (normal.dot(direction).abs(), emitter.root_determinant / distance);
        let foreshortened = slant * shrink * shrink;
        let mut solid_angle = foreshortened * on_shape.area / chance;
        let mut detail = DetailRecord::default().broadcast(x.simd());
        if !self.details.is_empty() {
            detail = gather_from(&self.details, chosen, active);
            solid_angle = solid_angle.only((detail.side * normal.dot(direction)).le(0.0));
        }
        LightSample {
            direction,
            distance,
            object: detail.object,
            part: detail.part,
            on_face: [on_shape.normal.y.eq(1.0) & !sphere, on_shape.normal.z.eq(1.0) & cube],
            // A flat face's normal may point inwards.
            is_exit: (normal.dot(direction) * on_shape.normal.dot(on_shape.position)).gt(0.0),
            light: (emitter.radiance * solid_angle).only(solid_angle.lt(f32::MAX)),
            weighting_density: emitter.weighting_density
                * distance.square()
                * (normal.length() / slant),
        }
    }
}

/// A point on a unit shape.
#[derive(Clone, Copy)]
struct ShapePoint<S: Simd> {
    position: Vector<S>,
    normal: Vector<S>,
    /// One over the density per area.
    area: Real<S>,
}

impl<S: Simd> Selectable<S> for ShapePoint<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, a: Self, b: Self) -> Self {
        let (position, normal) =
            (mask.select(a.position, b.position), mask.select(a.normal, b.normal));
        Self { position, normal, area: mask.select(a.area, b.area) }
    }
}

#[inline(always)]
fn on_triangle<S: Simd>([x, y]: [Real<S>; 2]) -> ShapePoint<S> {
    let (simd, reach) = (x.simd(), x.sqrt());
    let position = vector(reach * y, reach * (1.0 - y), Real::splat(simd, 0.0));
    ShapePoint { position, normal: Vector::splat(simd, Vec3::Z), area: Real::splat(simd, 0.5) }
}

/// Chooses among the faces that the viewer can see, by its height over each.
#[inline(always)]
fn on_cube<S: Simd>(viewer: Vector<S>, [x, y]: [Real<S>; 2]) -> ShapePoint<S> {
    // The margin counts a viewer on the cube as inside it, where it may see the other faces.
    let inside = viewer.abs().max_element().lt(0.5 + ON_SURFACE);
    let one = Real::splat(x.simd(), 1.0);
    let mut weights = viewer.to_array();
    for weight in &mut weights {
        *weight = inside.select(1.0, (weight.abs() - 0.5).max(0.0));
    }
    let total = weights[0] + weights[1] + weights[2];
    let (on_x, x) = split(x, weights[0] / total);
    let (on_y, rest) = split(x, weights[1] * (weights[1] + weights[2]).safe_recip());
    let (on_y, on_z, x) = (on_y & !on_x, !on_y & !on_x, on_x.select(x, rest));
    let axis = vector(one.only(on_x), one.only(on_y), one.only(on_z));
    let level = viewer.dot(axis);
    let upper_chance = inside.select((0.5 - level).clamp(0.0, 1.0), one.only(level.gt(0.0)));
    let (upper, x) = split(x, upper_chance);
    let chance = vector(weights[0], weights[1], weights[2]).dot(axis) / total
        * upper.select(upper_chance, 1.0 - upper_chance);
    let (face, a, b) = (upper.select(one, -one) * 0.5, x - 0.5, y - 0.5);
    let position =
        vector(on_x.select(face, a), on_y.select(face, on_x.select(a, b)), on_z.select(face, b));
    ShapePoint { position, normal: axis, area: 1.0 / chance }
}

/// How far outside a unit shape a point may round to and still be on it.
const ON_SURFACE: f32 = 1e-4;

/// Uniform over the cap that the viewer sees, which any affine map preserves.
#[inline(always)]
fn on_sphere<S: Simd>(viewer: Vector<S>, square: [Real<S>; 2]) -> ShapePoint<S> {
    let distance = viewer.length();
    let inside = distance.lt(0.5 + ON_SURFACE);
    let cap = inside.select(2.0, 1.0 - 0.5 / distance);
    let pole = inside.select(Vector::splat(distance.simd(), Vec3::Z), viewer.normalised());
    // Lambert's equal-area map from the disc.
    let [a, b] = Real::square_to_disc(square);
    let drop = (a.square() + b.square()) * cap;
    let stretch = (cap * (2.0 - drop)).max(0.0).sqrt();
    let [first, second] = pole.tangents();
    let normal = (pole * (1.0 - drop)).along(first, a * stretch).along(second, b * stretch);
    ShapePoint { position: normal * 0.5, normal, area: cap * (PI / 2.0) }
}

#[inline(always)]
fn on_cylinder_or_cone<S: Simd>(
    cone: Mask<S>,
    side_share: Real<S>,
    [x, y]: [Real<S>; 2],
) -> ShapePoint<S> {
    let simd = x.simd();
    let (one, slant) = (Real::splat(simd, 1.0), 1.25_f32.sqrt());
    let (on_side, x) = split(x, side_share);
    let (sine, cosine) = y.sin_cos_turns();
    let radius = cone.select(x.sqrt(), one);
    let side = ShapePoint {
        position: vector(cosine * radius * 0.5, 0.5 - cone.select(radius, x), sine * radius * 0.5),
        normal: vector(cosine, (one * 0.5).only(cone), sine) * cone.select(slant.recip(), one),
        area: cone.select(PI / 2.0 * slant, one * PI) / side_share,
    };
    let bottom_chance = cone.select(one, one * 0.5);
    let (bottom, x) = split(x, bottom_chance);
    let radius = x.sqrt() * 0.5;
    let cap = ShapePoint {
        position: vector(cosine * radius, bottom.select(-one, one) * 0.5, sine * radius),
        normal: Vector::splat(simd, Vec3::Y),
        area: FRAC_PI_4 / ((1.0 - side_share) * bottom_chance),
    };
    on_side.select(side, cap)
}
