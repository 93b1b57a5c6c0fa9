//! The job that measures a sampler, a filter or a pair on one scene.

use std::rc::Rc;

use aalab_aliasing::{BiasMeter, Errors, Pixel, SHIFTS, SplitMeter};
use aalab_render::{Extras, Picture, Settings, Shift};
use aalab_results::{KeptMean, RAY_SLACK, RankBy, Reading, Split, images};
use aalab_scene::limits;
use aalab_store::{Cache, Digest};
use aalab_worker::Job;
use anyhow::Result;
use image::RgbImage;
use serde::{Deserialize, Serialize};

use super::filter_detail;
use crate::failure::JobResult;
use crate::loaded_scene::{LoadedScene, SceneSource};
use crate::matrix::first_render::first_render;
use crate::matrix::target::{Target, TargetKey};
use crate::picture_file;
use crate::plugin_set::{PluginSet, Rendered};
use crate::truth::pixel_classes::Pixels;
use crate::truth::{self, IMAGES};

/// A sampler that spends less than it may is asked for at most this many times the count.
const MOST_RAISE: u32 = 16;

/// A yardstick's time is the least of this many renders.
const TIMINGS: u64 = 3;

#[derive(Clone, Serialize, Deserialize)]
pub struct MeasureMethod {
    pub source: SceneSource,
    pub settings: Settings,
    pub target: TargetKey,
    pub plugin_set: PluginSet,
    /// There is one reading for each.
    pub pixels: Vec<Pixels>,
    pub purpose: Purpose,
    /// Whether the error is split. That of a lowered count or a yardstick never is.
    pub is_split: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    /// The error at the count as it is.
    AsAsked,
    /// The error at the count that spends as many rays as the one given asks for.
    EqualRays,
    /// One render, at a count that is lowered until it spends no more rays than this.
    Lowered(u32),
    /// The time of one render.
    Yardstick,
}

/// What a board's job gives, as it is cached.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Readings {
    pub readings: Vec<Reading>,
    /// The unshifted picture, in the cache.
    pub image: Option<Digest>,
    pub coverage: Option<KeptMean>,
    pub highlight: Option<KeptMean>,
}

impl Readings {
    /// With the picture that they were taken from, and where it is wrong.
    pub fn shown(
        mut readings: Vec<Reading>,
        pixels: &[Pixels],
        rgb: &RgbImage,
        target: &Target,
    ) -> Result<Self> {
        for (reading, pixels) in readings.iter_mut().zip(pixels) {
            reading.on_scene.error_tiles = target.error_tiles(*pixels, rgb);
        }
        let png = images::compact_png(rgb.width(), rgb.height(), rgb);
        let image = Some(Cache::shared()?.put_file(IMAGES, "png", &png)?);
        Ok(Self { readings, image, ..Self::default() })
    }
}

/// One render.
struct Shot {
    rendered: Rc<Rendered>,
    spp: u32,
    rays_per_pixel: f64,
    spent: f64,
    seconds: f64,
}

/// The ideal picture under each of [`SHIFTS`].
struct ShiftedIdeals([Vec<Pixel>; SHIFTS.len()]);

/// A job at work.
struct Session<'a> {
    job: &'a MeasureMethod,
    loaded: &'a LoadedScene,
    target: &'a Target,
}

impl MeasureMethod {
    /// The hash of all that it depends on. The target's key covers the host and the scene.
    pub fn key(&self) -> Digest {
        Digest::of(&(
            self.target,
            self.settings,
            &self.plugin_set,
            &self.pixels,
            self.purpose,
            self.is_split,
        ))
    }
}

impl Job for MeasureMethod {
    type Output = JobResult<Readings>;

    fn run(self) -> Self::Output {
        let (loaded, target) =
            (LoadedScene::open(&self.source)?, Target::open(self.target, &self.settings)?);
        let shift_all =
            || Ok::<_, anyhow::Error>(ShiftedIdeals(SHIFTS.map(|shift| target.shifted(shift))));
        let ideals = (self.is_split && matches!(self.target, TargetKey::Ideal(_)))
            .then(|| aalab_worker::keep(self.target, || aalab_worker::untimed(shift_all)));
        let ideals = ideals.transpose()?;
        let minified = self.pixels.iter().position(|pixels| *pixels == Pixels::Minified);
        let map_footprints = || {
            let LoadedScene { scene, world } = &*loaded;
            let settings = truth::settings_of(self.settings);
            Ok::<_, anyhow::Error>(aalab_render::footprint_map(world, &scene.camera, &settings, 1))
        };
        let footprints = minified
            .map(|_| aalab_worker::keep(self.target, || aalab_worker::untimed(map_footprints)));
        let footprints = footprints.transpose()?;
        let session = Session { job: &self, loaded: &loaded, target: &target };
        let spp = self.plugin_set.spp;
        let first = first_render(&self.source, &loaded, &self.settings, &self.plugin_set)?;
        aalab_worker::progress();
        let first = Shot::of(first, spp);
        let (first, beyond) = match self.purpose {
            Purpose::Yardstick => return session.time(first),
            Purpose::Lowered(budget) => {
                let (shot, _) = session.lower(first, budget)?;
                let (readings, rgb) =
                    (vec![session.score(&shot)], picture_file::to_rgb(shot.picture()));
                return Ok(aalab_worker::untimed(|| {
                    Readings::shown(readings, &self.pixels, &rgb, &target)
                })?);
            }
            Purpose::AsAsked => (first, None),
            Purpose::EqualRays if is_within(&first, spp) => session.raise(first, spp)?,
            Purpose::EqualRays => session.lower(first, spp)?,
        };
        let rgb = picture_file::to_rgb(first.picture());
        let mut readings = match &ideals {
            Some(ideals) => session.split_by_shifts(&first, &rgb, ideals)?,
            None if self.is_split => vec![session.split_by_seeds(&first, &rgb)?],
            None => self.pixels.iter().map(|pixels| session.score_on(*pixels, &first)).collect(),
        };
        if let Some((index, footprints)) = minified.zip(footprints) {
            let (display, on_scene) = (first.picture().display(), &mut readings[index].on_scene);
            let render = |mip_bias| session.with_mip_bias(mip_bias);
            on_scene.filter_detail = Some(filter_detail::measure(
                &display,
                &on_scene.figures,
                &target,
                &footprints,
                render,
            )?);
        }
        aalab_worker::untimed(|| {
            if let Some(beyond) = beyond.filter(|_| RAY_SLACK * first.spent < f64::from(spp)) {
                interpolate(
                    &mut readings[0],
                    [&first, &beyond].map(|shot| session.score(shot)),
                    spp,
                );
            }
            Ok(Readings::shown(readings, &self.pixels, &rgb, &target)?)
        })
    }
}

fn is_within(shot: &Shot, budget: u32) -> bool {
    shot.spent <= RAY_SLACK * f64::from(budget)
}

impl Session<'_> {
    /// Renders with the run's seed plus `seed`.
    fn shoot(&self, spp: u32, seed: u64, shift: [f32; 2]) -> JobResult<Shot> {
        let MeasureMethod { settings, plugin_set, .. } = self.job;
        let settings =
            Settings { seed: settings.seed.wrapping_add(seed), shift: Shift(shift), ..*settings };
        let plugin_set = PluginSet { spp, ..plugin_set.clone() };
        let rendered = plugin_set.render(self.loaded, &settings, Extras::default())?;
        aalab_worker::progress();
        Ok(Shot::of(rendered.into(), spp))
    }

    /// The unshifted picture, in display values, with this added to the run's mip bias.
    fn with_mip_bias(&self, mip_bias: f32) -> JobResult<Vec<Pixel>> {
        let MeasureMethod { settings, plugin_set, .. } = self.job;
        let settings = Settings { mip_bias: settings.mip_bias + mip_bias, ..*settings };
        Ok(plugin_set.render(self.loaded, &settings, Extras::default())?.frame.picture.display())
    }

    /// The first lower count within the budget, and the last beyond it. Where even a count of 1
    /// spends too much, that is the first.
    fn lower(&self, mut shot: Shot, budget: u32) -> JobResult<(Shot, Option<Shot>)> {
        let mut beyond = None;
        while !is_within(&shot, budget) && shot.spp > 1 {
            let Ok(next) = self.shoot(lowered(shot.spp, shot.spent, budget), 0, SHIFTS[0]) else {
                break;
            };
            beyond = Some(std::mem::replace(&mut shot, next));
        }
        Ok((shot, beyond))
    }

    /// The last doubled count within the budget, and the first beyond it if doubling gets there.
    fn raise(&self, mut shot: Shot, budget: u32) -> JobResult<(Shot, Option<Shot>)> {
        while RAY_SLACK * shot.spent < f64::from(budget)
            && 2 * shot.spp <= (MOST_RAISE * budget).min(limits::SPP)
        {
            let Ok(next) = self.shoot(2 * shot.spp, 0, SHIFTS[0]) else { break };
            if !is_within(&next, budget) {
                return Ok((shot, Some(next)));
            }
            shot = next;
        }
        Ok((shot, None))
    }

    fn score(&self, shot: &Shot) -> Reading {
        self.score_on(self.job.pixels[0], shot)
    }

    fn score_on(&self, pixels: Pixels, shot: &Shot) -> Reading {
        let rgb = picture_file::to_rgb(shot.picture());
        let score = || self.target.score(pixels, &shot.picture().display(), &rgb);
        shot.describe(aalab_worker::untimed(score), shot.seconds)
    }

    fn time(&self, first: Shot) -> JobResult<Readings> {
        let mut reading = self.score(&first);
        for seed in 1..TIMINGS {
            let seconds = self.shoot(first.spp, seed, SHIFTS[0])?.seconds;
            reading.on_scene.render_s = reading.on_scene.render_s.min(seconds);
        }
        Ok(Readings { readings: vec![reading], ..Readings::default() })
    }

    fn split_by_shifts(
        &self,
        first: &Shot,
        rgb: &RgbImage,
        ideals: &ShiftedIdeals,
    ) -> JobResult<Vec<Reading>> {
        let (target, display) = (self.target, first.picture().display());
        let meter = |pixels: &Pixels| SplitMeter::new(target.mask(*pixels), &target.transform);
        let mut meters: Vec<_> = self.job.pixels.iter().map(meter).collect();
        let twin = self.shoot(first.spp, SHIFTS.len() as u64, SHIFTS[0])?;
        let (is_fixed, mut seconds) =
            (twin.picture() == first.picture(), first.seconds.min(twin.seconds));
        let twin = twin.picture().display();
        for meter in &mut meters {
            meter.add_twins(&display, &twin);
            meter.add(&display, &ideals.0[0], SHIFTS[0]);
        }
        for (index, (shift, ideal)) in SHIFTS.into_iter().zip(&ideals.0).enumerate().skip(1) {
            let shot = self.shoot(first.spp, index as u64, shift)?;
            let display = shot.picture().display();
            aalab_worker::untimed(|| {
                meters.iter_mut().for_each(|meter| meter.add(&display, ideal, shift))
            });
            seconds = seconds.min(shot.seconds);
        }
        let reading = |(meter, pixels): (&SplitMeter, &Pixels)| {
            let squares = meter.squares(1.0 / SHIFTS.len() as f64);
            let reading = target.reading(*pixels, &meter.errors, Some(squares), rgb);
            first.describe(Reading { is_fixed, ..reading }, seconds)
        };
        Ok(aalab_worker::untimed(|| meters.iter().zip(&self.job.pixels).map(reading).collect()))
    }

    /// Against the truth, which aliases as the render does. So the error is only bias and noise.
    fn split_by_seeds(&self, first: &Shot, rgb: &RgbImage) -> JobResult<Reading> {
        let (target, pixels) = (self.target, self.job.pixels[0]);
        let twin = self.shoot(first.spp, 1, SHIFTS[0])?;
        Ok(aalab_worker::untimed(|| {
            let mut errors = Errors::new(target.mask(pixels));
            [first, &twin]
                .iter()
                .for_each(|shot| errors.add(&shot.picture().display(), &target.values));
            let meter = BiasMeter {
                width: target.size[0],
                truth: &target.picture.pixels,
                slopes: &target.picture.display_slopes(),
                truth_noise: target.noise,
            };
            let (is_fixed, total) = (twin.picture() == first.picture(), errors.plain().total());
            let bias = match is_fixed {
                true => total,
                false => {
                    meter.squared([&first.picture().pixels, &twin.picture().pixels]).min(total)
                }
            };
            let reading = target.reading(pixels, &errors, Some([bias, 0.0, total - bias]), rgb);
            first.describe(Reading { is_fixed, ..reading }, first.seconds.min(twin.seconds))
        }))
    }
}

impl Shot {
    fn of(rendered: Rc<Rendered>, spp: u32) -> Self {
        let Rendered { frame, facts, post_seconds, .. } = &*rendered;
        let rays_per_pixel = frame.rays as f64 / frame.picture.pixels.len() as f64;
        Self {
            spp,
            rays_per_pixel,
            spent: Reading::spending(facts.own_weights, facts.real_spp, rays_per_pixel),
            seconds: frame.timing.total() + post_seconds,
            rendered,
        }
    }

    fn picture(&self) -> &Picture {
        &self.rendered.frame.picture
    }

    fn describe(&self, mut reading: Reading, seconds: f64) -> Reading {
        let on_scene = &mut reading.on_scene;
        (on_scene.spp, on_scene.rays_per_pixel, on_scene.render_s) =
            (self.spp, self.rays_per_pixel, seconds);
        Reading { spent: self.spent, ..reading }
    }
}

/// The count that would meet the budget, if rays went with the count.
pub fn lowered(spp: u32, spent: f64, budget: u32) -> u32 {
    ((f64::from(spp) * f64::from(budget) / spent) as u32).min(spp - 1).max(1)
}

/// Moves a reading to the budget, on the power law between single renders on either side of it.
fn interpolate(reading: &mut Reading, [below, above]: [Reading; 2], budget: u32) {
    let share = (f64::from(budget) / below.spent).log(above.spent / below.spent);
    let growth = |from: f64, to: f64| if from > 0.0 { (to / from).powf(share) } else { 1.0 };
    let [from, to] = [below, above].map(|reading| reading.on_scene);
    let on_scene = &mut reading.on_scene;
    let moved = RankBy::ALL.map(|rank_by| {
        let [own, from, to] = [&*on_scene, &from, &to]
            .map(|scene| rank_by.loss(scene.figures.get(rank_by).unwrap_or_default()));
        rank_by.loss(own * growth(from, to))
    });
    let figures = &mut on_scene.figures;
    [_, figures.error, figures.ssim, figures.flip] = moved;
    figures.visible_error = Some(moved[0]);
    figures.split = figures.split.map(|split| Split::of(figures.error, split.squares()));
    on_scene.rays_per_pixel *= growth(from.rays_per_pixel, to.rays_per_pixel);
    on_scene.render_s *= growth(from.render_s, to.render_s);
    (reading.spent, reading.interpolated) = (budget.into(), true);
}
