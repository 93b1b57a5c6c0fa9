//! Morphological antialiasing: finds staircases, and blends by the area under the line they stand for.

use aalab_plugin_api::{
    Arguments, Description, Frame, Parameter, PostProcess, Property, Result, Stage, export,
};
use aalab_sampling::contrast;

/// A step beside one this many times as strong is the flank of that edge, not an edge of its own.
const DOMINANCE: f32 = 2.0;

struct EdgeBlend {
    threshold: f32,
    subpixel: f32,
}

/// The image seen with either axis running across, so that one routine serves both.
#[derive(Clone, Copy)]
struct View {
    length: usize,
    lines: usize,
    along: usize,
    across: usize,
}

impl View {
    fn pixel(self, place: usize, line: usize) -> usize {
        place * self.along + line * self.across
    }
}

/// What a pixel takes from its neighbours.
#[derive(Clone, Copy, Default)]
struct Blend {
    area: f32,
    change: [f32; 3],
}

impl Blend {
    fn add(&mut self, own: [f32; 3], other: [f32; 3], area: f32) {
        self.area += area;
        for channel in 0..3 {
            self.change[channel] += area * (other[channel] - own[channel]);
        }
    }
}

impl PostProcess for EdgeBlend {
    const DESCRIPTION: Description = Description {
        technique: "edge-blend",
        properties: &[Property::EdgeSmoothing],
        source: "Reshetov, Morphological Antialiasing, 2009",
        weakness: "Cannot restore what no ray hit, so thin lines stay broken. It rounds true \
                   corners, and softens an image that was already smooth.",
        parameters: &[
            Parameter::number("threshold", "The least contrast of an edge", 0.06, [0.0, 1.0]),
            Parameter::number(
                "subpixel",
                "How much a feature one pixel thin is spread to both sides",
                0.125,
                [0.0, 0.25],
            ),
        ],
        ..Description::new("edge-blend", "Smooths jagged edges from the image alone")
    };
    const STAGE: Stage = Stage::Display;
    const PLANES: &'static str = "colour";

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            threshold: arguments.number("threshold"),
            subpixel: arguments.number("subpixel"),
        })
    }

    fn apply(&self, frame: &Frame, rgb: [&mut [f32]; 3]) -> Result<()> {
        let (width, height) = (frame.width as usize, frame.height as usize);
        let colour = |pixel: usize| [0, 1, 2].map(|channel| frame.planes[0][channel][pixel]);
        let colours: Vec<[f32; 3]> = (0..width * height).map(colour).collect();
        let rows = View { length: width, lines: height, along: 1, across: width };
        let columns = View { length: height, lines: width, along: width, across: 1 };
        let [below, right] = [rows, columns].map(|view| self.find_edges(view, &colours));
        let mut blends = blend_staircases(rows, &below, &right, &colours);
        // One view's risers are the other's treads, so a pixel follows only the stronger.
        for (blend, other) in
            blends.iter_mut().zip(blend_staircases(columns, &right, &below, &colours))
        {
            if other.area > blend.area {
                *blend = other;
            }
        }
        self.spread_thin_features(rows, &below, &colours, &mut blends);
        self.spread_thin_features(columns, &right, &colours, &mut blends);
        for (channel, plane) in rgb.into_iter().enumerate() {
            for ((value, colour), blend) in plane.iter_mut().zip(&colours).zip(&blends) {
                // A pixel always keeps half of its own colour: its sample lay in its middle.
                let change = blend.change[channel] / (2.0 * blend.area).max(1.0);
                *value = (colour[channel] + change).clamp(0.0, 1.0);
            }
        }
        Ok(())
    }
}

impl EdgeBlend {
    /// Whether an edge parts each pixel from the one on the next line. The test for dominance is
    /// from Jimenez and others, SMAA: Enhanced Subpixel Morphological Antialiasing, 2012.
    fn find_edges(&self, view: View, colours: &[[f32; 3]]) -> Vec<bool> {
        let mut steps = vec![0.0; colours.len()];
        for line in 1..view.lines {
            for pixel in (0..view.length).map(|place| view.pixel(place, line - 1)) {
                steps[pixel] = contrast(colours[pixel], colours[pixel + view.across]);
            }
        }
        // The last line's steps are zero, so looking past the end of a row finds nothing.
        let step = |pixel: usize| steps.get(pixel).copied().unwrap_or(0.0);
        let is_edge = |pixel: usize| {
            let rival = step(pixel.wrapping_sub(view.across)).max(step(pixel + view.across));
            steps[pixel] > self.threshold && DOMINANCE * steps[pixel] >= rival
        };
        (0..colours.len()).map(is_edge).collect()
    }

    /// One sample makes a feature that it hits a whole pixel wide, though it may lie to either side.
    fn spread_thin_features(
        &self,
        view: View,
        edges: &[bool],
        colours: &[[f32; 3]],
        blends: &mut [Blend],
    ) {
        for pixel in (view.across..colours.len()).filter(|&p| edges[p] && edges[p - view.across]) {
            let own = colours[pixel];
            let beside = [pixel - view.across, pixel + view.across];
            let [before, after] = beside.map(|other| colours[other]);
            if contrast(before, after) < contrast(own, before).min(contrast(own, after)) {
                for other in beside {
                    blends[pixel].add(own, colours[other], self.subpixel);
                    blends[other].add(colours[other], own, self.subpixel);
                }
            }
        }
    }
}

/// Each run of edges is one tread of a staircase. The true edge passes through the tread's middle
/// and through the middle of the riser at each end.
fn blend_staircases(
    view: View,
    edges: &[bool],
    crossings: &[bool],
    colours: &[[f32; 3]],
) -> Vec<Blend> {
    let mut blends = vec![Blend::default(); colours.len()];
    for line in 0..view.lines.saturating_sub(1) {
        // How far the true edge lies towards the next line, at the border before a place.
        let riser = |place: usize| {
            let crosses = |line| f32::from(place > 0 && crossings[view.pixel(place - 1, line)]);
            0.5 * (crosses(line + 1) - crosses(line))
        };
        let mut start = 0;
        while start < view.length {
            let length = (start..view.length).take_while(|&p| edges[view.pixel(p, line)]).count();
            let (half, risers) = (0.5 * length as f32, [riser(start), riser(start + length)]);
            for step in 0..length {
                let near = view.pixel(start + step, line);
                let far = near + view.across;
                for (height, from_end) in risers.into_iter().zip([step, length - 1 - step]) {
                    let area = height * area_under_ramp(from_end as f32, half);
                    let (own, other) = if area > 0.0 { (far, near) } else { (near, far) };
                    blends[own].add(colours[own], colours[other], area.abs());
                }
            }
            start += length + 1;
        }
    }
    blends
}

/// The area over one pixel, from `start`, under a ramp that falls from 1 to 0 within `length`.
fn area_under_ramp(start: f32, length: f32) -> f32 {
    let remaining = |from: f32| (length - from).max(0.0).powi(2) / (2.0 * length);
    remaining(start) - remaining(start + 1.0)
}

export!(post: EdgeBlend);
