//! Depth of field as a post-process: each pixel gathers the discs that cover it, nearest first.

mod taps;

use aalab_imaging::{Grid, frame_size, larger, owners, saturate, smaller};
use aalab_plugin_api::{
    Arguments, Description, Frame, Parameter, PostProcess, Property, Result, Stage, StandsIn,
    export,
};
use taps::Taps;

/// The side of a tile, and so the pixels that are gathered side by side.
const TILE: usize = 16;
/// The weight of a farther pixel as a guess at what a blurred surface hides, beside 1 for one that
/// is known to cover the place.
const GUESS: f32 = 0.05;

type Lanes = [f32; TILE];

struct LensBlur {
    largest: f32,
    taps: Taps,
}

/// What each pixel spreads. All have one border.
struct Discs {
    colour: [Grid<f32>; 3],
    /// The circle of confusion, which is signed and so grows with depth.
    circle: Grid<f32>,
    reach: Grid<f32>,
    density: Grid<f32>,
}

impl PostProcess for LensBlur {
    const DESCRIPTION: Description = Description {
        properties: &[Property::DepthOfField],
        source: "Potmesil and Chakravarty, A Lens and Aperture Camera Model for Synthetic Image \
                 Generation, 1981; Jimenez, Next Generation Post Processing in Call of Duty: \
                 Advanced Warfare, 2014",
        weakness: "It guesses what lies behind a blurred foreground. A pixel has one depth, so \
                   reflections and what is seen through glass blur as their surface does.",
        parameters: &[
            Parameter::integer("radius", "The largest blur, in pixels", 48, [1, 128]),
            Parameter::integer(
                "dense",
                "Every pixel within this radius is read, and ever fewer beyond it",
                5,
                [2, 32],
            ),
        ],
        ..Description::new("lens-blur", "Depth of field from a pinhole frame and its depths")
    };
    const STAGE: Stage = Stage::Radiance;
    const PLANES: &'static str = "colour,view-depth";
    const STANDS_IN: StandsIn = StandsIn { depth_of_field: true, ..StandsIn::NONE };

    fn new(arguments: &Arguments) -> Result<Self> {
        let largest = arguments.integer("radius") as f32;
        Ok(Self { largest, taps: Taps::new(largest, arguments.integer("dense") as f32) })
    }

    fn apply(&self, frame: &Frame, mut rgb: [&mut [f32]; 3]) -> Result<()> {
        let [width, height] = frame_size(frame);
        let discs = self.discs(frame);
        let reaches = tile_reaches(&discs.reach, [width, height]);
        for (tile, &reach) in reaches.iter().enumerate() {
            let columns = width.div_ceil(TILE);
            let (left, top) = (tile % columns * TILE, tile / columns * TILE);
            let (taps, count) = (self.taps.within(reach), TILE.min(width - left));
            for y in top..height.min(top + TILE) {
                let place = discs.circle.place(left, y);
                let colour = aalab_simd::dispatch!(_ => gather(&discs, place, taps));
                for (output, lanes) in rgb.iter_mut().zip(colour) {
                    output[y * width + left..][..count].copy_from_slice(&lanes[..count]);
                }
            }
        }
        Ok(())
    }
}

impl LensBlur {
    fn discs(&self, frame: &Frame) -> Discs {
        let size = frame_size(frame);
        let depths = frame.planes[1][0];
        let circle = |owner: u32| {
            let depth = depths[owner as usize];
            smaller(larger(frame.lens.circle_of_confusion(depth), -self.largest), self.largest)
        };
        let circles: Vec<_> = owners(frame, depths).into_iter().map(circle).collect();
        let reaches: Vec<_> = circles.iter().map(|circle| self.taps.disc(circle.abs())).collect();
        let farthest = reaches.iter().fold(0.0, |most, disc| larger(most, disc.reach));
        let border = farthest as usize + 1 + TILE;
        let grid = |values: &[f32]| Grid::new(size, border, |pixel| values[pixel]);
        Discs {
            colour: [0, 1, 2].map(|channel| grid(frame.planes[0][channel])),
            circle: grid(&circles),
            reach: Grid::new(size, border, |pixel| reaches[pixel].reach),
            density: Grid::new(size, border, |pixel| reaches[pixel].density),
        }
    }
}

/// For each tile, the reach of the largest disc that touches it.
fn tile_reaches(reach: &Grid<f32>, [width, height]: [usize; 2]) -> Vec<f32> {
    let [columns, rows] = [width, height].map(|side| side.div_ceil(TILE));
    let mut reaches = vec![0.0; columns * rows];
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let line = |y| &reach.values[reach.place(column * TILE, row * TILE + y)..][..TILE];
        let own = (0..TILE).flat_map(line).copied().fold(0.0, larger);
        let tiles = (own as usize).div_ceil(TILE);
        for y in row.saturating_sub(tiles)..rows.min(row + tiles + 1) {
            for x in column.saturating_sub(tiles)..columns.min(column + tiles + 1) {
                reaches[y * columns + x] = larger(reaches[y * columns + x], own);
            }
        }
    }
    reaches
}

/// The colours of a row of pixels.
///
/// The discs over a pixel fall into three layers: in front of it, on its own surface, and behind.
/// Each layer covers what those before it leave open.
#[inline(always)]
fn gather(discs: &Discs, place: usize, taps: &[taps::Tap]) -> [Lanes; 3] {
    #[inline(always)]
    fn lanes(grid: &Grid<f32>, place: usize) -> &Lanes {
        grid.values[place..].first_chunk().expect("the border holds a tile")
    }
    let own_circle = lanes(&discs.circle, place);
    let (own_reach, own_density) = (lanes(&discs.reach, place), lanes(&discs.density, place));
    // Red, green, blue and coverage, for each layer.
    let mut sums = [[[0.0; TILE]; 4]; 3];
    for tap in taps {
        let place = place.wrapping_add_signed(tap.y * discs.circle.stride as isize + tap.x);
        let [red, green, blue] = &discs.colour;
        let colour = [lanes(red, place), lanes(green, place), lanes(blue, place)];
        let circle = lanes(&discs.circle, place);
        let (reach, density) = (lanes(&discs.reach, place), lanes(&discs.density, place));
        for lane in 0..TILE {
            let weight = tap.weight(reach[lane]) * density[lane];
            let guess = GUESS * tap.weight(own_reach[lane]) * own_density[lane];
            // Surfaces whose circles differ by less than a pixel cannot slide over each other.
            let beyond = circle[lane] - own_circle[lane];
            let (front, behind) = (saturate(-beyond - 0.5), saturate(beyond - 0.5));
            let weights =
                [front * weight, (1.0 - front - behind) * weight, behind * (weight + guess)];
            for layer in 0..3 {
                for channel in 0..3 {
                    sums[layer][channel][lane] += weights[layer] * colour[channel][lane];
                }
                sums[layer][3][lane] += weights[layer];
            }
        }
    }
    let [front, level, behind] = &sums;
    let mut colour = [[0.0; TILE]; 3];
    for lane in 0..TILE {
        let front_scale = 1.0 / larger(front[3][lane], 1.0);
        let open = larger(1.0 - front[3][lane], 0.0);
        // A pixel's own disc covers it, so its level is never empty.
        let level_scale = smaller(open / level[3][lane], 1.0);
        let open = open - level_scale * level[3][lane];
        // With nothing behind, its own surface goes on.
        let trace = 1e-3 / level[3][lane];
        let rest_scale = open / (behind[3][lane] + 1e-3);
        for channel in 0..3 {
            let rest = behind[channel][lane] + trace * level[channel][lane];
            colour[channel][lane] = front_scale * front[channel][lane]
                + level_scale * level[channel][lane]
                + rest_scale * rest;
        }
    }
    colour
}

export!(post: LensBlur);
