//! Where paths start: the lamps, and the edges of emissive shapes.
//!
//! They lie end to end along the first side of the unit square, each with a length that goes with
//! its power. So neighbouring points of the square start neighbouring paths.

use std::f64::consts::PI;

use glam::{DVec2, Vec3, Vec3Swizzles};

use super::projection::Projection;
use super::scattering::{departure, lambertian};
use super::section::Section;
use super::unsupported;
use crate::lanes::{Simd, Vector};
use crate::methods::Fault;
use crate::world::Lamp;
use crate::{Settings, World};

/// An edge that passes within this share of a lamp's distance from the eye does not shadow it.
const ON_SURFACE: f64 = 1e-6;

/// A lamp's colour is the radiance that it gives a white surface, which in a plane takes twice that
/// irradiance.
const IRRADIANCE: f32 = 2.0;

pub struct Sources {
    sources: Vec<Source>,
    /// Where each source ends on the square's side.
    ends: Vec<f64>,
}

struct Source {
    shape: Shape,
    colour: Vec3,
    /// Its power over its colour.
    extent: f64,
    /// The extent by which it is chosen.
    importance: f64,
}

enum Shape {
    /// A point or spot light, by the angle of its first ray and that between its first and last.
    Fan {
        position: DVec2,
        first: f64,
        width: f64,
        lamp: Lamp,
    },
    /// A band of a directional light.
    Beam {
        ends: [DVec2; 2],
        direction: DVec2,
    },
    Emitter {
        edge: usize,
        sides: f64,
    },
}

/// The start of a path.
pub struct Emission {
    pub ray: [DVec2; 2],
    /// Nearer hits do not count.
    pub near: f64,
    /// As if it were the only path.
    pub power: Vec3,
    /// From 0 to 1, unless the square's second side went on the direction.
    pub wavelength: Option<f32>,
}

impl Sources {
    pub fn new(
        world: &World,
        settings: &Settings,
        section: &Section,
        projection: &Projection,
    ) -> Result<Self, Fault> {
        let mut sources = Vec::new();
        for lamp in world.lamps.iter().filter(|lamp| lamp.shines(settings.lights)) {
            match lamp.position {
                Some(position) => sources.extend(fan(lamp, position.xy().as_dvec2())),
                None => sources.extend(beams(lamp, section, &projection.view())),
            }
        }
        for (index, edge) in section.edges.iter().enumerate() {
            let material = &world.materials[edge.material];
            let sides = if material.double_sided { 2.0 } else { 1.0 };
            // The cosine's integral over one side is 2.
            let extent = 2.0 * sides * edge.ends[0].distance(edge.ends[1]);
            let shape = Shape::Emitter { edge: index, sides };
            if material.emissive != Vec3::ZERO {
                sources.push(Source {
                    shape,
                    colour: material.emissive,
                    extent,
                    importance: extent,
                });
            }
        }
        sources.retain(|source| source.weight() > 0.0);
        if sources.is_empty() {
            return Err(unsupported(
                "no light shines within the plane z = 0; it takes a point light, a spot or \
                 directional light that points along the plane, or an emissive shape that cuts it",
            ));
        }
        let (total, mut sum) = (sources.iter().map(Source::weight).sum::<f64>(), 0.0);
        let end = |source: &Source| {
            sum += source.weight();
            sum / total
        };
        Ok(Self { ends: sources.iter().map(end).collect(), sources })
    }

    pub fn has_emitters(&self) -> bool {
        self.sources.iter().any(|source| matches!(source.shape, Shape::Emitter { .. }))
    }

    /// The path that starts from a point of the unit square.
    #[inline(always)]
    pub fn emit<S: Simd>(&self, simd: S, section: &Section, point: DVec2) -> Emission {
        let index = self.ends.partition_point(|&end| end <= point.x).min(self.ends.len() - 1);
        let (source, start) = (&self.sources[index], index.checked_sub(1).map(|at| self.ends[at]));
        let chance = self.ends[index] - start.unwrap_or(0.0);
        let along = (point.x - start.unwrap_or(0.0)) / chance;
        let (power, wavelength) =
            (source.colour * (source.extent / chance) as f32, Some(point.y as f32));
        match source.shape {
            Shape::Fan { position, first, width, ref lamp } => {
                let direction = DVec2::from_angle(first + width * along);
                let towards = Vector::splat(simd, direction.as_vec2().extend(0.0));
                let power = power * lamp.intensity(towards).lane(0);
                let near = ON_SURFACE * position.length();
                Emission { ray: [position, direction], near, power, wavelength }
            }
            Shape::Beam { ends: [first, last], direction } => {
                Emission { ray: [first.lerp(last, along), direction], near: 0.0, power, wavelength }
            }
            Shape::Emitter { edge, sides } => {
                let (edge, turn) = (&section.edges[edge], point.y * sides);
                let normal = if turn < 1.0 { edge.outward } else { -edge.outward };
                let direction = lambertian(normal, turn.fract() as f32);
                let ray = departure(edge, along, direction);
                Emission { ray, near: 0.0, power, wavelength: None }
            }
        }
    }
}

impl Source {
    fn weight(&self) -> f64 {
        f64::from(self.colour.abs().element_sum()) * self.importance
    }
}

/// Whether any of a lamp's light runs along the plane.
pub fn shines_in_plane(lamp: &Lamp) -> bool {
    match lamp.position {
        Some(_) => fan(lamp, DVec2::ZERO).is_some(),
        None => heading(lamp).is_some(),
    }
}

fn heading(lamp: &Lamp) -> Option<DVec2> {
    let direction = lamp.cone().0.xy().as_dvec2();
    (direction.length() > 1e-6).then(|| direction.normalize())
}

/// The directions of a lamp's cone that lie in the plane. Its colour holds at a distance of 1.
fn fan(lamp: &Lamp, position: DVec2) -> Option<Source> {
    let (axis, angle) = lamp.cone();
    let axis = axis.as_dvec3().normalize();
    let cosine = f64::from(angle).min(PI).cos() / axis.xy().length();
    let width = 2.0 * cosine.max(-1.0).acos();
    let first = axis.y.atan2(axis.x) - width / 2.0;
    let shape = Shape::Fan { position, first, width, lamp: *lamp };
    (width > 0.0).then_some(Source {
        shape,
        colour: lamp.colour * IRRADIANCE,
        extent: width,
        importance: width,
    })
}

/// A directional light starts beyond all the shapes, and is as wide as they and the view are. The
/// bands beside the view get at most half of its paths, however wide a floor may be.
fn beams(lamp: &Lamp, section: &Section, view: &[DVec2]) -> Vec<Source> {
    let Some(direction) = heading(lamp) else { return Vec::new() };
    let across = direction.perp();
    // A camera on the move may lose sight of the plane, and then any band will do.
    let view = if view.is_empty() { &[DVec2::ZERO, across] } else { view };
    let ends = || section.edges.iter().flat_map(|edge| &edge.ends).chain(view);
    let range = |points: &mut dyn Iterator<Item = &DVec2>, axis: DVec2| {
        let widen = |[low, high]: [f64; 2], at: f64| [low.min(at), high.max(at)];
        points.map(|point| point.dot(axis)).fold([f64::INFINITY, f64::NEG_INFINITY], widen)
    };
    let ([first, last], [left, right]) =
        (range(&mut ends(), across), range(&mut view.iter(), across));
    let [upstream, downstream] = range(&mut ends(), direction);
    let start = direction * (upstream - 1e-3 * (downstream - upstream));
    let band = |(from, to, most): (f64, f64, f64)| Source {
        shape: Shape::Beam { ends: [from, to].map(|at| start + across * at), direction },
        colour: lamp.colour * IRRADIANCE,
        extent: to - from,
        importance: (to - from).min(most * (right - left)),
    };
    [(first, left, 0.5), (left, right, 1.0), (right, last, 0.5)].map(band).into()
}
