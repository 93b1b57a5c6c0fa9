//! The checks of `region-sampler/1`.

use aalab_loader::RegionRun;
use aalab_loader::{RegionSampler, Sampler, SamplerSettings};
use aalab_render::methods::{Fault, Region, RegionSampler as _};

use super::sampler::{label, settings};
use super::{Check, each_case, noise, purity};
use crate::PluginUnderTest;

pub(super) const CHECKS: &[Check] = &[
    ("asks for sound positions, comes to an end, and weighs every pixel", usual_counts),
    ("handles regions of any size, and flat or noisy pictures", odd_regions),
    ("can be ended early", ended_early),
    (purity::REPEATABLE, repeatable),
    (purity::ANY_SPLIT, any_split),
    (purity::ANY_THREAD, any_thread),
];

const REGION: Region = Region { x: 8, y: 16, width: 12, height: 9 };
const CAPACITY: usize = 4096;

fn create(plugin: PluginUnderTest, settings: SamplerSettings) -> Result<RegionSampler, Fault> {
    match plugin.plugins.sampler(plugin.spec, settings)? {
        Sampler::Region(sampler) => Ok(sampler),
        Sampler::Point(_) => unreachable!("these checks are of region samplers"),
    }
}

/// A slanted edge over a ramp, so that moving any sample changes its pixel.
fn edge([x, y]: [f32; 2]) -> f32 {
    let ramp = (0.2 + 0.011 * x + 0.007 * y).clamp(0.0, 0.5);
    if x > 0.4 + 0.63 * y { ramp + 0.5 } else { ramp }
}

fn usual_counts(plugin: PluginUnderTest) -> Result<(), Fault> {
    each_case([1, 2, 4, 5, 16, 64].map(settings), label, |&settings| {
        let region = Region { width: 5, height: 4, ..REGION };
        RegionRun::record(&create(plugin, settings)?, region, CAPACITY, edge).map(drop)
    })
}

fn odd_regions(plugin: PluginUnderTest) -> Result<(), Fault> {
    let speckle = |[x, y]: [f32; 2]| noise((x.to_bits() ^ y.to_bits().rotate_left(13)) as usize, 0);
    let pictures: [fn([f32; 2]) -> f32; 4] = [|_| 0.0, |_| 1.0, edge, speckle];
    with_samplers(plugin, |sampler, _| {
        for (x, y, width, height) in [(0, 0, 1, 1), (39, 0, 1, 7), (3, 29, 5, 1), (0, 0, 40, 30)] {
            for picture in pictures {
                RegionRun::record(sampler, Region { x, y, width, height }, CAPACITY, picture)?;
            }
        }
        Ok(())
    })
}

fn with_samplers(
    plugin: PluginUnderTest,
    test: impl Fn(&RegionSampler, SamplerSettings) -> Result<(), Fault>,
) -> Result<(), Fault> {
    each_case([1, 4, 16].map(settings), label, |&settings| {
        test(&create(plugin, settings)?, settings)
    })
}

fn pixels(sampler: &RegionSampler, region: Region, capacity: usize) -> Result<Vec<f64>, Fault> {
    Ok(RegionRun::record(sampler, region, capacity, edge)?.pixels(region))
}

fn compare(
    plugin: PluginUnderTest,
    actual: &[f64],
    expected: &[f64],
    how: &str,
) -> Result<(), Fault> {
    // Weights that come in another order may round differently.
    match (0..actual.len()).find(|&pixel| (actual[pixel] - expected[pixel]).abs() > 1e-9) {
        None => Ok(()),
        Some(pixel) => Err(plugin.broken(format!(
            "`request` and `weights` made pixel {pixel} {} {how}, but {} before",
            actual[pixel], expected[pixel]
        ))),
    }
}

fn ended_early(plugin: PluginUnderTest) -> Result<(), Fault> {
    with_samplers(plugin, |sampler, _| {
        let expected = pixels(sampler, REGION, CAPACITY)?;
        drop(sampler.begin(REGION)?);
        sampler.begin(REGION)?.request(&mut [0.0; 5], &mut [0.0; 5])?;
        let actual = pixels(sampler, REGION, CAPACITY)?;
        compare(plugin, &actual, &expected, "after another region was ended early")
    })
}

fn repeatable(plugin: PluginUnderTest) -> Result<(), Fault> {
    with_samplers(plugin, |sampler, settings| {
        let expected = pixels(sampler, REGION, CAPACITY)?;
        pixels(sampler, Region { x: 0, y: 0, width: 3, height: 3 }, CAPACITY)?;
        compare(plugin, &pixels(sampler, REGION, CAPACITY)?, &expected, "the second time")?;
        let actual = pixels(&create(plugin, settings)?, REGION, CAPACITY)?;
        compare(plugin, &actual, &expected, "in a second instance")
    })
}

fn any_split(plugin: PluginUnderTest) -> Result<(), Fault> {
    with_samplers(plugin, |sampler, _| {
        let expected = pixels(sampler, REGION, CAPACITY)?;
        [100, 7, 1].into_iter().try_for_each(|capacity| {
            let actual = pixels(sampler, REGION, capacity)?;
            compare(plugin, &actual, &expected, &format!("with a capacity of {capacity}"))
        })
    })
}

fn any_thread(plugin: PluginUnderTest) -> Result<(), Fault> {
    with_samplers(plugin, |sampler, _| {
        let regions = [0, 1, 2, 3].map(|number| Region { x: 9 * number, ..REGION });
        let expected = regions.iter().map(|&region| pixels(sampler, region, CAPACITY));
        let expected = expected.collect::<Result<Vec<_>, _>>()?;
        purity::on_threads(|number| {
            (0..8).try_for_each(|_| {
                let actual = pixels(sampler, regions[number], CAPACITY)?;
                compare(plugin, &actual, &expected[number], "while other regions were under way")
            })
        })
    })
}
