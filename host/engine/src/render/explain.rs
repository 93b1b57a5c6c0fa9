//! One pixel explained: its samples, their hits and their texture look-ups.

use aalab_render::{ExplainedSample, Picture, Settings};
use aalab_worker::Job;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::RenderInput;
use crate::failure::JobResult;
use crate::loaded_scene::LoadedScene;

#[derive(Serialize, Deserialize)]
pub(crate) struct Explain {
    render_input: RenderInput,
    pixel: (u32, u32),
}

#[derive(Serialize, Deserialize)]
pub struct ExplainedPixel {
    pub pixel: (u32, u32),
    /// The weighted sum of the samples, before any post-process.
    pub colour: [f32; 3],
    /// The same as a PNG stores it.
    pub bytes: Vec<u8>,
    pub texture_sizes: Vec<(u32, u32)>,
    pub samples: Vec<ExplainedSample>,
}

impl Explain {
    pub fn new(render_input: RenderInput, (x, y): (u32, u32)) -> Result<Self> {
        let Settings { width, height, .. } = render_input.settings;
        ensure!(
            x < width && y < height,
            "the pixel {x},{y} is outside a picture of {width}x{height}"
        );
        Ok(Self { render_input, pixel: (x, y) })
    }
}

impl Job for Explain {
    type Output = JobResult<ExplainedPixel>;

    fn run(self) -> Self::Output {
        let (RenderInput { source, settings, plugin_set }, (x, y)) =
            (&self.render_input, self.pixel);
        let loaded = LoadedScene::open(source)?;
        let (samples, _) = plugin_set.with_methods(&loaded, settings, |methods| {
            aalab_render::explain_pixel(
                &loaded.world,
                &loaded.scene.camera,
                settings,
                methods,
                x,
                y,
            )
        })?;
        let colour = [0, 1, 2].map(|channel| {
            samples.iter().map(|sample| sample.weight * sample.colour[channel]).sum()
        });
        let picture =
            Picture { width: 1, height: 1, space: settings.colour_space(), pixels: vec![colour] };
        let texture_sizes = loaded.scene.textures.iter().map(|texture| texture.size()).collect();
        Ok(ExplainedPixel {
            pixel: self.pixel,
            colour,
            bytes: picture.to_bytes(),
            texture_sizes,
            samples,
        })
    }
}
