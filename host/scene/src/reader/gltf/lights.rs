//! `KHR_lights_punctual`, and the exposure that brings its units to the screen.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2};
use std::ops::RangeInclusive;

use glam::{DAffine3, DVec3, Vec3};
use gltf::json::extensions::scene::khr_lights_punctual::{self as punctual, Type};

use super::document::Document;
use crate::{Child, Falloff, Group, Light, LightKind, Mesh, limits};

/// A file is left as it is if a white surface in its well-lit parts would come out within this.
const WELL_EXPOSED: RangeInclusive<f64> = 0.2..=2.0;
/// The points of a model at which its light is measured.
pub(super) const METER_POINTS: usize = 2048;

/// `None` if it gives no light.
pub(super) fn light(document: &Document, index: usize) -> Option<Light> {
    let lights: &[punctual::Light] = document.root.as_ref();
    let light = &lights[index];
    let most = limits::NUMBER as f32;
    // Lux, or candela at a distance of 1, make a white matte surface 1/pi as bright.
    let strength = light.intensity.clamp(0.0, most) * FRAC_1_PI;
    let colour = Vec3::from(light.color).clamp(Vec3::ZERO, Vec3::splat(most)) * strength;
    let (direction, attenuation) = (DVec3::NEG_Z, Vec3::Z);
    let kind = match (light.type_.unwrap(), &light.spot) {
        (Type::Directional, _) => LightKind::Directional { direction },
        (Type::Spot, Some(spot)) => {
            let angle = spot.outer_cone_angle.clamp(0.0, FRAC_PI_2);
            let penumbra = angle - spot.inner_cone_angle.clamp(0.0, angle);
            LightKind::Spot { direction, attenuation, angle, penumbra }
        }
        _ => LightKind::Point { attenuation },
    };
    let falloff = match kind {
        LightKind::Directional { .. } => Falloff::Course,
        _ => Falloff::InverseSquare {
            range: light.range.filter(|range| (1e-9..most).contains(range)),
        },
    };
    (colour != Vec3::ZERO).then_some(Light { colour: colour.min(Vec3::splat(most)), kind, falloff })
}

/// The factor for all of a file's lights, if they need one. glTF leaves the exposure to the viewer,
/// and files come with anything from a candle to the sun's 100,000 lux.
pub(super) fn exposure(lights: &[(DAffine3, Light)], meshes: &[(DAffine3, &Mesh)]) -> Option<f64> {
    if lights.is_empty() {
        return None;
    }
    let points = meshes.iter().flat_map(|(placement, mesh)| {
        points_on(mesh, METER_POINTS.div_ceil(meshes.len()))
            .map(|point| placement.transform_point3(point))
    });
    let mut readings: Vec<f64> = points
        .map(|point| lights.iter().map(|(placement, light)| reading(light, placement, point)).sum())
        .filter(|reading: &f64| reading.is_normal())
        .collect();
    readings.sort_unstable_by(f64::total_cmp);
    let well_lit = *readings.get(readings.len() * 9 / 10)?;
    // Two digits are enough, and hide how each system rounds.
    let factor = format!("{:.1e}", well_lit.recip()).parse().ok()?;
    (!WELL_EXPOSED.contains(&well_lit)).then_some(factor)
}

pub(super) fn expose(group: &mut Group, factor: f64) {
    for light in &mut group.lights {
        light.colour =
            (light.colour.as_dvec3() * factor).min(DVec3::splat(limits::NUMBER)).as_vec3();
    }
    for child in &mut group.children {
        if let Child::Group(group) = child {
            expose(group, factor);
        }
    }
}

/// Spread over the triangles, and within each by the R2 sequence (Roberts 2018).
fn points_on(mesh: &Mesh, count: usize) -> impl Iterator<Item = DVec3> {
    (0..count).map(move |index| {
        let corners = mesh.triangles[index * mesh.triangles.len() / count];
        let [a, b, c] = corners.map(|corner| mesh.positions[corner as usize].as_dvec3());
        let [x, y] = [0.754_877_666, 0.569_840_291].map(|step| (0.5 + step * index as f64).fract());
        mesh.origin + a.lerp(b.lerp(c, y), x.sqrt())
    })
}

/// What a light makes of a white surface that faces it, with nothing in the way.
fn reading(light: &Light, placement: &DAffine3, point: DVec3) -> f64 {
    let (brightness, offset) =
        (f64::from(light.colour.max_element()), point - placement.translation);
    let Falloff::InverseSquare { range } = light.falloff else { return brightness };
    if let LightKind::Spot { direction, angle, .. } = light.kind
        && placement.transform_vector3(direction).angle_between(offset) > angle.into()
    {
        return 0.0;
    }
    let window = range.map_or(1.0, |range| 1.0 - (offset.length() / f64::from(range)).powi(4));
    brightness * window.max(0.0) / offset.length_squared()
}
