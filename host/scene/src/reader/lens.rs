//! The `lens` primitive: two spherical faces about the x axis, as a mesh with their exact normals.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, DVec3, Vec3};

use super::{ANY, Reader};
use crate::json::Node;
use crate::{Material, Mesh, Primitive, SceneError, limits};

/// Of each face, from the axis to the rim.
const RINGS: u32 = 64;
/// Around the axis, in each quarter of a turn.
const SECTORS: u32 = 12;
/// By default, a lens is this share of its diameter thick where it is thinnest.
const THINNEST: f64 = 0.02;
/// Of common crown glass, roughly.
const INDEX: f32 = 1.5;

impl Reader {
    pub(super) fn lens(&mut self, node: &Node) -> Result<Primitive, SceneError> {
        let length = |value: &Node| value.number(limits::LEAST_SIZE..=limits::COORDINATE);
        let diameter = node.optional("diameter", length)?.unwrap_or(1.0);
        let given = node.require("radii")?;
        let radii: [f64; 2] = given.numbers(ANY)?;
        if radii.iter().any(|radius| *radius != 0.0 && radius.abs() < diameter / 2.0) {
            return Err(given.error(format!(
                "a radius must be at least half of the diameter of {diameter}, or 0 for a flat face"
            )));
        }
        let [first, second] = radii.map(|radius| profile(radius, diameter / 2.0));
        // By this much the rim is thinner than the centre.
        let bulge = first[RINGS as usize].0.x - second[RINGS as usize].0.x;
        let thickness = node.optional("thickness", |value| match length(value)? {
            thickness if thickness >= bulge => Ok(thickness),
            _ => Err(value.error(format!(
                "the faces cross before the rim; these radii and this diameter need a thickness of \
                 over {bulge:.4}"
            ))),
        })?;
        let thickness = thickness.unwrap_or(bulge.max(0.0) + THINNEST * diameter);
        let mesh = mesh([first, second], thickness);
        if mesh.triangles.len() > self.assets.spare_triangles() {
            return Err(node.error(format!(
                "with this lens the scene is past the limit of {} triangles; a template shares one",
                limits::TRIANGLES
            )));
        }
        let own = self.material(node)?;
        let material = Material {
            transparent: node.get("transparent").map_or(Vec3::ONE, |_| own.transparent),
            ior: node.get("ior").map_or(INDEX, |_| own.ior),
            ..own
        };
        let shape = self.assets.add_mesh(mesh);
        Ok(self.assets.primitive(shape, material))
    }
}

/// A point along and from the axis, with its normal.
type Station = (DVec2, DVec2);

/// A face from its vertex at the origin to its rim, with normals towards -x. The centre of a
/// positive radius lies towards +x. libm gives the same bits, and so the same hash, on every system.
fn profile(radius: f64, rim: f64) -> Vec<Station> {
    let station = |ring: u32| {
        let share = f64::from(ring) / f64::from(RINGS);
        if radius == 0.0 {
            return (DVec2::new(0.0, rim * share), DVec2::NEG_X);
        }
        let angle = libm::asin(rim / radius) * share;
        let (sine, cosine) = libm::sincos(angle);
        let sag = 2.0 * libm::sin(angle / 2.0).powi(2);
        (DVec2::new(sag, sine) * radius, DVec2::new(-cosine, sine))
    };
    (0..=RINGS).map(station).collect()
}

/// Turns the outline about the axis: out along the first face, across the rim and in along the second.
fn mesh([first, second]: [Vec<Station>; 2], thickness: f64) -> Mesh {
    let half = DVec2::X * thickness / 2.0;
    let first: Vec<_> = first.into_iter().map(|(at, normal)| (at - half, normal)).collect();
    let second: Vec<_> =
        second.into_iter().rev().map(|(at, normal)| (at + half, -normal)).collect();
    let rim = vec![(first[RINGS as usize].0, DVec2::Y), (second[0].0, DVec2::Y)];
    // Whole quarter turns are exact, so that the planes of the axes hold vertices.
    let quarter = (0..SECTORS).map(|sector| {
        let (sine, cosine) = libm::sincos(FRAC_PI_2 * f64::from(sector) / f64::from(SECTORS));
        DVec2::new(cosine, sine)
    });
    let quarters = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
    let turns: Vec<_> =
        quarters.iter().flat_map(|by| quarter.clone().map(|turn| by.rotate(turn))).collect();
    let (mut mesh, count) = (Mesh::default(), turns.len() as u32);
    for part in [first, rim, second] {
        for (index, (point, normal)) in part.iter().enumerate() {
            let start = mesh.positions.len() as u32;
            for turn in &turns {
                let turned = |it: &DVec2| DVec3::new(it.x, it.y * turn.x, it.y * turn.y).as_vec3();
                mesh.positions.push(turned(point));
                mesh.normals.push(turned(normal));
            }
            for sector in (0..count).filter(|_| index > 0) {
                let [c, d] = [sector, (sector + 1) % count].map(|sector| start + sector);
                let [a, b] = [c - count, d - count];
                // On the axis, one of the two has no area.
                mesh.triangles.extend((part[index - 1].0.y != 0.0).then_some([a, b, d]));
                mesh.triangles.extend((point.y != 0.0).then_some([a, d, c]));
            }
        }
    }
    mesh
}
