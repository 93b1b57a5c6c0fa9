//! The plugins of one render, and how a job puts them to work on a scene.

mod frame_renderer;

use std::rc::Rc;

use aalab_loader::{LevelCache, Prepared, SamplerSettings, TextureCache, Wrap};
use aalab_render::methods::{Fault, Kernel, Methods, Needs, PreparedTexture, Sampler};
use aalab_render::{Extras, Frame, Moment, Settings};
use aalab_scene::{ColourSpace, Texture};
use aalab_store::{Cache, Digest};
use anyhow::Result;
pub use frame_renderer::FrameRenderer;
use serde::{Deserialize, Serialize};

use crate::catalogue::PluginRef;
use crate::failure::{JobError, JobResult};
use crate::loaded_scene::LoadedScene;
use crate::watchdog::Watchdog;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PluginSet {
    pub sampler: PluginRef,
    /// Needed unless the scene has no texture.
    pub filter: Option<PluginRef>,
    pub pixel_kernel: Option<PluginRef>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub temporal: Option<PluginRef>,
    pub post: Option<PluginRef>,
    /// As requested.
    pub spp: u32,
}

/// What became known of the plugins while they were set up.
#[derive(Clone, Copy, Debug)]
pub struct PluginFacts {
    pub real_spp: u32,
    /// The count by which footprints shrink.
    pub shading_spp: u32,
    /// Whether the sampler's weights replace the pixel kernel.
    pub own_weights: bool,
    pub prepare_seconds: f64,
    /// Of the prepared textures.
    pub memory_bytes: u64,
}

pub struct Rendered {
    /// Its picture is the one after any temporal method and post-process.
    pub frame: Frame,
    pub facts: PluginFacts,
    /// The camera rays that were shaded. Under multisampling they are fewer than the frame's rays.
    pub shaded: u64,
    /// Of the temporal method and the post-process together.
    pub post_seconds: f64,
}

/// A scene's textures as one filter prepared them.
struct PreparedTextures {
    textures: Vec<Prepared>,
    needs: Needs,
}

impl PluginSet {
    pub fn parts(&self) -> impl Iterator<Item = &PluginRef> {
        [&self.filter, &self.pixel_kernel, &self.temporal, &self.post]
            .into_iter()
            .flatten()
            .chain([&self.sampler])
    }

    /// Such as "rendering with the filter `ewa` and the sampler `grid`".
    pub fn subject(&self) -> String {
        let subjects: Vec<_> = self.parts().map(PluginRef::subject).collect();
        format!("rendering with {}", subjects.join(" and "))
    }

    /// Renders the still picture on this worker's threads. For jobs only.
    pub fn render(
        &self,
        loaded: &LoadedScene,
        settings: &Settings,
        extras: Extras,
    ) -> JobResult<Rendered> {
        let still = Moment { world: &loaded.world, camera: &loaded.scene.camera };
        FrameRenderer::new(self, loaded, settings, extras)?.render(loaded, 0, still, None)
    }

    /// Sets the plugins up and hands them to `work`, during which only calls to them are timed.
    pub fn with_methods<T>(
        &self,
        loaded: &LoadedScene,
        settings: &Settings,
        work: impl FnOnce(&Methods) -> Result<T, Fault>,
    ) -> Result<(T, PluginFacts), JobError> {
        self.with_methods_in(0, loaded, settings, Watchdog::default(), work)
    }

    fn with_methods_in<T>(
        &self,
        frame: u32,
        loaded: &LoadedScene,
        settings: &Settings,
        watchdog: Watchdog,
        work: impl FnOnce(&Methods) -> Result<T, Fault>,
    ) -> Result<(T, PluginFacts), JobError> {
        let prepared = self.set_up(loaded, settings)?;
        let Settings { width, height, seed, .. } = *settings;
        let wanted = SamplerSettings { spp: self.spp, width, height, seed, frame };
        let sampler = self.sampler.load()?.sampler(&self.sampler.spec, wanted)?;
        let kernel = self.pixel_kernel.as_ref().map(|kernel| kernel.load()?.kernel(&kernel.spec));
        let kernel = kernel.transpose()?;

        let textures: Vec<_> = prepared
            .textures
            .iter()
            .map(|texture| watchdog.over(texture as &dyn PreparedTexture))
            .collect();
        let textures: Vec<_> =
            textures.iter().map(|texture| texture as &dyn PreparedTexture).collect();
        let kernel = kernel.as_ref().map(|kernel| watchdog.over(kernel as &dyn Kernel));
        let methods = Methods {
            sampler: match sampler.as_method() {
                Sampler::Point(point) => Sampler::Point(&watchdog.over(point)),
                Sampler::Region(region) => Sampler::Region(&watchdog.over(region)),
            },
            textures: &textures,
            needs: prepared.needs,
            pixel_kernel: kernel.as_ref().map(|kernel| kernel as &dyn Kernel),
        };
        let facts = PluginFacts {
            real_spp: sampler.spp(),
            shading_spp: methods.sampler.shading_spp(),
            own_weights: matches!(methods.sampler, Sampler::Region(_)),
            prepare_seconds: prepared
                .textures
                .iter()
                .fold(0.0, |sum, texture| sum + texture.seconds),
            memory_bytes: (prepared.textures.iter())
                .fold(0, |sum, texture| sum.saturating_add(texture.memory_bytes)),
        };
        Ok((watchdog.during(|| work(&methods))?, facts))
    }

    /// Goes on in the process that has these plugins, with the textures prepared. For jobs only.
    pub fn load(&self, loaded: &LoadedScene, settings: &Settings) -> JobResult<()> {
        self.set_up(loaded, settings).map(drop)
    }

    /// Loads the plugins, those that change least from cell to cell first. The filter prepares its
    /// textures before any other is loaded, so that they serve all its partners.
    fn set_up(&self, loaded: &LoadedScene, settings: &Settings) -> JobResult<Rc<PreparedTextures>> {
        self.parts()
            .filter(|part| self.filter.as_ref() != Some(part))
            .for_each(PluginRef::start_early);
        let (textures, space) = (&loaded.scene.textures, settings.colour_space());
        let prepared = match self.filter.as_ref().filter(|_| !textures.is_empty()) {
            Some(filter) => prepare(filter, textures, space)?,
            None => {
                assert!(textures.is_empty(), "a textured scene is given a filter");
                Rc::new(PreparedTextures { textures: Vec::new(), needs: Needs::NONE })
            }
        };
        for plugin_ref in
            self.pixel_kernel.iter().chain([&self.sampler]).chain(&self.temporal).chain(&self.post)
        {
            plugin_ref.load()?;
        }
        Ok(prepared)
    }
}

fn prepare(
    plugin_ref: &PluginRef,
    textures: &[Texture],
    space: ColourSpace,
) -> JobResult<Rc<PreparedTextures>> {
    // A pattern keeps its texels, so baking it before the filter is loaded serves every filter.
    for texture in textures.iter().filter(|texture| texture.pattern().is_some()) {
        aalab_worker::untimed(|| texture.image(space));
    }
    let plugins = plugin_ref.load()?;
    let keys: Vec<_> =
        textures.iter().map(|texture| (texture.content_hash(), space as u8)).collect();
    aalab_worker::keep(Digest::of(&(plugin_ref, &keys)), || {
        let filter = plugins.filter(&plugin_ref.spec)?;
        let store = &CachedLevels(Cache::shared()?);
        let prepare = |(texture, key): (&Texture, _)| {
            let rows = aalab_worker::untimed(|| texture.rows(space));
            // A level is made within reach of the filter, so no other filter may be given it.
            let key = Digest::of(&(key, aalab_worker::plugins_in_process()));
            let cache = TextureCache { store, texture_key: &key.0 };
            let wrap = texture.wrap().map(|wrap| match wrap {
                aalab_scene::Wrap::Repeat => Wrap::Repeat,
                aalab_scene::Wrap::Clamp => Wrap::Clamp,
                aalab_scene::Wrap::Mirror => Wrap::Mirror,
            });
            filter.prepare(rows, wrap, Some(cache))
        };
        let textures = textures.iter().zip(&keys).map(prepare).collect::<Result<_, _>>()?;
        Ok(PreparedTextures { textures, needs: filter.needs() })
    })
}

struct CachedLevels(&'static Cache);

impl LevelCache for CachedLevels {
    fn get(&self, key: &blake3::Hash) -> Option<Vec<u8>> {
        self.0.get_bytes("levels", Digest(*key.as_bytes()))
    }

    fn put(&self, key: &blake3::Hash, bytes: &[u8]) {
        // The filter has its level either way.
        let _ = self.0.put_bytes("levels", Digest(*key.as_bytes()), bytes);
    }
}
