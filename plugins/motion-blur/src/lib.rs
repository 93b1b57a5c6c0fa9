//! Motion blur as a post-process: the mean of the frame warped to several instants of the shutter.
//!
//! Each pixel is moved along its own vector, and the nearest to land in a place wins. So any number
//! of surfaces may cross, and a still one in front stays sharp.

use aalab_imaging::{Colour, frame_size, larger, owners};
use aalab_plugin_api::{
    Arguments, Description, Frame, Parameter, PostProcess, Property, Result, Stage, StandsIn,
    export,
};

/// A surface is in front of another if it is this many times as near.
const IN_FRONT: f32 = 1.05;
/// Instants for each pixel of the longest motion.
const INSTANTS_PER_PIXEL: f32 = 2.0;

struct MotionBlur {
    longest: f32,
    most_instants: usize,
}

#[derive(Clone, Copy)]
struct Surface {
    motion: [f32; 2],
    /// The reciprocal of depth, and so zero for a miss.
    nearness: f32,
}

/// What has landed on a pixel.
#[derive(Clone, Copy)]
struct Landed {
    nearness: f32,
    source: u32,
}

const NOTHING: Landed = Landed { nearness: -1.0, source: 0 };

/// The pixels of one row that something moves from or over.
type Span = std::ops::Range<usize>;

impl PostProcess for MotionBlur {
    const DESCRIPTION: Description = Description {
        properties: &[Property::MotionBlur],
        source: "Chen and Williams, View Interpolation for Image Synthesis, 1993",
        weakness: "It guesses what lies behind a moving object. Paths are straight, shadows and \
                   reflections move with their surface, and motion under a pixel is not blurred.",
        parameters: &[
            Parameter::integer("length", "The longest blur, in pixels", 128, [1, 1024]),
            Parameter::integer("instants", "The most instants of the shutter", 32, [2, 256]),
        ],
        ..Description::new("motion-blur", "Motion blur from one instant and its motion vectors")
    };
    const STAGE: Stage = Stage::Radiance;
    const PLANES: &'static str = "colour,shutter-motion,view-depth";
    const STANDS_IN: StandsIn = StandsIn { motion_blur: true, ..StandsIn::NONE };

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            longest: arguments.integer("length") as f32,
            most_instants: arguments.integer("instants") as usize,
        })
    }

    fn apply(&self, frame: &Frame, mut rgb: [&mut [f32]; 3]) -> Result<()> {
        let (size @ [width, _], colour) = (frame_size(frame), &frame.planes[0]);
        rgb.iter_mut().zip(colour).for_each(|(output, input)| output.copy_from_slice(input));
        let surfaces = self.surfaces(frame);
        let longest = surfaces.iter().flat_map(|it| it.motion).map(f32::abs).fold(0.0, larger);
        if longest <= 1.0 {
            return Ok(());
        }
        let spans = swept_spans(&surfaces, size);
        let colours: Vec<_> = (0..surfaces.len()).map(|i| Colour::read(colour, i)).collect();
        let mut sums = vec![Colour::default(); surfaces.len()];
        let mut landed = vec![NOTHING; surfaces.len()];
        let instants = ((INSTANTS_PER_PIXEL * longest) as usize).max(8).min(self.most_instants);
        for instant in 0..instants {
            let time = (instant as f32 + 0.5) / instants as f32 - 0.5;
            warp(&surfaces, size, &spans, time, &mut landed);
            for (y, span) in spans.iter().enumerate() {
                for x in span.clone() {
                    let pixel = y * width + x;
                    let winner = std::mem::replace(&mut landed[pixel], NOTHING);
                    let source = match winner.nearness < 0.0 {
                        true => uncovered(&surfaces, size, [x, y], time),
                        false => winner.source as usize,
                    };
                    sums[pixel] = sums[pixel] + colours[source];
                }
            }
        }
        for (y, span) in spans.into_iter().enumerate() {
            for pixel in span.map(|x| y * width + x) {
                (sums[pixel] * (instants as f32).recip()).write(&mut rgb, pixel);
            }
        }
        Ok(())
    }
}

impl MotionBlur {
    fn surfaces(&self, frame: &Frame) -> Vec<Surface> {
        let (motion, depths) = (&frame.planes[1], frame.planes[2][0]);
        let surface = |owner: u32| {
            let [x, y, depth] = [motion[0], motion[1], depths].map(|plane| plane[owner as usize]);
            let scale = self.longest / larger((x * x + y * y).sqrt(), self.longest);
            let nearness = if depth > 0.0 { depth.recip() } else { 0.0 };
            Surface { motion: [scale * x, scale * y], nearness }
        };
        owners(frame, depths).into_iter().map(surface).collect()
    }
}

/// The whole pixels that a surface has moved by, at a time from the middle of the shutter.
#[inline(always)]
fn offset(surface: Surface, time: f32) -> [isize; 2] {
    surface.motion.map(|speed| (speed * time + 0.5_f32.copysign(speed * time)) as i32 as isize)
}

/// Nothing outside these changes, so a small moving object costs little.
fn swept_spans(surfaces: &[Surface], [width, height]: [usize; 2]) -> Vec<Span> {
    let mut ends = vec![(width, 0); height];
    for (y, row) in surfaces.chunks(width).enumerate() {
        let (mut start, mut end, mut rows) = (width, 0, 0);
        for (x, &surface) in row.iter().enumerate() {
            let [across, down] = offset(surface, 0.5).map(isize::unsigned_abs);
            if across + down > 0 {
                (start, end) = (start.min(x.saturating_sub(across)), end.max(x + across + 1));
                rows = rows.max(down);
            }
        }
        for other in &mut ends[y.saturating_sub(rows)..height.min(y + rows + 1)] {
            *other = (other.0.min(start), other.1.max(end.min(width)));
        }
    }
    ends.into_iter().map(|(start, end)| start..end).collect()
}

fn warp(
    surfaces: &[Surface],
    [width, height]: [usize; 2],
    spans: &[Span],
    time: f32,
    landed: &mut [Landed],
) {
    let mut land = |source: usize, x: usize, y: usize| {
        let Surface { nearness, .. } = surfaces[source];
        if x < width && y < height && nearness > landed[y * width + x].nearness {
            landed[y * width + x] = Landed { nearness, source: source as u32 };
        }
    };
    let target = |x: usize, y: usize| {
        let [right, down] = offset(surfaces[y * width + x], time);
        (x.wrapping_add_signed(right), y.wrapping_add_signed(down))
    };
    for (y, span) in spans.iter().enumerate() {
        for x in span.clone() {
            let (to_x, to_y) = target(x, y);
            land(y * width + x, to_x, to_y);
        }
    }
    // A surface that the picture's edge cuts is taken to go on, and so to follow its edge inwards.
    let swept = |from: usize, to: usize, side: usize| match to < side {
        true => from.min(to)..from.max(to) + 1,
        false => 0..0,
    };
    for (x, y) in (0..height).flat_map(|y| [(0, y), (width - 1, y)]) {
        let (to_x, to_y) = target(x, y);
        if to_x != x {
            swept(x, to_x, width).for_each(|to_x| land(y * width + x, to_x, to_y));
        }
    }
    for (x, y) in (0..width).flat_map(|x| [(x, 0), (x, height - 1)]) {
        let (to_x, to_y) = target(x, y);
        if to_y != y {
            swept(y, to_y, height).for_each(|to_y| land(y * width + x, to_x, to_y));
        }
    }
}

/// The pixel to show where none has landed: the one that trails the surface that left, unless that
/// is in front of it. Then the surface is coming out from behind, and is taken to go on as it is.
fn uncovered(
    surfaces: &[Surface],
    [width, height]: [usize; 2],
    [x, y]: [usize; 2],
    time: f32,
) -> usize {
    let own = y * width + x;
    let [right, down] = offset(surfaces[own], -time);
    let row = y.saturating_add_signed(down).min(height - 1);
    let trailing = row * width + x.saturating_add_signed(right).min(width - 1);
    if surfaces[trailing].nearness > IN_FRONT * surfaces[own].nearness { own } else { trailing }
}

export!(post: MotionBlur);
