//! From samples to pixels.
//!
//! The image is cut into tiles of a fixed size, which are traced in parallel and merged in index
//! order, so the same seed gives the same bits on any number of threads.

mod centres;
mod coverage;
mod multisampling;
mod points;
mod regions;
mod reprojection;
mod shadow_pass;
mod splat;
mod sums;
mod tracer;
mod visibility;

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use aalab_scene::Camera;
pub(crate) use centres::Centres;
pub(crate) use points::{sample_points, sample_waves};
use rayon::prelude::*;
pub(crate) use regions::sample_region;
use reprojection::{CentralHits, PixelMotion, Reprojection};
pub use reprojection::{Moment, lens_of, motion_planes};
pub(crate) use shadow_pass::trace_shadow_maps;
pub(crate) use splat::Reconstruction;
use splat::Splats;
use sums::PixelSums;
pub(crate) use tracer::Tracer;
pub use visibility::subject_distance;

use crate::lanes::dispatch;
use crate::methods::{Fault, Methods, Region, Sampler};
use crate::trace::Setup;
use crate::{
    Extras, Frame, Guides, MotionPlanes, Picture, Settings, Timing, Traced, World, light_2d,
};

pub(crate) const TILE: u32 = 32;

/// For each pixel with samples in a wave, its row-major index in the tile and their rows.
pub(crate) type PixelRuns = [(usize, Range<usize>)];

/// The number of tiles in flight at once, which bounds the memory that they hold. A single thread
/// takes one at a time and reuses its memory, so that page faults do not count in its time.
fn tiles_per_round() -> usize {
    (256 * (rayon::current_num_threads() - 1)).clamp(1, 2048)
}

/// A traced tile.
struct Tile {
    region: Region,
    sums: PixelSums,
    splats: Option<Splats>,
    /// Empty unless planes are wanted.
    motions: Vec<PixelMotion>,
    lookups: u64,
    shaded: u64,
    timing: Timing,
}

/// Renders one frame, on the current rayon pool.
pub fn render(
    world: &World,
    camera: &Camera,
    settings: &Settings,
    methods: &Methods,
    extras: Extras,
) -> Result<Frame, Fault> {
    Ok(render_moment(Moment { world, camera }, None, settings, methods, extras)?.frame)
}

/// As [`render`], and given the previous frame's moment, with planes of depth and motion. The two
/// worlds are poses of one scene.
pub fn render_moment(
    now: Moment,
    previous: Option<Moment>,
    settings: &Settings,
    methods: &Methods,
    extras: Extras,
) -> Result<Traced, Fault> {
    if settings.is_light_2d() {
        let wants_surfaces = extras.guides || previous.is_some();
        let frame = light_2d::render(now.world, now.camera, settings, methods, wants_surfaces)?;
        return Ok(Traced { shaded: frame.rays, frame, planes: None });
    }
    let mut setup = Setup::new(now.world, now.camera, settings, methods);
    (setup.guides, setup.planes) = (extras.guides, previous.is_some());
    setup.first_hits |= setup.planes;
    let shadow_timing = trace_shadow_maps(&mut setup, now.camera)?;
    let reprojection = previous.map(|previous| Reprojection::new(now, previous, settings));
    let mut planes = previous.map(|_| MotionPlanes::blank(now.camera, settings));
    let mut shaded = 0;
    let reconstruction = Reconstruction::of(methods)?;
    let apron = reconstruction.as_ref().map_or(0, |reconstruction| reconstruction.apron);
    let mut frame = Frame { timing: shadow_timing, ..blank_frame(settings, extras) };
    let image = whole_image(settings);
    let mut splats = reconstruction.as_ref().map(|_| Splats::new(image));
    // A tracer's buffers are costly to make, so they pass from tile to tile.
    let idle_tracers = Mutex::new(Vec::new());
    let trace = |&region: &Region| {
        let idle = idle_tracers.lock().expect("no panic holds the lock").pop();
        let mut tracer = idle.unwrap_or_else(|| Tracer::new(&setup));
        let tile = trace_tile(
            &setup,
            &mut tracer,
            reconstruction.as_ref(),
            reprojection.as_ref(),
            region,
        )?;
        idle_tracers.lock().expect("no panic holds the lock").push(tracer);
        Ok(tile)
    };
    for round in tiles(&setup, apron).chunks(tiles_per_round()) {
        // Only the first fault is reported, so no tile after a failed one need fill the log.
        let first_failed = AtomicUsize::new(usize::MAX);
        let tiles = round.par_iter().with_max_len(2).enumerate();
        let wanted = tiles.filter(|(index, _)| *index < first_failed.load(Relaxed));
        let noted = |(index, region)| {
            trace(region).inspect_err(|_| _ = first_failed.fetch_min(index, Relaxed))
        };
        let traced: Vec<Result<Tile, Fault>> = wanted.map(noted).collect();
        for tile in traced {
            let tile = tile?;
            tile.sums.develop(tile.region, &mut frame);
            if let (Some(all), Some(own)) = (&mut splats, &tile.splats) {
                all.add(own);
            }
            for ((x, y), motion) in tile.region.pixels().zip(&tile.motions) {
                if let Some((planes, pixel)) = planes.as_mut().zip(image.index_of(x, y)) {
                    planes.set(pixel, motion);
                }
            }
            shaded += tile.shaded;
            frame.lookups += tile.lookups;
            frame.timing += tile.timing;
        }
    }
    if let (Some(reconstruction), Some(splats)) = (reconstruction, splats) {
        reconstruction.develop(&splats, &mut frame.picture.pixels);
    }
    Ok(Traced { frame, shaded, planes })
}

fn trace_tile(
    setup: &Setup,
    tracer: &mut Tracer,
    reconstruction: Option<&Reconstruction>,
    reprojection: Option<&Reprojection>,
    region: Region,
) -> Result<Tile, Fault> {
    tracer.context.stopwatch.start();
    let mut sums = PixelSums::new(region, setup.guides);
    let mut splats = reconstruction.map(|reconstruction| reconstruction.splats_around(region));
    let mut central_hits = reprojection.map(|_| CentralHits::new(region));
    match setup.methods.sampler {
        Sampler::Point(sampler) => {
            let spp = sampler.spp();
            sample_points(setup, tracer, region, spp, |context, runs| {
                sums.add_runs(context, runs, spp);
                central_hits.iter_mut().for_each(|hits| hits.add_runs(context, runs));
                match (reconstruction, &mut splats) {
                    (Some(reconstruction), Some(splats)) => reconstruction.splat(context, splats),
                    _ => Ok(()),
                }
            })?
        }
        Sampler::Region(sampler) => {
            let traced = sample_region(setup, tracer, sampler, region)?;
            dispatch!(_ => sums.add_weighted(region, &traced));
            central_hits.iter_mut().for_each(|hits| hits.add_weighted(region, &traced));
        }
    }
    let lookups = std::mem::take(&mut tracer.context.textures.count);
    let motions = central_hits.zip(reprojection).map(|(hits, way)| hits.reprojected(way));
    let (motions, shaded) = (motions.unwrap_or_default(), std::mem::take(&mut tracer.shaded));
    let timing = tracer.context.stopwatch.lap();
    Ok(Tile { region, sums, splats, motions, lookups, shaded, timing })
}

/// The squared distance from a pixel's centre of a position within it.
fn off_centre([x, y]: [f32; 2]) -> f32 {
    (x - 0.5).powi(2) + (y - 0.5).powi(2)
}

pub(crate) fn whole_image(settings: &Settings) -> Region {
    Region { x: 0, y: 0, width: settings.width, height: settings.height }
}

/// The tiles that cover the image and a border around it, row by row.
pub(crate) fn tiles(setup: &Setup, border: u32) -> Vec<Region> {
    let settings = setup.settings;
    let side = match setup.methods.sampler {
        Sampler::Point(_) => TILE,
        Sampler::Region(sampler) => regions::side(sampler.spp()),
    };
    let spans = |size: u32| {
        let whole = size + 2 * border;
        let span = move |start: u32| (start as i32 - border as i32, side.min(whole - start));
        (0..whole).step_by(side as usize).map(span)
    };
    let row =
        |(y, height)| spans(settings.width).map(move |(x, width)| Region { x, y, width, height });
    spans(settings.height).flat_map(row).collect()
}

fn blank_frame(settings: &Settings, extras: Extras) -> Frame {
    let Settings { width, height, .. } = *settings;
    let count = width as usize * height as usize;
    let plane = || vec![[0.0; 3]; count];
    let guides =
        || Guides { variance: plane(), albedo: plane(), normal: plane(), depth: vec![0.0; count] };
    Frame {
        picture: Picture { width, height, space: settings.colour_space(), pixels: plane() },
        rays: 0,
        lookups: 0,
        timing: Timing::default(),
        guides: extras.guides.then(guides),
        ray_counts: extras.ray_counts.then(|| vec![0.0; count]),
    }
}
