//! A scene, ready to be rendered by the model.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use aalab_render::methods::{Fault, Methods, Needs, PreparedTexture, Sampler};
use aalab_render::{Extras, RenderError, Settings, World};
use aalab_scene::{Camera, ColourSpace, Image, Scene};
use image::RgbImage;

use super::{Colour, ModelTexture, Pyramid, PyramidOptions, Sampling, Texturing, random_stream};

/// Rays traced in one call, which bounds the memory that a render at many samples takes.
const RAYS_AT_ONCE: usize = 1 << 15;

/// One pyramid for each texture, made by whoever first needs them.
type Pyramids = Arc<OnceLock<Vec<Pyramid>>>;

/// A scene's geometry and textures, and the pyramids made of them so far.
pub struct ModelScene {
    pub world: World,
    pub camera: Camera,
    pub images: Vec<Image>,
    /// Whether any material reflects or lets light through.
    pub has_bounces: bool,
    pyramids: Mutex<HashMap<Option<PyramidOptions>, Pyramids>>,
}

impl ModelScene {
    pub fn new(scene: &Scene) -> Result<Self, RenderError> {
        let images =
            scene.textures.iter().map(|texture| texture.image(ColourSpace::Stored).into_owned());
        let passes_light_on = |material: &aalab_scene::Material| {
            (material.reflective.abs() + material.transparent.abs()).max_element() > 0.0
        };
        Ok(Self {
            world: World::new(scene)?,
            camera: scene.camera,
            images: images.collect(),
            has_bounces: scene.materials.iter().any(passes_light_on),
            pyramids: Mutex::default(),
        })
    }

    /// Frees the pyramids made so far.
    pub fn forget_pyramids(&self) {
        self.pyramids.lock().expect("no panic holds the lock").clear();
    }

    /// Calls `work` with every texture as `texturing` filters it.
    pub fn with_textures<T>(
        &self,
        texturing: Texturing,
        work: impl FnOnce(&[&dyn PreparedTexture], Needs) -> T,
    ) -> T {
        let options = texturing.needs_pyramid().then_some(texturing.pyramid);
        let slot = self
            .pyramids
            .lock()
            .expect("no panic holds the lock")
            .entry(options)
            .or_default()
            .clone();
        let build = |image| options.map(|options| Pyramid::new(image, options)).unwrap_or_default();
        let pyramids = slot.get_or_init(|| self.images.iter().map(build).collect());
        let textures: Vec<_> = (self.images.iter().zip(pyramids))
            .map(|(image, pyramid)| ModelTexture { image, pyramid, texturing })
            .collect();
        let textures: Vec<_> =
            textures.iter().map(|texture| texture as &dyn PreparedTexture).collect();
        work(&textures, Needs { footprint: texturing.needs_footprint(), random: false })
    }

    /// Traces `sampling` in each of `pixels`, and calls `visit` with each pixel's positions and
    /// colours. Footprints are those of a render at `spp`.
    pub fn each_pixel(
        &self,
        settings: &Settings,
        (sampling, texturing): (Sampling, Texturing),
        (spp, seed): (u32, u64),
        pixels: &[[u16; 2]],
        mut visit: impl FnMut(&[[f32; 2]], &[Colour]),
    ) {
        let count = sampling.count as usize;
        let mut random = random_stream(seed);
        let (mut positions, mut film) = (Vec::new(), Vec::new());
        self.with_textures(texturing, |textures, needs| {
            for pixels in pixels.chunks(RAYS_AT_ONCE.div_ceil(count)) {
                positions.clear();
                film.clear();
                for &[x, y] in pixels {
                    for index in 0..sampling.count {
                        let position = sampling.position(index, &mut random);
                        positions.push(position);
                        film.push([f32::from(x) + position[0], f32::from(y) + position[1]]);
                    }
                }
                let mut colours = aalab_render::trace_film(
                    &self.world,
                    &self.camera,
                    settings,
                    textures,
                    needs,
                    spp,
                    &film,
                )
                .expect("the model never fails");
                for value in colours.as_flattened_mut() {
                    *value = 255.0 * value.clamp(0.0, 1.0);
                }
                for (positions, colours) in positions.chunks(count).zip(colours.chunks(count)) {
                    visit(positions, colours);
                }
            }
        });
    }

    /// The colour of each of `pixels`.
    pub fn pixels(
        &self,
        settings: &Settings,
        options: (Sampling, Texturing),
        seed: u64,
        pixels: &[[u16; 2]],
    ) -> Vec<Colour> {
        let mut means = Vec::with_capacity(pixels.len());
        self.each_pixel(settings, options, (options.0.count, seed), pixels, |_, colours| {
            let sum = |channel: usize| colours.iter().map(|colour| colour[channel]).sum::<f32>();
            means.push([sum(0), sum(1), sum(2)].map(|sum| sum / colours.len() as f32));
        });
        means
    }

    /// A whole image by the model.
    pub fn render(
        &self,
        settings: &Settings,
        sampling: Sampling,
        texturing: Texturing,
    ) -> RgbImage {
        self.with_textures(texturing, |textures, needs| {
            self.render_with(settings, Sampler::Point(&sampling), textures, needs)
                .expect("the model never fails")
        })
    }

    /// A whole image by any techniques.
    pub fn render_with(
        &self,
        settings: &Settings,
        sampler: Sampler,
        textures: &[&dyn PreparedTexture],
        needs: Needs,
    ) -> Result<RgbImage, Fault> {
        let methods = Methods { sampler, textures, needs, pixel_kernel: None };
        let frame =
            aalab_render::render(&self.world, &self.camera, settings, &methods, Extras::default())?;
        let image = RgbImage::from_raw(settings.width, settings.height, frame.picture.to_bytes());
        Ok(image.expect("three bytes a pixel"))
    }
}
