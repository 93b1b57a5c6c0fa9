//! The pixels whose error no texture filter can remove, found in renders with flat textures.

use aalab_render::methods::{
    Fault, Lookups, Methods, Needs, PointSampler, PreparedTexture, SampleIds, Sampler,
};
use aalab_render::{Extras, Frame, Settings};
use aalab_scene::{Role, Rows};

use crate::loaded_scene::LoadedScene;

const EDGE_SPP: u32 = 8;

/// Second differences above these are edges: of a colour, of a normal, and of 1 / depth over itself.
/// The facets of a curved mesh stay below them.
const BENDS: [f32; 3] = [0.08, 0.5, 0.1];

/// A centred ray that is this far from its pixel's mean has met shape or shading finer than the pixel.
const MOST_ALIASING: f32 = 0.02;

/// A mean colour that the clamp alone moves by more than this is a floor under every filter.
const MOST_BIAS: f32 = 0.005;

/// The pixels on or beside an outline, a crease or a shadow's border, mirrored ones included.
///
/// Each texture is given a colour of its own, so that whatever still changes abruptly is an edge.
pub fn edges(loaded: &LoadedScene, settings: &Settings) -> Vec<bool> {
    let colour =
        |index: usize| [0.618, 0.755, 0.570].map(|step| 0.2 + 0.7 * (step * index as f32).fract());
    let flats = flats(loaded, settings, (1..=loaded.scene.textures.len()).map(colour));
    let [frame, centred] = [EDGE_SPP, 1].map(|spp| render_flat(loaded, settings, &flats, spp));
    let centred = centred.picture.display();
    let (colours, guides) = (frame.picture.display(), frame.guides.expect("they were asked for"));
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
    let aliases = |pixel: usize| {
        (0..3).any(|channel| {
            (centred[pixel][channel] - colours[pixel][channel]).abs() > MOST_ALIASING
        })
    };
    (0..width * height).map(|pixel| is_edge(pixel) || aliases(pixel)).collect()
}

/// The pixels whose colour is not linear in the texture's, as under a highlight. The Whitted tracer
/// clamps each sample of a reference, which a filter that gives the mean of many cannot imitate.
pub fn clipped(loaded: &LoadedScene, settings: &Settings) -> Vec<bool> {
    let range = |texture: &aalab_scene::Texture| {
        let widen = |[least, most]: [[f32; 3]; 2], texel: &[f32; 4]| {
            [
                [0, 1, 2].map(|at| least[at].min(texel[at])),
                [0, 1, 2].map(|at| most[at].max(texel[at])),
            ]
        };
        let mut range = [[f32::MAX; 3], [0.0; 3]];
        let rows = texture.rows(settings.colour_space());
        rows.for_each_band(1, |row| range = row.iter().fold(range, widen));
        range
    };
    let ranges: Vec<_> = loaded.scene.textures.iter().map(range).collect();
    let [dark, middle, light] = [0.0, 0.5, 1.0].map(|share| {
        let colour = |[least, most]: &[[f32; 3]; 2]| {
            [0, 1, 2].map(|at| least[at] + share * (most[at] - least[at]))
        };
        let flats = flats(loaded, settings, ranges.iter().map(colour));
        render_flat(loaded, settings, &flats, 1).picture.pixels
    });
    let is_clipped = |pixel: usize| {
        (0..3).any(|at| middle[pixel][at] - (dark[pixel][at] + light[pixel][at]) / 2.0 > MOST_BIAS)
    };
    (0..middle.len()).map(is_clipped).collect()
}

fn flats<'a>(
    loaded: &'a LoadedScene,
    settings: &Settings,
    colours: impl Iterator<Item = [f32; 3]>,
) -> Vec<Box<dyn PreparedTexture + 'a>> {
    let flats = loaded.scene.textures.iter().zip(colours).map(|(texture, colour)| {
        match texture.role() {
            Role::Colour => Box::new(Flat(colour)),
            // Whether a shadow or a highlight shows depends on the real roughness and metalness.
            Role::Data => Box::new(Flat(mean(&texture.rows(settings.colour_space())))),
            // A cut-out's outline is as hard an edge as a triangle's, whatever the filter.
            Role::Alpha => aalab_render::truth_filter(texture, settings.colour_space()),
        }
    });
    flats.collect()
}

fn mean(rows: &Rows) -> [f32; 3] {
    let add =
        |sums: [f64; 3], texel: &[f32; 4]| [0, 1, 2].map(|at| sums[at] + f64::from(texel[at]));
    let mut sums = [0.0; 3];
    rows.for_each_band(1, |row| sums = row.iter().fold(sums, add));
    sums.map(|sum| (sum / (f64::from(rows.width) * f64::from(rows.height))) as f32)
}

fn render_flat(
    loaded: &LoadedScene,
    settings: &Settings,
    flats: &[Box<dyn PreparedTexture + '_>],
    spp: u32,
) -> Frame {
    let textures: Vec<_> = flats.iter().map(|flat| &**flat).collect();
    let sampler = Sampler::Point(&Lattice(spp));
    let methods = Methods { sampler, textures: &textures, needs: Needs::NONE, pixel_kernel: None };
    let extras = Extras { guides: spp > 1, ..Extras::default() };
    aalab_render::render(&loaded.world, &loaded.scene.camera, settings, &methods, extras)
        .expect("no plugin takes part")
}

struct Flat([f32; 3]);

impl PreparedTexture for Flat {
    fn lookup(&self, _: &Lookups, rgb: [&mut [f32]; 3]) -> Result<(), Fault> {
        rgb.into_iter().zip(self.0).for_each(|(channel, value)| channel.fill(value));
        Ok(())
    }
}

/// The same points in every pixel, so that a smooth surface shows no noise.
struct Lattice(u32);

impl PointSampler for Lattice {
    fn spp(&self) -> u32 {
        self.0
    }

    fn pairs(&self) -> u32 {
        u32::MAX
    }

    fn sample(&self, _: u32, ids: SampleIds, x: &mut [f32], y: &mut [f32]) -> Result<(), Fault> {
        for ((x, y), index) in x.iter_mut().zip(y).zip(ids.index) {
            [*x, *y] = [*index, 3 * index % self.0].map(|step| (step as f32 + 0.5) / self.0 as f32);
        }
        Ok(())
    }
}
