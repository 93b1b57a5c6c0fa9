//! Temporal antialiasing: a running mean of jittered frames that follows each surface.

mod history;
mod neighbourhood;

use aalab_imaging::{Colour, Grid, frame_size, larger, nearest_pixels, or_far, smaller};
use aalab_plugin_api::{
    Arguments, Description, Parameter, Property, Result, Stage, TemporalFrame, TemporalMethod,
    export,
};
use history::{History, Resampling, Surface};
use neighbourhood::Clamp;

struct Taa {
    blend: f32,
    response: f32,
    jitters: Vec<[f32; 2]>,
    clamp: Clamp,
    resampling: Resampling,
    dilates: bool,
    tests_disocclusion: bool,
    tone_maps: bool,
    mip_bias: f32,
}

impl TemporalMethod for Taa {
    const DESCRIPTION: Description = Description {
        properties: &[Property::Accumulation, Property::Reprojection, Property::NoGhosting],
        source: "Karis, High-Quality Temporal Supersampling, 2014; Yang, Liu and Salvi, A Survey \
                 of Temporal Antialiasing Techniques, 2020",
        weakness: "It softens what moves, and lags where motion vectors are wrong, as in shadows \
                   and reflections. Clamping drops detail that a frame misses, so wires flicker.",
        parameters: &[
            Parameter::number("blend", "The share of each new frame", 0.1, [0.01, 1.0]),
            Parameter::number(
                "response",
                "How much that share rises where resampling blurs the history",
                0.25,
                [0.0, 1.0],
            ),
            Parameter::integer("phases", "Frames before the jitter repeats", 8, [1, 256]),
            Parameter::choice(
                "clamp",
                "How the history is held to the colours around a pixel",
                &["variance", "clip", "box", "none"],
            ),
            Parameter::number(
                "deviations",
                "The reach of `variance`, in standard deviations",
                1.5,
                [0.25, 4.0],
            ),
            Parameter::choice("history", "How the history is resampled", &["cubic", "bilinear"]),
            Parameter::number("sharpness", "Of `cubic`; 0.5 is Catmull-Rom", 0.75, [0.0, 1.0]),
            Parameter::choice(
                "motion",
                "Whether a pixel follows the nearest surface around it, or its own",
                &["dilated", "own"],
            ),
            Parameter::choice(
                "disocclusion",
                "Drops history that was hidden; `auto` does unless `clamp` is `none`",
                &["auto", "on", "off"],
            ),
            Parameter::choice(
                "weighting",
                "`luma` tames fireflies in linear light, and dims small highlights",
                &["even", "luma"],
            ),
            Parameter::number("bias", "Added to the mip level", -0.5, [-4.0, 4.0]),
        ],
        ..Description::new("taa", "Gathers jittered samples over frames, along motion vectors")
    };
    // The truth is a mean of the renderer's own values, in either colour space.
    const STAGE: Stage = Stage::Radiance;
    const PLANES: &'static str = "colour,motion,view-depth,previous-depth";

    fn new(arguments: &Arguments) -> Result<Self> {
        let clamp = match arguments.text("clamp") {
            "variance" => Clamp::Variance(arguments.number("deviations")),
            "clip" => Clamp::Clip,
            "box" => Clamp::Box,
            _ => Clamp::None,
        };
        Ok(Self {
            blend: arguments.number("blend"),
            response: arguments.number("response"),
            jitters: centred_halton(arguments.integer("phases") as u32),
            clamp,
            resampling: match arguments.text("history") {
                "bilinear" => Resampling::Bilinear,
                _ => Resampling::Cubic(arguments.number("sharpness")),
            },
            dilates: arguments.text("motion") == "dilated",
            tests_disocclusion: match arguments.text("disocclusion") {
                "auto" => clamp != Clamp::None,
                choice => choice == "on",
            },
            tone_maps: arguments.text("weighting") == "luma",
            mip_bias: arguments.number("bias"),
        })
    }

    fn history_channels(&self) -> u32 {
        history::CHANNELS
    }

    fn mip_bias(&self) -> f32 {
        self.mip_bias
    }

    fn jitter(&self, frame: u32) -> [f32; 2] {
        self.jitters[frame as usize % self.jitters.len()]
    }

    fn resolve(
        &self,
        frame: &TemporalFrame,
        mut rgb: [&mut [f32]; 3],
        next_history: &mut [&mut [f32]],
    ) -> Result<()> {
        let size @ [width, height] = frame_size(&frame.current);
        let [colour, motion, depth, previous_depth] = &frame.current.planes[..] else {
            unreachable!("the host gives the planes asked for");
        };
        let current = Grid::new(size, 1, |pixel| to_ycocg(Colour::read(colour, pixel)));
        let nearest = self.dilates.then(|| nearest_pixels(size, depth[0]));
        let history = frame.history.as_ref().map(|channels| History::new(size, channels));
        let tone_maps = self.tone_maps && frame.current.is_linear;
        let mut resolve_pixel = |x: usize, y: usize| {
            let (pixel, place) = (y * width + x, current.place(x, y));
            let followed = nearest.as_ref().map_or(pixel, |nearest| nearest[pixel] as usize);
            let (depth, motion) =
                (or_far(depth[0][followed]), [0, 1].map(|axis| motion[axis][followed]));
            let then = Surface { depth: or_far(previous_depth[0][followed]), motion };
            let position = [x as f32 + motion[0], y as f32 + motion[1]];
            let usable = history.as_ref().filter(|history| {
                history.holds(position) && !(self.tests_disocclusion && history.hid(position, then))
            });
            let (mean, frames) = match usable {
                Some(history) => {
                    let (old, frames) = history.read(position, self.resampling);
                    // A cubic sharper than Catmull-Rom amplifies, so something must bound it.
                    let old = match self.clamp {
                        Clamp::None => old.zip(history.brightest(position), smaller),
                        _ => old,
                    };
                    let old = self.clamp.apply(to_ycocg(old), &current, place);
                    // Young history has equal shares, or its first frame would linger.
                    let mut share = larger(self.share(position), 1.0 / (frames + 1.0));
                    if tone_maps {
                        let weight = |colour: Colour| 1.0 / (1.0 + larger(colour.0[0], 0.0));
                        let new = share * weight(current[place]);
                        share = new / (new + (1.0 - share) * weight(old));
                    }
                    (old.towards(current[place], share), frames + 1.0)
                }
                None => (unjittered(&current, place, frame.jitter), 1.0),
            };
            // The cubic's negative lobes must not make negative light.
            let floor = Colour::read(colour, pixel).zip(Colour::default(), smaller);
            let mean = from_ycocg(mean).zip(floor, larger);
            mean.write(&mut rgb, pixel);
            history::write(next_history, pixel, mean, frames, Surface { depth, motion });
        };
        (0..height).for_each(|y| (0..width).for_each(|x| resolve_pixel(x, y)));
        Ok(())
    }
}

impl Taa {
    /// The share of the new frame. Each read between pixels blurs the history a little more, so it is
    /// kept for fewer frames there: Yang and others, Amortized Supersampling, 2009.
    #[inline(always)]
    fn share(&self, position: [f32; 2]) -> f32 {
        let [x, y] = position.map(|along| {
            let fraction = along + 1.0 - (along + 1.0) as u32 as f32;
            fraction * (1.0 - fraction)
        });
        smaller((self.blend * self.blend + self.response * self.response * (x + y)).sqrt(), 1.0)
    }
}

/// The first Halton points in bases 2 and 3. Their mean is moved to the pixel's centre, since a
/// short run of them is lopsided and would shift the picture.
fn centred_halton(count: u32) -> Vec<[f32; 2]> {
    fn radical_inverse(index: u32, base: u32) -> f32 {
        if index == 0 {
            return 0.0;
        }
        ((index % base) as f32 + radical_inverse(index / base, base)) / base as f32
    }
    let point = |index| [2, 3].map(|base| radical_inverse(index, base));
    let mean = [0, 1].map(|axis| (1..=count).map(|i| point(i)[axis]).sum::<f32>() / count as f32);
    let centred = |index| [0, 1].map(|axis| (point(index)[axis] - mean[axis]).clamp(-0.5, 0.5));
    (1..=count).map(centred).collect()
}

/// The colour at a pixel's centre, from the four jittered samples around it.
fn unjittered(current: &Grid<Colour>, place: usize, [x, y]: [f32; 2]) -> Colour {
    let row = |place: usize| {
        current[place].towards(current[if x > 0.0 { place - 1 } else { place + 1 }], x.abs())
    };
    let other = if y > 0.0 { place - current.stride } else { place + current.stride };
    row(place).towards(row(other), y.abs())
}

/// Colours nearby differ mostly in luma, so a box along these axes fits them more tightly.
#[inline(always)]
fn to_ycocg(Colour([red, green, blue, _]): Colour) -> Colour {
    let magenta = 0.5 * (red + blue);
    Colour([0.5 * (green + magenta), 0.5 * (red - blue), 0.5 * (green - magenta), 0.0])
}

#[inline(always)]
fn from_ycocg(Colour([luma, orange, green, _]): Colour) -> Colour {
    Colour([luma - green + orange, luma + green, luma - green - orange, 0.0])
}

export!(temporal: Taa);
