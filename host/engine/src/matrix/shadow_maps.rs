//! Compares a run's shadow maps with shadow rays, and with no shadows.

use aalab_render::{Extras, Picture, Settings, ShadowMapping};
use aalab_results::{ShadowComparison, ShadowRender, images};
use aalab_scene::limits;
use aalab_store::{Cache, Digest};
use aalab_worker::{Job, Worker};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Matrix;
use super::plan::{PlannedPlugin, Render};
use super::publish::{CACHE_VANISHED, copy_image, file_stem};
use crate::failure::{self, JobResult};
use crate::loaded_scene::{LoadedScene, SceneSource};
use crate::plugin_set::PluginSet;
use crate::truth::IMAGES;
use crate::{Progress, picture_file};

const COMPARISONS: &str = "shadows";

/// A time is the least of this many renders.
const TIMINGS: usize = 2;

/// The run's resolution is compared with itself divided by these.
const COARSER: [u32; 2] = [4, 2];

/// Renders a scene with shadow rays, and then with each of `mappings`.
#[derive(Serialize, Deserialize)]
pub(crate) struct CompareShadows {
    source: SceneSource,
    settings: Settings,
    plugin_set: PluginSet,
    mappings: Vec<ShadowMapping>,
}

/// Each with its picture in the cache, and with no path yet.
type Renders = Vec<(ShadowRender, Digest)>;

impl Job for CompareShadows {
    type Output = JobResult<Renders>;

    fn run(self) -> Self::Output {
        let loaded = LoadedScene::open(&self.source)?;
        let (mut renders, mut with_rays) = (Vec::new(), None);
        for shadow_maps in [None].into_iter().chain(self.mappings.iter().copied().map(Some)) {
            let settings = Settings { shadow_maps, ..self.settings };
            let render = || {
                aalab_worker::progress();
                self.plugin_set.render(&loaded, &settings, Extras::default()).map(|it| it.frame)
            };
            let frame = render()?;
            let mut render_s = frame.timing.total();
            for _ in 1..TIMINGS {
                render_s = render_s.min(render()?.timing.total());
            }
            let reference = with_rays.get_or_insert_with(|| frame.picture.clone());
            let (scored, image) = aalab_worker::untimed(|| score(&frame.picture, reference))?;
            let resolution = shadow_maps.map(|mapping| mapping.resolution).filter(|side| *side > 0);
            renders.push((ShadowRender { resolution, render_s, ..scored }, image));
        }
        Ok(renders)
    }
}

fn score(picture: &Picture, reference: &Picture) -> Result<(ShadowRender, Digest)> {
    let (own, wanted, mut squares) = (picture.display(), reference.display(), [0.0; 2]);
    for (own, wanted) in own.as_flattened().iter().zip(wanted.as_flattened()) {
        squares[usize::from(own > wanted)] += f64::from(own - wanted).powi(2);
    }
    let [too_dark, too_light] = squares.map(|sum| (sum / (3 * own.len()) as f64).sqrt());
    let (&Picture { width, height, .. }, rgb) = (picture, picture_file::to_rgb(picture));
    let render = ShadowRender {
        error: too_dark.hypot(too_light),
        too_dark,
        too_light,
        error_tiles: images::error_tiles(width, height, &rgb, &reference.to_bytes()),
        ..ShadowRender::default()
    };
    Ok((
        render,
        Cache::shared()?.put_file(IMAGES, "png", &images::compact_png(width, height, &rgb))?,
    ))
}

impl Matrix<'_> {
    /// One for each count on each scene with maps. It goes with the first render of those, so that
    /// one shard makes it.
    pub(super) fn compare_shadows(&self, progress: &dyn Progress) -> Result<Vec<ShadowComparison>> {
        let has_maps =
            |render: &Render| self.plan.scenes[render.scene].settings.shadow_maps.is_some();
        let firsts: Vec<_> =
            self.plan.renders.iter().filter(|it| it.is_first() && has_maps(it)).collect();
        if firsts.is_empty() {
            return Ok(Vec::new());
        }
        progress.begin("comparisons of shadows", firsts.len());
        let scene_of = |render: &&Render| render.scene;
        let compared = self.map(firsts, scene_of, |worker, render| {
            self.compare_shadows_of(worker, render).inspect(|_| progress.advance(1))
        });
        compared.into_iter().filter_map(Result::transpose).collect()
    }

    fn compare_shadows_of(
        &self,
        worker: &mut Worker,
        render: &Render,
    ) -> Result<Option<ShadowComparison>> {
        let scene = &self.plan.scenes[render.scene];
        let Some((own, plugin_set)) = scene.settings.shadow_maps.zip(self.plain_plugins(render))
        else {
            log::warn!(
                "the shadows of {} are not compared, for want of `stratified` or `bilinear`",
                scene.name
            );
            return Ok(None);
        };
        let coarser = COARSER.map(|divisor| own.resolution / divisor);
        let coarser = coarser.into_iter().filter(|side| limits::SHADOW_RESOLUTIONS.contains(side));
        let resolutions = [0].into_iter().chain(coarser).chain([own.resolution]);
        let mappings = resolutions.map(|resolution| ShadowMapping { resolution, ..own }).collect();
        let job = CompareShadows {
            source: scene.source.clone(),
            settings: scene.settings,
            plugin_set,
            mappings,
        };

        // The truth's key covers the host and the scene.
        let (cache, key) =
            (Cache::shared()?, Digest::of(&(scene.truth.key, job.settings, &job.plugin_set)));
        let is_whole = |all: &Renders| {
            all.iter().all(|(_, image)| cache.get_file(IMAGES, "png", *image).is_some())
        };
        let renders =
            match cache.get(COMPARISONS, key).filter(|all| !self.spec.fresh && is_whole(all)) {
                Some(renders) => renders,
                None => {
                    let limits = self.spec.pool.limits(scene.facts.pixels(&scene.settings));
                    match failure::attempt_twice(worker, &job, limits)? {
                        Ok(renders) => cache.put(COMPARISONS, key, &renders).map(|()| renders)?,
                        Err(failure) => {
                            log::warn!(
                                "the shadows of {} are not compared: {}",
                                scene.name,
                                failure.reason
                            );
                            return Ok(None);
                        }
                    }
                }
            };
        let stem = file_stem(&[&scene.name, "shadows", &render.spp.to_string()]);
        let publish = |(render, image): (ShadowRender, Digest)| {
            let image = copy_image(&self.output, &stem, "png", image)?.context(CACHE_VANISHED)?;
            Ok(ShadowRender { image, ..render })
        };
        let mut maps = renders.into_iter().map(publish).collect::<Result<Vec<_>>>()?;
        let (rays, none) = (maps.remove(0), maps.remove(0));
        let ShadowMapping { bias, jitter, .. } = own;
        Ok(Some(ShadowComparison {
            scene: scene.name.clone(),
            spp: render.spp,
            bias,
            jitter,
            rays,
            none,
            maps,
        }))
    }

    /// The same whoever is entered, so that runs can be compared. The filter ignores footprints, or
    /// cut-outs would be thinned in one way for rays and in another for maps.
    fn plain_plugins(&self, render: &Render) -> Option<PluginSet> {
        let partners = &self.plan.partners;
        let loaded = |partner: &Option<PlannedPlugin>| partner.as_ref()?.loaded().ok().cloned();
        let filter = match render.filter {
            Some(_) => Some(loaded(&partners.unfiltered)?),
            None => None,
        };
        let sampler = loaded(&partners.plain_sampler)?;
        Some(PluginSet {
            sampler,
            filter,
            pixel_kernel: None,
            temporal: None,
            post: None,
            spp: render.spp,
        })
    }
}
