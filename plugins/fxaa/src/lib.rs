//! Fast approximate antialiasing, in its quality form: a pixel on an edge takes a share of the
//! neighbour across it, by how near the edge's end is.

use aalab_imaging::{Colour, Grid, frame_size, larger, luma, saturate, smaller};
use aalab_plugin_api::{
    Arguments, Description, Frame, Parameter, PostProcess, Property, Result, Stage, export,
};

/// An edge ends where the luma along it has changed by this share of the step across it.
const END_OF_EDGE: f32 = 0.25;

struct Fxaa {
    threshold: f32,
    minimum: f32,
    subpixel: f32,
    search: usize,
}

impl PostProcess for Fxaa {
    const DESCRIPTION: Description = Description {
        properties: &[Property::EdgeSmoothing],
        source: "Lottes, FXAA, 2009",
        weakness: "It takes any contrast for an edge, so it softens textures. It sees only luma, \
                   cannot restore what no ray hit, and leaves edges crawling in motion.",
        parameters: &[
            Parameter::number(
                "threshold",
                "The least contrast of an edge, as a share of the brightest luma around",
                0.166,
                [0.0, 1.0],
            ),
            Parameter::number("minimum", "The least contrast in the dark", 0.0833, [0.0, 1.0]),
            Parameter::number(
                "subpixel",
                "How much a feature one pixel small is blurred",
                0.75,
                [0.0, 1.0],
            ),
            Parameter::integer("search", "Pixels to follow an edge each way", 24, [1, 64]),
        ],
        ..Description::new("fxaa", "Blends across edges found in the luma, in one pass")
    };
    // Coverage mixes the renderer's own values, so only the luma is made perceptual.
    const STAGE: Stage = Stage::Radiance;
    const PLANES: &'static str = "colour";

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            threshold: arguments.number("threshold"),
            minimum: arguments.number("minimum"),
            subpixel: arguments.number("subpixel"),
            search: arguments.integer("search") as usize,
        })
    }

    fn apply(&self, frame: &Frame, mut rgb: [&mut [f32]; 3]) -> Result<()> {
        let ([width, height], colour) = (frame_size(frame), &frame.planes[0]);
        rgb.iter_mut().zip(colour).for_each(|(output, input)| output.copy_from_slice(input));
        let luma = luma(frame, self.search);
        let mut ranges = vec![0.0; width];
        for y in 0..height {
            self.find_contrast(&luma, y, &mut ranges);
            for (x, &range) in ranges.iter().enumerate().filter(|(_, range)| **range > 0.0) {
                let ([right, down], share) = self.blend(&luma, luma.place(x, y), range);
                let other_x = x.saturating_add_signed(right).min(width - 1);
                let other_y = y.saturating_add_signed(down).min(height - 1);
                let (pixel, other) =
                    (y * width + x, Colour::read(colour, other_y * width + other_x));
                Colour::read(colour, pixel).towards(other, share).write(&mut rgb, pixel);
            }
        }
        Ok(())
    }
}

impl Fxaa {
    /// The range of luma over each pixel of a row and its four neighbours; zero if it is no edge.
    fn find_contrast(&self, luma: &Grid<f32>, y: usize, ranges: &mut [f32]) {
        let (start, stride) = (luma.place(0, y), luma.stride);
        let row = |start: usize| &luma.values[start..][..ranges.len()];
        let [own, left, right] = [row(start), row(start - 1), row(start + 1)];
        let [above, below] = [row(start - stride), row(start + stride)];
        for (x, range) in ranges.iter_mut().enumerate() {
            let others = [left[x], right[x], above[x], below[x]];
            let brightest = others.into_iter().fold(own[x], larger);
            let contrast = brightest - others.into_iter().fold(own[x], smaller);
            let least = larger(self.minimum, self.threshold * brightest);
            *range = if contrast >= least { contrast } else { 0.0 };
        }
    }

    /// The step to the neighbour that a pixel takes from, and that neighbour's share.
    fn blend(&self, luma: &Grid<f32>, place: usize, range: f32) -> ([isize; 2], f32) {
        let (own, stride) = (luma[place], luma.stride);
        let bend = |place: usize, step| {
            (luma[place - step] - 2.0 * luma[place] + luma[place + step]).abs()
        };
        let strength = |along, across| {
            bend(place - along, across) + 2.0 * bend(place, across) + bend(place + along, across)
        };
        let is_horizontal = strength(1, stride) >= strength(stride, 1);
        let (along, across) = if is_horizontal { (1, stride) } else { (stride, 1) };
        let is_before = (luma[place - across] - own).abs() >= (luma[place + across] - own).abs();
        let (other, side) = if is_before { (place - across, -1) } else { (place + across, 1) };

        let row = |place: usize| luma[place - 1] + 2.0 * luma[place] + luma[place + 1];
        let around =
            (row(place - stride) + 2.0 * row(place) + row(place + stride) - 4.0 * own) / 12.0;
        let lone = saturate((around - own).abs() / range);
        let subpixel = self.subpixel * (lone * lone * (3.0 - 2.0 * lone)).powi(2);

        let share = larger(subpixel, self.staircase_share(luma, [place, other], along));
        (if is_horizontal { [0, side] } else { [side, 0] }, share)
    }

    /// Follows the edge between two pixels both ways. The first takes half of the other at an end
    /// where the other's colour steps into its line, and nothing from the middle on.
    fn staircase_share(&self, luma: &Grid<f32>, [place, other]: [usize; 2], along: usize) -> f32 {
        let middle = 0.5 * (luma[place] + luma[other]);
        let tolerance = END_OF_EDGE * (luma[other] - luma[place]).abs();
        let end = |step: isize| {
            let mut found = (0, 0.0_f32);
            while found.0 < self.search as isize && found.1.abs() < tolerance {
                let at = |place: usize| luma[place.wrapping_add_signed((found.0 + 1) * step)];
                found = (found.0 + 1, 0.5 * (at(place) + at(other)) - middle);
            }
            found
        };
        let (back, ahead) = (end(-(along as isize)), end(along as isize));
        let (distance, change) = if back.0 < ahead.0 { back } else { ahead };
        if tolerance == 0.0 || (change < 0.0) == (luma[place] < middle) {
            return 0.0;
        }
        0.5 - distance as f32 / (back.0 + ahead.0) as f32
    }
}

export!(post: Fxaa);
