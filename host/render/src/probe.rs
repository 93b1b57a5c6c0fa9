//! Single rays through chosen points of the film.

use aalab_scene::Camera;

use crate::film::{Centres, Tracer};
use crate::lanes::WAVE;
use crate::methods::{Fault, Methods, Needs, PreparedTexture, Sampler};
use crate::trace::Setup;
use crate::{Settings, World};

/// The colour of one ray through each of `film_xy`, which are in pixels from the image's top left
/// corner and may lie outside it. Footprints are those of a render at `spp`; the lens and the
/// shutter are sampled at their middles. It runs on the calling thread.
pub fn trace_film(
    world: &World,
    camera: &Camera,
    settings: &Settings,
    textures: &[&dyn PreparedTexture],
    needs: Needs,
    spp: u32,
    film_xy: &[[f32; 2]],
) -> Result<Vec<[f32; 3]>, Fault> {
    let centres = Centres { spp };
    let methods =
        Methods { sampler: Sampler::Point(&centres), textures, needs, pixel_kernel: None };
    let setup = Setup::new(world, camera, settings, &methods);
    let mut tracer = Tracer::new(&setup);
    let mut colours = Vec::with_capacity(film_xy.len());
    for wave in film_xy.chunks(WAVE) {
        let [across, down] = tracer.context.film.slices_mut(wave.len());
        let samples = &mut tracer.context.samples;
        samples.len = wave.len();
        for (row, &[x, y]) in wave.iter().enumerate() {
            let (column, line) = (x.floor(), y.floor());
            (samples.pixel_x[row], samples.pixel_y[row]) = (column as i32, line as i32);
            (across[row], down[row], samples.index[row]) = (x - column, y - line, 0);
        }
        tracer.trace()?;
        colours.extend((0..wave.len()).map(|row| tracer.context.colours.row(row).to_array()));
    }
    Ok(colours)
}
