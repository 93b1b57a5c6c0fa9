//! Renders single pixels as any [`Program`] would.
//!
//! It is a plain recursive ray tracer, apart from aalab's own, because every step of it must be
//! able to go wrong as a student's does.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use aalab_render::ShapeKind;
use aalab_scene::{ColourSpace, Image, Scene};
use glam::{DVec3, Vec2, Vec3};

use super::geometry::{Geometry, Hit};
use super::program::{Program, Quirk};
use super::solid::Face;
use super::{Pattern, Placement, Pyramid, PyramidOptions, Sampling};

/// A random sampler is stood in for by a grid of this side, with the noise that the grid measures.
const STAND_IN_SIDE: u32 = 3;
/// Lights beyond this many share their places in [`Seen::switchable`].
pub(super) const SWITCHES: usize = 10;

/// A scene, with the geometries and pyramids that programs have asked for so far.
pub struct TracedScene {
    pub scene: Scene,
    pub images: Vec<Image>,
    geometries: [OnceLock<Option<Geometry>>; Placement::ALL.len()],
    pyramids: Mutex<HashMap<PyramidOptions, Arc<[OnceLock<Pyramid>]>>>,
}

/// What the rays of one pixel met.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seen {
    /// At the first hit.
    pub surface: Option<(ShapeKind, Face)>,
    pub is_textured: bool,
    /// Whether a later ray met anything.
    pub is_mirror: bool,
    /// Whether any hit had a texture, and any light was blocked.
    pub has_texture: bool,
    pub has_shadow: bool,
    /// What it would add to switch each light's shadow test, at the first hit and at later ones.
    pub(super) switchable: [[Vec3; SWITCHES]; 2],
}

pub struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
    /// How the origin and the direction change from one sample to the next, across and down.
    pub slides: [DVec3; 2],
    pub turns: [DVec3; 2],
}

/// What the rays of one pixel gather besides colour.
pub struct Path {
    pub film: Vec2,
    pub seen: Seen,
    /// By how much other mip levels after a bounce, which are all right, would change the colour.
    pub doubt: f32,
    pub rays: u32,
}

impl Path {
    pub fn at(film: Vec2) -> Self {
        Self { film, seen: Seen::default(), doubt: 0.0, rays: 0 }
    }
}

/// A pixel's colour from 0 to 255, and the standard deviation of a right image about it.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub colour: Vec3,
    pub deviation: f32,
    pub surface: Option<(ShapeKind, Face)>,
    pub is_textured: bool,
    pub is_mirror: bool,
    pub has_texture: bool,
    pub has_shadow: bool,
}

/// One program at work on one scene.
pub struct Tracer<'a> {
    pub program: Program,
    pub(super) scene: &'a TracedScene,
    pub(super) geometry: &'a Geometry,
    pub(super) pyramids: Option<Arc<[OnceLock<Pyramid>]>>,
    pub(super) size: (u32, u32),
    /// One pixel to the right and one down, on the plane at distance 1.
    steps: [DVec3; 2],
    footprint: f64,
}

impl TracedScene {
    /// `None` for a scene that is too large to flatten.
    pub fn new(mut scene: Scene) -> Option<Self> {
        let image = |texture: aalab_scene::Texture| texture.image(ColourSpace::Stored).into_owned();
        let images = std::mem::take(&mut scene.textures).into_iter().map(image).collect();
        let traced =
            Self { scene, images, geometries: Default::default(), pyramids: Mutex::default() };
        traced.geometry(Placement::Right).is_some().then_some(traced)
    }

    pub fn geometry(&self, placement: Placement) -> Option<&Geometry> {
        let build = || Geometry::new(&self.scene, placement);
        self.geometries[placement as usize].get_or_init(build).as_ref()
    }

    pub fn tracer(&self, program: Program, size: (u32, u32)) -> Tracer<'_> {
        let geometry = self.geometry(program.placement).or(self.geometry(Placement::Right));
        let pyramids = program.texturing.needs_pyramid().then(|| {
            let mut made = self.pyramids.lock().expect("no panic holds the lock");
            let empty = || self.images.iter().map(|_| OnceLock::new()).collect();
            made.entry(program.texturing.pyramid).or_insert_with(empty).clone()
        });
        let camera = &self.scene.camera;
        let pitch = 2.0 * (camera.height_angle / 2.0).tan() / f64::from(size.1);
        let pitch = pitch / program.magnification.as_dvec2();
        let samples =
            if program.has(Quirk::FootprintOfWholePixel) { 1 } else { program.sampling.count };
        Tracer {
            scene: self,
            geometry: geometry.expect("`new` made the right geometry"),
            pyramids,
            size,
            steps: [camera.right * pitch.x, -camera.up * pitch.y],
            footprint: f64::from(samples).sqrt().recip(),
            program,
        }
    }
}

impl Tracer<'_> {
    fn eye_ray(&self, film: Vec2) -> Ray {
        let camera = &self.scene.scene.camera;
        let centre = Vec2::new(self.size.0 as f32, self.size.1 as f32) / 2.0;
        let at = film.as_dvec2() - (centre + self.program.shift).as_dvec2();
        let (direction, length) =
            (camera.forward + at.x * self.steps[0] + at.y * self.steps[1]).normalize_and_length();
        let turn = |step: DVec3| step.reject_from_normalized(direction) * self.footprint / length;
        let turns = self.steps.map(turn);
        Ray { origin: camera.position, direction, slides: [DVec3::ZERO; 2], turns }
    }

    /// What the eye sees at a point of the film, in pixels from its top left corner.
    pub fn first_hit(&self, film: Vec2) -> Option<Hit> {
        let Ray { origin, direction, .. } = self.eye_ray(film);
        self.geometry.hit([origin, direction], f64::MAX, false, &self.program.outline)
    }

    /// Where the content of `pixel` lies in a picture with the right view.
    pub fn unedited_pixel(&self, pixel: [u32; 2]) -> Option<[u32; 2]> {
        let size = Vec2::new(self.size.0 as f32, self.size.1 as f32);
        let from_centre =
            Vec2::from(pixel.map(|at| at as f32 + 0.5)) - size / 2.0 - self.program.shift;
        let at = from_centre / self.program.magnification + size / 2.0;
        (at.min_element() >= 0.0 && at.cmplt(size).all()).then(|| at.as_uvec2().into())
    }

    /// One ray's colour, where 1 is white, before it is stored.
    pub fn sample(&self, film: Vec2) -> Vec3 {
        self.trace(&self.eye_ray(film), 0, Vec3::ONE, &mut Path::at(film))
    }

    /// `observed` serves only a program whose shadows are free, to choose them by.
    pub fn pixel(&self, pixel: [u32; 2], observed: Vec3) -> Estimate {
        let corner = Vec2::new(pixel[0] as f32, pixel[1] as f32);
        let mut estimate = self.unblurred(corner, observed);
        let Some([weight, kept_step]) = self.program.blur else { return estimate };
        let (mut sum, mut total) = (estimate.colour, 1.0);
        for [x, y] in [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]] {
            let colour = self.unblurred(corner + Vec2::new(x as f32, y as f32), observed).colour;
            let likeness =
                (-0.5 * colour.distance_squared(estimate.colour) / kept_step.powi(2)).exp();
            let weight = weight.powi(x * x + y * y) * likeness;
            (sum, total) = (sum + weight * colour, total + weight);
        }
        estimate.colour = sum / total;
        estimate
    }

    /// The grid that is traced for the program's sampler.
    pub fn traced_sampling(&self) -> Sampling {
        let sampling = self.program.sampling;
        let count = if sampling.is_random() { STAND_IN_SIDE.pow(2) } else { sampling.count };
        Sampling::new(Pattern::Grid, count)
    }

    fn unblurred(&self, corner: Vec2, observed: Vec3) -> Estimate {
        let grid = self.traced_sampling();
        let (side, count) = (grid.side(), grid.count as f32);
        let mut path = Path::at(corner);
        let (mut sum, mut squares) = (Vec3::ZERO, Vec3::ZERO);
        for index in 0..grid.count {
            let cell = Vec2::new((index % side) as f32, (index / side) as f32);
            let ray = self.eye_ray(corner + (cell + 0.5) / side as f32);
            let colour = self.trace(&ray, 0, Vec3::ONE, &mut path);
            (sum, squares) = (sum + colour, squares + colour * colour);
        }
        let mut mean = sum / count;
        let mut variance = (path.doubt / count).powi(2);
        if self.program.sampling.is_random() {
            let spread = (squares / count - mean * mean).max_element().max(0.0);
            variance += spread * ((self.program.sampling.count as f32).recip() + 0.5 / count);
        }
        if self.program.has(Quirk::LeakingShadows) || self.program.has(Quirk::StrayShadows) {
            let switches = path.seen.switchable.as_flattened().iter().map(|light| *light / count);
            mean = self.nearest_shadows(mean, switches.collect(), observed);
        }
        let colour = self.stored(mean);
        // A curve that is applied to bytes spreads them apart.
        let spread = |step: f32| (colour - self.stored(mean - step)).abs().max_element();
        let mut deviation = 255.0 * variance.sqrt();
        if self.program.gamma != 1.0 || self.program.has(Quirk::SrgbEncoded) {
            deviation = 0.5 * spread(variance.sqrt() * 2.0 + 1.0 / 255.0);
        }
        let Seen { surface, is_textured, is_mirror, has_texture, has_shadow, .. } = path.seen;
        Estimate { colour, deviation, surface, is_textured, is_mirror, has_texture, has_shadow }
    }

    /// Switches lights one at a time, from none and from all, for as long as that nears `observed`.
    fn nearest_shadows(&self, colour: Vec3, mut switches: Vec<Vec3>, observed: Vec3) -> Vec3 {
        switches.retain(|switch| *switch != Vec3::ZERO);
        let error = |colour: Vec3| self.stored(colour).distance_squared(observed);
        let descend = |mut colour: Vec3, mut switches: Vec<Vec3>| {
            while let Some(switch) = (switches.iter_mut())
                .min_by(|a, b| error(colour + **a).total_cmp(&error(colour + **b)))
                .filter(|switch| error(colour + **switch) < error(colour))
            {
                (colour, *switch) = (colour + *switch, -*switch);
            }
            colour
        };
        let all = colour + switches.iter().sum::<Vec3>();
        let from_all = descend(all, switches.iter().map(|switch| -*switch).collect());
        let from_none = descend(colour, switches);
        if error(from_all) < error(from_none) { from_all } else { from_none }
    }

    /// What the program writes for a colour, from 0 to 255 and not yet rounded.
    pub fn stored(&self, colour: Vec3) -> Vec3 {
        let program = &self.program;
        if program.has(Quirk::Overflows) {
            return (255.0 * colour).map(|value| value.rem_euclid(256.0));
        }
        let mut colour = (colour * program.brightness).clamp(Vec3::ZERO, Vec3::ONE);
        if program.gamma != 1.0 {
            colour = colour.powf(program.gamma);
        }
        if program.has(Quirk::SrgbEncoded) {
            // IEC 61966-2-1.
            let curve = |value: f32| 1.055 * value.powf(2.4_f32.recip()) - 0.055;
            colour =
                colour.map(|value| if value < 0.003_130_8 { 12.92 * value } else { curve(value) });
        }
        if program.has(Quirk::SrgbDecoded) {
            colour = colour.map(aalab_scene::linear_from_srgb);
        }
        if program.has(Quirk::RedAndBlueSwapped) {
            colour = Vec3::new(colour.z, colour.y, colour.x);
        }
        255.0 * colour
    }
}
