//! The job that measures a pixel kernel on one scene's converged picture.

use aalab_aliasing::{Pixel, SUPERSAMPLING, SplitMeter, Taps, WHOLE_SHIFTS};
use aalab_render::methods::{Fault, FaultKind, Kernel};
use aalab_render::{Picture, Settings, Supersampling};
use aalab_results::Reading;
use aalab_store::Digest;
use aalab_worker::Job;
use serde::{Deserialize, Serialize};

use super::method::Readings;
use crate::catalogue::PluginRef;
use crate::failure::JobResult;
use crate::loaded_scene::{LoadedScene, SceneSource};
use crate::matrix::target::{Target, TargetKey};
use crate::picture_file;
use crate::truth::pixel_classes::Pixels;

/// Samples in each fine pixel, which makes 100 in a pixel.
const FINE_SPP: u32 = 4;

#[derive(Clone, Serialize, Deserialize)]
pub struct MeasureKernel {
    pub source: SceneSource,
    pub settings: Settings,
    pub target: TargetKey,
    pub kernel: PluginRef,
}

/// One render serves every kernel and every shift.
struct Converged {
    fine: Vec<Pixel>,
    /// The ideal picture under each of [`WHOLE_SHIFTS`].
    ideals: [Vec<Pixel>; WHOLE_SHIFTS.len()],
}

impl MeasureKernel {
    pub fn key(&self) -> Digest {
        Digest::of(&(self.target, &self.kernel))
    }

    fn taps(&self) -> JobResult<Taps> {
        let kernel = self.kernel.load()?.kernel(&self.kernel.spec)?;
        let distances = Taps::distances(kernel.radius());
        let mut weights = vec![0.0; distances.len()];
        kernel.evaluate(&distances, &mut weights)?;
        let (plugin, message) =
            (self.kernel.spec.id.clone(), "its weights have no positive sum".into());
        Ok(Taps::new(&weights).ok_or(Fault { plugin, kind: FaultKind::Invalid, message })?)
    }
}

impl Job for MeasureKernel {
    type Output = JobResult<Readings>;

    fn run(self) -> Self::Output {
        let (loaded, target) =
            (LoadedScene::open(&self.source)?, Target::open(self.target, &self.settings)?);
        let in_pixels = |shift: [i32; 2]| shift.map(|steps| steps as f32 / SUPERSAMPLING as f32);
        let converge = || {
            let factor = SUPERSAMPLING as u32;
            let cut = Supersampling { factor, margin: 0, spp: FINE_SPP, is_smooth: false, seed: 2 };
            Ok::<_, anyhow::Error>(Converged {
                fine: aalab_render::supersampled(
                    loaded.still(),
                    &loaded.scene,
                    &self.settings,
                    cut,
                )
                .pixels,
                ideals: WHOLE_SHIFTS.map(|shift| target.shifted(in_pixels(shift))),
            })
        };
        let converged = aalab_worker::keep(self.target, || aalab_worker::untimed(converge))?;
        let taps = self.taps()?;
        aalab_worker::untimed(|| {
            let mut meter = SplitMeter::new(target.mask(Pixels::All), &target.transform);
            let pictures = WHOLE_SHIFTS.map(|shift| Picture {
                pixels: taps.apply(&converged.fine, target.size, shift),
                ..target.picture
            });
            for ((picture, ideal), shift) in
                pictures.iter().zip(&converged.ideals).zip(WHOLE_SHIFTS)
            {
                meter.add(&picture.display(), ideal, in_pixels(shift));
            }
            let rgb = picture_file::to_rgb(&pictures[0]);
            let mut reading =
                target.reading(Pixels::All, &meter.errors, Some(meter.squares(0.0)), &rgb);
            reading.on_scene.spp = FINE_SPP * (SUPERSAMPLING * SUPERSAMPLING) as u32;
            reading.on_scene.rays_per_pixel = reading.on_scene.spp.into();
            let readings = vec![Reading { is_fixed: true, ..reading }];
            Ok(Readings::shown(readings, &[Pixels::All], &rgb, &target)?)
        })
    }
}
