//! Times one texture filter on a fixed workload, through the plugin ABI, and scores it.

mod truth;
mod workload;

use std::path::Path;
use std::path::PathBuf;

use aalab_aliasing::{Errors, Mask};
use aalab_loader::PluginKind;
use aalab_loader::Wrap;
use aalab_render::cpu_time::thread_seconds;
use aalab_render::methods::{Fault, Lookups, PreparedTexture};
use aalab_scene::{ColourSpace, Texture};
use aalab_store::Digest;
use aalab_worker::{Job, Pool};
use anyhow::Result;
use serde::{Deserialize, Serialize};
pub(crate) use truth::PrepareReferences;
use truth::References;
use workload::{HEIGHT, PIXELS, WIDTH};

use crate::catalogue::{Catalogue, PluginRef};
use crate::failure;
use crate::failure::{JobResult, PluginFailure};

/// The best counts. The first also warms the CPU's caches.
const PASSES: usize = 4;
/// Pixels this near the border are not held to the ideal picture, which cannot see beyond it.
const BORDER: usize = 16;

/// Measures one filter on one texture file.
#[derive(Serialize, Deserialize)]
pub(crate) struct Measure {
    pub texture: PathBuf,
    pub filter: PluginRef,
}

/// Times are CPU time on one thread.
#[derive(Serialize, Deserialize)]
pub struct Figures {
    pub filter: String,
    pub ns_per_lookup: f64,
    /// RMS against the ideal picture.
    pub error: f64,
    /// The same, weighted as the eye sees it.
    pub visible_error: f64,
    /// RMS against the mean over each pixel.
    pub rmse: f64,
    pub prepare_s: f64,
    pub memory_bytes: u64,
}

/// Measures the filters that are named, or all if none is. Gives the figures and the failures.
pub fn run(
    texture: &Path,
    filters: &[String],
    catalogue: &Catalogue,
    pool: &Pool,
) -> Result<(Vec<Figures>, Vec<PluginFailure>)> {
    let (width, height) = Texture::load(texture)?.size();
    let limits = pool.limits(PIXELS as u64 + u64::from(width) * u64::from(height));
    let (mut names, mut failures) = (filters.to_vec(), Vec::new());
    if names.is_empty() {
        let all =
            catalogue.plugins().into_iter().filter(|(info, _)| info.kind() == PluginKind::Filter);
        names.extend(all.map(|(info, _)| info.id.clone()));
        failures.extend(catalogue.broken.iter().map(PluginFailure::from));
    }
    let filters = names.iter().map(|text| catalogue.resolve(PluginKind::Filter, text));
    let filters = filters.collect::<Result<Vec<_>>>()?;
    let job = PrepareReferences(texture.to_owned());
    failure::without_plugins(&mut pool.worker(), &job, "the references")?;
    // With one thread a worker can fork, and so keeps the workload for the next filter.
    let (mut worker, mut rows) = (pool.worker_with(1), Vec::new());
    for filter in filters {
        let (subject, job) = (filter.subject(), Measure { texture: texture.to_owned(), filter });
        match failure::attempt(&mut worker, &job, limits)?
            .map_err(|failure| failure.about(&subject))
        {
            Ok(figures) => rows.push(figures),
            Err(failure) if failure.status().is_fault() => failures.push(failure),
            Err(declined) => log::warn!("skipped {}", declined.reason),
        }
    }
    Ok((rows, failures))
}

/// What every filter's measurement shares.
struct Workload {
    texture: Texture,
    lookups: [Vec<f32>; 8],
    references: References,
    mask: Mask,
}

impl Job for Measure {
    type Output = JobResult<Figures>;

    fn run(self) -> Self::Output {
        let key = Digest::of(&self.texture);
        let workload = aalab_worker::keep(key, || aalab_worker::untimed(|| self.workload()))?;
        Ok(self.measure(&workload)?)
    }
}

impl Measure {
    fn workload(&self) -> anyhow::Result<Workload> {
        let texture = Texture::load(&self.texture)?;
        let references = truth::cached(&texture)?;
        let is_inner = |place: usize, side: usize| (BORDER..side - BORDER).contains(&place);
        let inner = (0..PIXELS).map(|i| is_inner(i % WIDTH, WIDTH) && is_inner(i / WIDTH, HEIGHT));
        let mask = Mask::new([WIDTH, HEIGHT], inner);
        Ok(Workload { texture, lookups: workload::lookups(), references, mask })
    }

    fn measure(&self, workload: &Workload) -> Result<Figures, Fault> {
        let filter = self.filter.load()?.filter(&self.filter.spec)?;
        let level = workload.texture.rows(ColourSpace::Stored);
        let prepared = filter.prepare(level, [Wrap::Repeat; 2], None)?;
        let [mut red, mut green, mut blue] = [(); 3].map(|()| vec![0.0; PIXELS]);
        let mut seconds = f64::INFINITY;
        for _ in 0..PASSES {
            let start = thread_seconds();
            // One row is about as large a batch as the renderer makes.
            for first in (0..PIXELS).step_by(WIDTH) {
                let [u, v, du_dx, dv_dx, du_dy, dv_dy, x, y] =
                    workload.lookups.each_ref().map(|field| &field[first..][..WIDTH]);
                let lookups = Lookups { u, v, du_dx, dv_dx, du_dy, dv_dy, random: Some([x, y]) };
                let rgb = [&mut red, &mut green, &mut blue].map(|all| &mut all[first..][..WIDTH]);
                prepared.lookup(&lookups, rgb)?;
                aalab_worker::progress();
            }
            seconds = seconds.min(thread_seconds() - start);
        }
        let colours: Vec<_> = (0..PIXELS).map(|i| [red[i], green[i], blue[i]]).collect();
        let mut errors = Errors::new(&workload.mask);
        errors.add(&colours, &workload.references.ideal);
        Ok(Figures {
            filter: self.filter.to_string(),
            ns_per_lookup: seconds * 1e9 / PIXELS as f64,
            error: errors.plain().total().sqrt(),
            visible_error: errors.visible().total().sqrt(),
            rmse: aalab_metrics::float_rmse(&workload.references.truth, &colours, None)
                .expect("the workload has pixels"),
            prepare_s: prepared.seconds,
            memory_bytes: prepared.memory_bytes,
        })
    }
}
