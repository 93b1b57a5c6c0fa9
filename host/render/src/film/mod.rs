//! From samples to pixels.
//!
//! The image is cut into tiles of a fixed size, which are traced in parallel and merged in index
//! order, so the same seed gives the same bits on any number of threads.

mod points;
mod regions;
mod splat;
mod sums;
mod tracer;
mod visibility;

use std::sync::Mutex;

use aalab_scene::Camera;
pub(crate) use points::{PixelRuns, sample_points, sample_waves};
use rayon::prelude::*;
pub(crate) use regions::sample_region;
pub(crate) use splat::Reconstruction;
use splat::Splats;
use sums::PixelSums;
pub(crate) use tracer::Tracer;
pub use visibility::subject_distance;

use crate::methods::{Fault, Methods, Region, Sampler};
use crate::trace::Setup;
use crate::{Extras, Frame, Guides, Picture, Settings, Timing, World};

pub(crate) const TILE: u32 = 32;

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
    lookups: u64,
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
    let setup = Setup { guides: extras.guides, ..Setup::new(world, camera, settings, methods) };
    let reconstruction = Reconstruction::of(methods)?;
    let apron = reconstruction.as_ref().map_or(0, |reconstruction| reconstruction.apron);
    let mut frame = blank_frame(settings, extras);
    let mut splats = reconstruction.as_ref().map(|_| Splats::new(whole_image(settings)));
    // A tracer's buffers are costly to make, so they pass from tile to tile.
    let idle_tracers = Mutex::new(Vec::new());
    let trace = |&region: &Region| {
        let idle = idle_tracers.lock().expect("no panic holds the lock").pop();
        let mut tracer = idle.unwrap_or_else(|| Tracer::new(&setup));
        let tile = trace_tile(&setup, &mut tracer, reconstruction.as_ref(), region)?;
        idle_tracers.lock().expect("no panic holds the lock").push(tracer);
        Ok(tile)
    };
    for round in tiles(&setup, apron).chunks(tiles_per_round()) {
        let traced: Vec<Result<Tile, Fault>> =
            round.par_iter().with_max_len(2).map(trace).collect();
        for tile in traced {
            let tile = tile?;
            tile.sums.develop(tile.region, &mut frame);
            if let (Some(all), Some(own)) = (&mut splats, &tile.splats) {
                all.add(own);
            }
            frame.lookups += tile.lookups;
            frame.timing += tile.timing;
        }
    }
    if let (Some(reconstruction), Some(splats)) = (reconstruction, splats) {
        reconstruction.develop(&splats, &mut frame.picture.pixels);
    }
    Ok(frame)
}

fn trace_tile(
    setup: &Setup,
    tracer: &mut Tracer,
    reconstruction: Option<&Reconstruction>,
    region: Region,
) -> Result<Tile, Fault> {
    tracer.context.stopwatch.start();
    let mut sums = PixelSums::new(region, setup.guides);
    let mut splats = reconstruction.map(|reconstruction| reconstruction.splats_around(region));
    match setup.methods.sampler {
        Sampler::Point(sampler) => {
            sample_points(setup, tracer, region, sampler.spp(), |context, runs| {
                sums.add_runs(context, runs);
                match (reconstruction, &mut splats) {
                    (Some(reconstruction), Some(splats)) => reconstruction.splat(context, splats),
                    _ => Ok(()),
                }
            })?
        }
        Sampler::Region(sampler) => {
            let traced = sample_region(setup, tracer, sampler, region)?;
            sums.add_weighted(region, &traced);
        }
    }
    let lookups = std::mem::take(&mut tracer.context.textures.count);
    Ok(Tile { region, sums, splats, lookups, timing: tracer.context.stopwatch.lap() })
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
