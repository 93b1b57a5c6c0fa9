//! Renders with many more pixels than the picture has, made with no plugin.

use aalab_scene::{Camera, Scene};

use crate::methods::{Fault, Kernel};
use crate::truth::converge;
use crate::{Moment, Picture, Settings, Shift};

/// Seeds these renders apart from the two halves of the truth.
const KEY: u32 = 0x6964_6561;

/// How a picture's pixels are cut into fine ones.
#[derive(Clone, Copy)]
pub struct Supersampling {
    /// Fine pixels to a pixel, each way.
    pub factor: u32,
    /// Pixels of the scene that are added on each side.
    pub margin: u32,
    /// Samples in each fine pixel.
    pub spp: u32,
    /// Whether samples are weighted by a quadratic B-spline. Otherwise a fine pixel is a box.
    pub is_smooth: bool,
    /// Renders with different seeds are independent.
    pub seed: u32,
}

/// The picture of `settings` in fine pixels, with textures read as the truth reads them.
pub fn supersampled(
    Moment { world, camera }: Moment,
    scene: &Scene,
    settings: &Settings,
    fine: Supersampling,
) -> Picture {
    let [width, height] = [settings.width, settings.height].map(|side| side + 2 * fine.margin);
    let growth = f64::from(height) / f64::from(settings.height);
    let height_angle = 2.0 * ((camera.height_angle / 2.0).tan() * growth).atan();
    let settings = Settings {
        width: fine.factor * width,
        height: fine.factor * height,
        shift: Shift(settings.shift.0.map(|pixels| pixels * fine.factor as f32)),
        ..*settings
    };
    let orthographic_height = camera.orthographic_height.map(|height| height * growth);
    let camera = Camera { height_angle, orthographic_height, ..*camera };
    let kernel = &QuadraticSpline as &dyn Kernel;
    converge(
        world,
        &camera,
        scene,
        &settings,
        fine.is_smooth.then_some(kernel),
        fine.spp,
        KEY ^ fine.seed,
    )
    .expect("no plugin takes part")
}

/// Three boxes convolved, so its response is the cube of sinc.
struct QuadraticSpline;

impl Kernel for QuadraticSpline {
    fn radius(&self) -> f32 {
        1.5
    }

    fn evaluate(&self, x: &[f32], weight: &mut [f32]) -> Result<(), Fault> {
        for (weight, x) in weight.iter_mut().zip(x) {
            let [outer, inner] = [1.5, 0.5].map(|knot: f32| (knot - x.abs()).max(0.0));
            *weight = 0.5 * outer * outer - 1.5 * inner * inner;
        }
        Ok(())
    }
}
