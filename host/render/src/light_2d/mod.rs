//! Light in the plane z = 0, after Bitterli's Tantalum ("The Secret Life of Photons").
//!
//! Paths leave the lights, and every stretch of them is drawn as a line. A pixel gets a path's power
//! times the length of it that lies within the pixel, which estimates the fluence there. The picture
//! holds that over 2 pi, the mean radiance, so that it is as bright as under the other integrators.
//!
//! Paths are traced in waves and drawn in strips, both in parallel. Each pixel adds its lines in
//! the order of the waves, so the same seed gives the same bits on any number of threads.

mod canvas;
mod cells;
mod outlines;
mod paths;
mod projection;
mod resolve;
mod scattering;
mod section;
mod sources;

use aalab_scene::Camera;
use canvas::{Canvas, Lines};
use cells::Cells;
pub use outlines::{edges, plane_height};
use paths::{PATHS_PER_WAVE, Stage, Wave};
use projection::Projection;
use rayon::prelude::*;
use resolve::Grid;
use scattering::Surface;
use section::Section;
use sources::Sources;
pub use sources::shines_in_plane;

use crate::methods::{Fault, FaultKind, Methods, Sampler, Shading};
use crate::trace::Setup;
use crate::{Frame, Picture, Settings, Timing, World};

/// The waves that are traced between looks at the memory that their lines take, times their bounces.
const BOUNCES_PER_ROUND: u32 = 1024;

/// Drawing goes over every pixel once, so it waits until there are this many lines for each.
const LINES_PER_PIXEL: f64 = 0.5;
/// But not for more than this many, which are summed in single precision.
const MOST_LINES: usize = 1 << 19;

/// No plugin is at fault, so the integrator takes the place of one.
fn unsupported(message: impl Into<String>) -> Fault {
    Fault { plugin: "light-2d".into(), kind: FaultKind::Unsupported, message: message.into() }
}

/// Refuses a camera that sees none of the plane.
pub fn check_view(world: &World, camera: &Camera, settings: &Settings) -> Result<(), Fault> {
    match Projection::new(world, camera, settings, &Grid::new(settings, None)?).view().is_empty() {
        true => Err(unsupported("the camera lies in the plane z = 0, or looks away from it")),
        false => Ok(()),
    }
}

/// Renders one frame. `wants_surfaces` says that guides, depth or motion were asked for.
pub(crate) fn render(
    world: &World,
    camera: &Camera,
    settings: &Settings,
    methods: &Methods,
    wants_surfaces: bool,
) -> Result<Frame, Fault> {
    let spp = accepted_spp(methods.sampler, wants_surfaces)?;
    let mut timing = Timing::default();
    let start = crate::cpu_time::thread_seconds();
    let grid = Grid::new(settings, methods.pixel_kernel)?;
    let projection = Projection::new(world, camera, settings, &grid);
    let section = Section::new(world)?;
    let surfaces = Surface::all(world, settings);
    let sources = Sources::new(world, settings, &section, &projection)?;
    let disperses = section.edges.iter().any(|edge| surfaces[edge.material].disperses());
    let cells = Cells::new(settings, spp, disperses || sources.has_emitters());
    let setup = Setup::for_visibility(world, camera, settings, methods);
    let stage = Stage { setup, cells, sources, section, surfaces, projection };
    let mut canvas = Canvas::new(grid.size);
    timing.tracing += crate::cpu_time::thread_seconds() - start;

    let waves = cells.paths().div_ceil(PATHS_PER_WAVE);
    let enough = ((LINES_PER_PIXEL * canvas.area() as f64) as usize).min(MOST_LINES);
    let mut pending: Vec<Lines> = Vec::new();
    let round = (BOUNCES_PER_ROUND / (settings.depth + 1)).min(64);
    for first in (0..waves).step_by(round as usize) {
        let end = waves.min(first + u64::from(round));
        let traced: Vec<_> = (first..end)
            .into_par_iter()
            .map_init(Wave::default, |wave, number| wave.trace(&stage, number))
            .collect();
        for wave in traced {
            let (lines, spent) = wave?;
            pending.push(lines);
            timing += spent;
        }
        if end == waves || pending.iter().map(Lines::len).sum::<usize>() >= enough {
            timing.tracing += canvas.draw(&pending);
            pending.clear();
        }
    }

    let start = crate::cpu_time::thread_seconds();
    let pixels = grid.resolve(|x, y| canvas.at(x, y) * stage.projection.nearness(x, y));
    timing.tracing += crate::cpu_time::thread_seconds() - start;
    let Settings { width, height, .. } = *settings;
    let picture = Picture { width, height, space: settings.colour_space(), pixels };
    Ok(Frame { picture, rays: cells.paths(), lookups: 0, timing, guides: None, ray_counts: None })
}

fn accepted_spp(sampler: Sampler, wants_surfaces: bool) -> Result<u32, Fault> {
    match sampler {
        _ if wants_surfaces => Err(unsupported(
            "no ray leaves the camera, so a post-process or temporal method cannot have the depth, \
             motion or guides that it asks for",
        )),
        Sampler::Region(_) => Err(unsupported(
            "a path crosses many pixels, so a sampler that weighs or adapts to each pixel's own \
             samples cannot apply; choose a point sampler, such as sobol",
        )),
        Sampler::Point(sampler) if sampler.shading() == Shading::PerPrimitive => Err(unsupported(
            "no primitive is shaded, so multisampling cannot apply; choose another sampler, such \
             as sobol",
        )),
        Sampler::Point(sampler) => Ok(sampler.spp()),
    }
}
