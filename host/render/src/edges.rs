//! Where a picture has edges that no texture filter can smooth.

use aalab_scene::Camera;

use crate::methods::{Fault, Lookups, Methods, Needs, PreparedTexture, Sampler};
use crate::truth::OwenSobol;
use crate::{Extras, Settings, World, render};

const SPP: u32 = 8;

/// Second differences above these are edges: of a colour, of a normal, and of 1 / depth over itself.
const BENDS: [f32; 3] = [0.03, 0.2, 0.1];

/// The pixels on or beside an outline, a crease or a shadow's border, mirrored ones included.
///
/// Each texture is given one flat colour, so that whatever still changes abruptly is an edge.
pub fn edge_map(world: &World, camera: &Camera, settings: &Settings) -> Vec<bool> {
    let colour = |index: usize| {
        Flat([0.618, 0.755, 0.570].map(|step| 0.2 + 0.7 * (step * (index + 1) as f32).fract()))
    };
    let flats: Vec<Flat> = (0..world.texture_sizes.len()).map(colour).collect();
    let textures: Vec<_> = flats.iter().map(|flat| flat as &dyn PreparedTexture).collect();
    let sampler = Sampler::Point(&OwenSobol { spp: SPP, key: 0 });
    let methods = Methods { sampler, textures: &textures, needs: Needs::NONE, pixel_kernel: None };
    let frame =
        render(world, camera, settings, &methods, Extras { guides: true, ray_counts: false })
            .expect("no plugin takes part");
    let (colours, guides) = (frame.picture.pixels, frame.guides.expect("they were asked for"));
    let bends = |line: [usize; 3]| {
        let bend = |[before, own, after]: [f32; 3]| (before - 2.0 * own + after).abs();
        let of_channels = |plane: &[[f32; 3]]| {
            (0..3).map(|channel| bend(line.map(|pixel| plane[pixel][channel]))).fold(0.0, f32::max)
        };
        // This is linear across a plane.
        let nearness = line.map(|pixel| guides.depth[pixel].max(f32::MIN_POSITIVE).recip());
        [
            of_channels(&colours),
            of_channels(&guides.normal),
            bend(nearness.map(|near| near / nearness[1])),
        ]
    };
    let (width, height) = (settings.width as usize, settings.height as usize);
    let is_edge = |pixel: usize| {
        let axes = [(pixel % width, width, 1), (pixel / width, height, width)];
        let mut inner = axes.into_iter().filter(|(place, side, _)| (1..side - 1).contains(place));
        inner.any(|(_, _, step)| {
            bends([pixel - step, pixel, pixel + step])
                .iter()
                .zip(BENDS)
                .any(|(bend, most)| *bend > most)
        })
    };
    (0..width * height).map(is_edge).collect()
}

struct Flat([f32; 3]);

impl PreparedTexture for Flat {
    fn lookup(&self, _: &Lookups, rgb: [&mut [f32]; 3]) -> Result<(), Fault> {
        rgb.into_iter().zip(self.0).for_each(|(channel, value)| channel.fill(value));
        Ok(())
    }
}
