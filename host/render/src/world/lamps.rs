//! Directional, point and spot lights, placed in the world.

use std::f32::consts::PI;

use aalab_scene::{Child, Falloff, Group, Light, LightKind, Scene};
use glam::{DAffine3, DVec3, Vec3};

use super::Bounds;
use crate::Lights;
use crate::lanes::{Real, Simd, Vector};

#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    pub colour: Vec3,
    /// `None` for a directional light.
    pub position: Option<Vec3>,
    motion: Vec3,
    /// The way that light travels.
    direction: Vec3,
    attenuation: Vec3,
    spot: Option<Spot>,
    falloff: Falloff,
}

#[derive(Clone, Copy, Debug)]
struct Spot {
    angle: f32,
    penumbra: f32,
    /// Of the penumbra's outer and inner edge.
    cosines: [f32; 2],
}

/// How a lamp lights a point, if nothing is in the way.
pub struct Incidence<S: Simd> {
    /// Towards the lamp.
    pub direction: Vector<S>,
    pub distance: Real<S>,
    /// The share of the lamp's colour that arrives.
    pub strength: Real<S>,
}

impl Lamp {
    pub fn shines(&self, lights: Lights) -> bool {
        lights == Lights::All || self.position.is_none()
    }

    /// While the shutter is open.
    pub fn moves(&self) -> bool {
        self.position.is_some() && self.motion != Vec3::ZERO
    }

    /// At a time from 0 to 1 over the shutter.
    pub fn position_at(&self, time: f32) -> Option<Vec3> {
        self.position.map(|start| start + self.motion * time)
    }

    /// On a surface that faces the lamp. A lamp's colour is what it makes of a white one, as in the
    /// course's model.
    #[inline(always)]
    pub fn irradiance<S: Simd>(&self, incidence: &Incidence<S>) -> Vector<S> {
        Vector::splat(incidence.strength.simd(), self.colour * PI) * incidence.strength
    }

    /// Bounds on the ways from these points to the lamp, which need not have unit length.
    pub fn ways_from(&self, points: Bounds) -> Bounds {
        let Some(start) = self.position else { return Bounds::EMPTY.including(-self.direction) };
        let lamp = Bounds::EMPTY.including(start).including(start + self.motion);
        let rounding = 1e-5 * lamp.union(points).reach().max_element();
        Bounds { min: lamp.min - points.max, max: lamp.max - points.min }.grown(rounding)
    }

    #[inline(always)]
    pub fn incidence<S: Simd>(&self, point: Vector<S>, time: Real<S>) -> Incidence<S> {
        let simd = point.simd();
        let backwards = Vector::splat(simd, -self.direction);
        let Some(position) = self.position else {
            let (distance, strength) = (Real::splat(simd, f32::MAX), Real::splat(simd, 1.0));
            return Incidence { direction: backwards, distance, strength };
        };
        let position = Vector::splat(simd, position).along(Vector::splat(simd, self.motion), time);
        let distance = (position - point).length();
        let direction = (position - point) * distance.safe_recip();
        if let Falloff::InverseSquare { range } = self.falloff {
            let mut strength = distance.square().safe_recip();
            if let Some(range) = range {
                strength *= (1.0 - (distance / range).square().square()).clamp(0.0, 1.0);
            }
            if let Some(Spot { cosines: [outer, inner], .. }) = self.spot {
                let ramp = (direction.dot(backwards) - outer) / (inner - outer).max(1e-3);
                strength *= ramp.clamp(0.0, 1.0).square();
            }
            return Incidence { direction, distance, strength };
        }
        let Vec3 { x: constant, y: linear, z: quadratic } = self.attenuation;
        let mut strength =
            1.0 / distance.mul_add(quadratic, linear).mul_add(distance, constant).max(1.0);
        if let Some(spot) = self.spot {
            let angle = direction.cross(backwards).length().atan2(direction.dot(backwards));
            let inside = ((spot.angle - angle) * spot.penumbra.max(1e-9).recip()).clamp(0.0, 1.0);
            strength *= inside.square() * inside.mul_add(-2.0, 3.0);
        }
        Incidence { direction, distance, strength }
    }
}

/// For paths that leave a lamp.
impl Lamp {
    /// The way that light travels, and the angle from that beyond which there is none.
    pub fn cone(&self) -> (Vec3, f32) {
        (self.direction, self.spot.map_or(PI, |spot| spot.angle))
    }

    /// The share of its colour that leaves in a direction, before it fades with distance.
    #[inline(always)]
    pub fn intensity<S: Simd>(&self, direction: Vector<S>) -> Real<S> {
        let falloff = match self.falloff {
            Falloff::Course => Falloff::Course,
            Falloff::InverseSquare { .. } => Falloff::InverseSquare { range: None },
        };
        let unfaded = Self { position: Some(Vec3::ZERO), attenuation: Vec3::X, falloff, ..*self };
        unfaded.incidence(direction, Real::splat(direction.simd(), 0.0)).strength
    }
}

/// The number of directional, point and spot lights that give any light.
pub fn lamp_count(scene: &Scene) -> usize {
    place(scene, DAffine3::IDENTITY, None).len()
}

/// Every light that gives any, with templates expanded.
pub(super) fn place(scene: &Scene, from_scene: DAffine3, seconds: Option<f64>) -> Vec<Lamp> {
    fn has_lights(group: &Group, templates: &[bool]) -> bool {
        !group.lights.is_empty()
            || group.children.iter().any(|child| match child {
                Child::Group(group) => has_lights(group, templates),
                Child::Template(index) => templates[*index],
            })
    }
    let mut lit = Vec::new();
    for template in &scene.templates {
        lit.push(has_lights(template, &lit));
    }
    let mut lamps = Vec::new();
    let mut pending = vec![(&scene.root, from_scene, DVec3::ZERO)];
    while let Some((group, parent, motion)) = pending.pop() {
        let placement = parent * group.transform_at(seconds);
        let motion = motion + parent.transform_vector3(group.motion);
        lamps.extend(group.lights.iter().filter_map(|light| lamp(light, &placement, motion)));
        let children = group.children.iter().rev().filter_map(|child| match child {
            Child::Group(group) => Some(group),
            Child::Template(index) => lit[*index].then(|| &scene.templates[*index]),
        });
        pending.extend(children.map(|child| (child, placement, motion)));
    }
    lamps
}

fn lamp(light: &Light, placement: &DAffine3, motion: DVec3) -> Option<Lamp> {
    let origin = Some(placement.translation.as_vec3());
    let (position, direction, attenuation, spot) = match light.kind {
        LightKind::Directional { direction } => (None, direction, Vec3::X, None),
        LightKind::Point { attenuation } => (origin, DVec3::Y, attenuation, None),
        LightKind::Spot { direction, attenuation, angle, penumbra } => {
            let cosines = [angle, angle - penumbra].map(f32::cos);
            (origin, direction, attenuation, Some(Spot { angle, penumbra, cosines }))
        }
    };
    // A zero scale says nothing of where a light points, so it keeps its direction.
    let direction = placement.transform_vector3(direction).normalize_or(direction).as_vec3();
    let (colour, motion) = (light.colour, motion.as_vec3());
    (colour != Vec3::ZERO).then_some(Lamp {
        colour,
        position,
        motion,
        direction,
        attenuation,
        spot,
        falloff: light.falloff,
    })
}
