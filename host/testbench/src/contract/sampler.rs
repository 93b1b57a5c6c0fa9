//! The checks of `sampler/1`.

use aalab_loader::{PointSampler, Sampler, SamplerSettings};
use aalab_plugin_api::abi;
use aalab_render::methods::{Fault, PointSampler as _, SampleIds};

use super::purity::{self, Workload, call_all};
use super::{Check, FIRST_RELEASE, each_case, fits_first_release, noise};
use crate::PluginUnderTest;

pub(super) const CHECKS: &[Check] = &[
    ("writes every point, within [0, 1)", usual_counts),
    ("handles tiny and large images, and pixels outside them", odd_images),
    (purity::REPEATABLE, purity::repeatable::<Points>),
    (purity::ANY_SPLIT, purity::any_split::<Points>),
    (purity::ANY_ORDER, purity::any_order::<Points>),
    (purity::ANY_THREAD, purity::any_thread::<Points>),
    ("handles any frame of a sequence", later_frames),
    (FIRST_RELEASE, fits_first_release),
];

const COUNT: usize = 1021;
/// A pixel kernel of the widest radius reaches this far beyond the image.
const BORDER: i32 = 16;

pub(super) fn settings(spp: u32) -> SamplerSettings {
    SamplerSettings { spp, width: 40, height: 30, seed: 1, frame: 0 }
}

pub(super) fn label(settings: &SamplerSettings) -> String {
    let SamplerSettings { spp, width, height, seed, frame } = settings;
    let frame = if *frame > 0 { format!(", in frame {frame}") } else { String::new() };
    format!("at {spp} spp in a {width}x{height} image, with seed {seed}{frame}")
}

struct Points {
    sampler: PointSampler,
    settings: SamplerSettings,
    pair: u32,
    /// Pixel x, pixel y and sample index.
    ids: Vec<(i32, i32, u32)>,
}

impl Points {
    fn new(plugin: PluginUnderTest, settings: SamplerSettings, border: i32) -> Result<Self, Fault> {
        let Sampler::Point(sampler) = plugin.plugins.sampler(plugin.spec, settings)? else {
            unreachable!("these checks are of point samplers");
        };
        let spp = sampler.spp() as usize;
        // Runs of one pixel's samples, as the renderer asks for them, ending with the last sample.
        let run = spp.min(64);
        let id = |i: usize| {
            let place = |extent: u32, stream| {
                (noise(i / run, stream) * (extent as i32 + 2 * border) as f32) as i32 - border
            };
            let first = if (i / run).is_multiple_of(2) { 0 } else { spp - run };
            (place(settings.width, 0), place(settings.height, 1), (first + i % run) as u32)
        };
        Ok(Self { ids: (0..COUNT).map(id).collect(), sampler, settings, pair: abi::PAIR_FILM })
    }

    /// Tests each early pair that the sampler serves, and those of a deep bounce.
    fn each_pair(mut self, test: &dyn Fn(&Self) -> Result<(), Fault>) -> Result<(), Fault> {
        let deep = abi::PAIR_FIRST_BOUNCE + abi::PAIRS_PER_BOUNCE * aalab_scene::limits::DEPTH;
        let served = self.sampler.pairs();
        for pair in (0..8).chain([33, deep + 3]).filter(|&pair| pair < served) {
            self.pair = pair;
            test(&self)?;
        }
        Ok(())
    }
}

impl Workload for Points {
    const CALL: &str = "sample";
    const OUTPUTS: &[&str] = &["x", "y"];

    fn each(
        plugin: PluginUnderTest,
        test: &dyn Fn(&Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        each_case([1, 4, 7].map(settings), label, |&settings| {
            Self::new(plugin, settings, 0)?.each_pair(test)
        })
    }

    fn again(&self, plugin: PluginUnderTest) -> Result<Self, Fault> {
        Ok(Self { pair: self.pair, ids: self.ids.clone(), ..Self::new(plugin, self.settings, 0)? })
    }

    fn len(&self) -> usize {
        self.ids.len()
    }

    fn describe(&self, input: usize) -> String {
        let (x, y, index) = self.ids[input];
        format!("pair {} of sample {index} in pixel ({x}, {y})", self.pair)
    }

    fn call(&self, inputs: &[usize], mut outputs: Vec<&mut [f32]>) -> Result<bool, Fault> {
        let ids: (Vec<_>, Vec<_>, Vec<_>) = inputs.iter().map(|&input| self.ids[input]).collect();
        let [x, y] = &mut outputs[..] else { unreachable!("there is one for each name") };
        purity::leaves_alone(ids, |(pixel_x, pixel_y, index)| {
            self.sampler.sample(self.pair, SampleIds { pixel_x, pixel_y, index }, x, y)
        })
    }
}

fn sweep(plugin: PluginUnderTest, cases: &[SamplerSettings], border: i32) -> Result<(), Fault> {
    each_case(cases.iter().copied(), label, |&settings| {
        Points::new(plugin, settings, border)?
            .each_pair(&|points| call_all(plugin, points).map(drop))
    })
}

fn usual_counts(plugin: PluginUnderTest) -> Result<(), Fault> {
    sweep(plugin, &[1, 2, 3, 4, 5, 8, 16, 64, 100, 256].map(settings), 0)
}

fn odd_images(plugin: PluginUnderTest) -> Result<(), Fault> {
    let side = aalab_scene::limits::IMAGE_SIDE;
    let cases = [(1, 1, 0), (7, 3, u64::MAX), (1920, 1080, 2), (side, 1, 3), (1, side, 1 << 32)];
    let cases = cases.map(|(width, height, seed)| SamplerSettings {
        spp: 4,
        width,
        height,
        seed,
        frame: 0,
    });
    sweep(plugin, &cases, BORDER)
}

fn later_frames(plugin: PluginUnderTest) -> Result<(), Fault> {
    sweep(plugin, &[1, 1000, u32::MAX].map(|frame| SamplerSettings { frame, ..settings(4) }), 0)
}
