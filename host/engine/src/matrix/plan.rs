//! What a run will render, worked out and checked before anything is written.

use aalab_loader::{Domain, PluginKind, Spec};
use aalab_render::Settings;
use aalab_results::{BrokenLibrary, CellKey, Shard, Sweep};
use aalab_scene::{Integrator, limits};
use aalab_store::Digest;
use anyhow::{Result, ensure};

use super::cell::RenderCell;
use super::publish;
use super::spec::RunSpec;
use super::target::TargetKey;
use crate::catalogue::{Catalogue, PluginRef};
use crate::failure::PluginFailure;
use crate::loaded_scene::{SceneFacts, SceneSource};
use crate::plugin_set::PluginSet;
use crate::scene_list::NamedScene;
use crate::truth::PrepareTruth;
use crate::truth::ideal::PrepareIdeal;
use crate::truth::store::{Kind, Store};
use crate::{light_2d, scene_list, shard, sweep, truth};

const MOST_CELLS: usize = 100_000;
/// Ground truth takes at least this many times the samples of any cell.
const TRUTH_MARGIN: u32 = 8;
/// Scoring and encoding a cell cost about as much as tracing this many samples per pixel.
const SCORING_COST: f64 = 4.0;
/// The cost of a path-traced sample, in samples of the Whitted tracer.
const PATH_COST: f64 = 6.0;

pub struct Plan {
    /// Shared by the shards of one run, and by no other run.
    pub id: Digest,
    pub scenes: Vec<PlannedScene>,
    pub samplers: Vec<PlannedPlugin>,
    pub filters: Vec<PlannedPlugin>,
    pub posts: Vec<PlannedPlugin>,
    /// Those that only sequences use.
    pub in_motion: Vec<PlannedPlugin>,
    pub pixel_kernel: Option<PluginRef>,
    /// For the board of pixel kernels.
    pub kernels: Vec<PlannedPlugin>,
    pub partners: Partners,
    pub spp: Vec<u32>,
    /// Those of this shard, by scene and then by filter, so that neighbours share their set-up.
    pub renders: Vec<Render>,
}

pub struct PlannedScene {
    pub name: String,
    pub argument: String,
    pub source: SceneSource,
    pub facts: SceneFacts,
    pub settings: Settings,
    /// Of the scene with its settings.
    pub hash: Digest,
    pub truth: PrepareTruth,
    /// A path-traced scene has none.
    pub ideal: Option<PrepareIdeal>,
    /// Without cells it counts only for the boards that have renders of their own.
    pub has_cells: bool,
}

impl PlannedScene {
    /// What its boards are scored against.
    pub fn target(&self) -> TargetKey {
        self.ideal
            .as_ref()
            .map_or(TargetKey::Truth(self.truth.key), |ideal| TargetKey::Ideal(ideal.key))
    }

    /// Of the scene with its move and its settings.
    pub fn hash_in_motion(&self) -> String {
        Digest::of(&(self.hash, self.facts.sequence_hash)).to_string()
    }

    /// The start of the names of a render's files, from its sampler, filter and post-process.
    pub fn file_stem(&self, plugins: [Option<&PlannedPlugin>; 3], spp: u32) -> String {
        let spp = format!("{spp}spp");
        let names = plugins.into_iter().flatten().map(|plugin| &*plugin.name);
        publish::file_stem(
            &[&*self.name].into_iter().chain(names).chain([&*spp]).collect::<Vec<_>>(),
        )
    }
}

/// The plugins that boards hold fixed, whoever else is entered. A board does without a missing one.
pub struct Partners {
    /// Gives filters one ray through each pixel's centre.
    pub centred: Option<PlannedPlugin>,
    /// Gives samplers textures that are not prefiltered.
    pub unfiltered: Option<PlannedPlugin>,
    /// These two make the render by which the budget of time is set.
    pub plain_sampler: Option<PlannedPlugin>,
    pub plain_filter: Option<PlannedPlugin>,
}

impl Partners {
    fn new(catalogue: &Catalogue) -> Self {
        let find =
            |kind, name: &str| planned_plugins(catalogue, kind, &[name.to_owned()]).ok()?.pop();
        Self {
            centred: find(PluginKind::Sampler, "grid"),
            unfiltered: find(PluginKind::Filter, "bilinear"),
            plain_sampler: find(PluginKind::Sampler, "stratified"),
            plain_filter: find(PluginKind::Filter, "trilinear"),
        }
    }

    fn all(&self) -> impl Iterator<Item = &PlannedPlugin> {
        [&self.centred, &self.unfiltered, &self.plain_sampler, &self.plain_filter]
            .into_iter()
            .flatten()
    }
}

/// A plugin in the matrix. One that did not build or load keeps its place, and fails there.
pub struct PlannedPlugin {
    pub name: String,
    pub kind: PluginKind,
    pub plugin_ref: Result<PluginRef, BrokenLibrary>,
    /// The contract check that it failed, which fails its cells too.
    pub failed_check: Option<PluginFailure>,
}

impl PlannedPlugin {
    pub fn loaded(&self) -> Result<&PluginRef, PluginFailure> {
        if let Some(failure) = &self.failed_check {
            return Err(failure.clone());
        }
        let blamed = || Some(self.name.clone());
        self.plugin_ref
            .as_ref()
            .map_err(|broken| PluginFailure { blamed: blamed(), ..broken.into() })
    }
}

/// One distinct picture, by indices into the plan's lists. The boards' tasks go with these, so a scene
/// with no cells has one for each sampler and each filter too.
#[derive(Clone, Copy)]
pub struct Render {
    pub scene: usize,
    pub sampler: usize,
    /// `None` in a scene with no texture, where the cells of all filters share the picture.
    pub filter: Option<usize>,
    pub post: Option<usize>,
    pub spp: u32,
}

impl Render {
    /// Whether it is the first of its scene and count.
    pub fn is_first(&self) -> bool {
        self.sampler == 0 && self.filter.unwrap_or(0) == 0 && self.post.is_none()
    }
}

impl Plan {
    pub fn new(spec: &RunSpec, catalogue: &Catalogue) -> Result<Self> {
        let samplers = planned_plugins(catalogue, PluginKind::Sampler, &spec.samplers)?;
        let filters = planned_plugins(catalogue, PluginKind::Filter, &spec.filters)?;
        let posts = match &spec.posts[..] {
            [] => Vec::new(),
            names => planned_plugins(catalogue, PluginKind::Post, names)?,
        };
        let pixel_kernel =
            spec.overrides.kernel().map(|text| catalogue.resolve(PluginKind::Kernel, text));
        let pixel_kernel = pixel_kernel.transpose()?;
        let mut kernels = match planned_plugins(catalogue, PluginKind::Kernel, &spec.kernels) {
            Err(_) if spec.kernels.is_empty() => Vec::new(),
            kernels => kernels?,
        };
        if let Some(own) = &pixel_kernel
            && kernels.iter().all(|kernel| kernel.name != own.to_string())
        {
            kernels.extend(planned_plugins(catalogue, PluginKind::Kernel, &[own.to_string()])?);
        }
        let partners = Partners::new(catalogue);
        let mut spp = spec.spp.clone();
        spp.sort_unstable();
        spp.dedup();
        let named = scene_list::expand(&spec.scenes)?;
        let factors = [named.len(), samplers.len(), filters.len(), posts.len() + 1, spp.len()];
        let cells = factors.into_iter().fold(1, usize::saturating_mul);
        ensure!(
            cells <= MOST_CELLS,
            "this run has {cells} cells, past the limit of {MOST_CELLS}; give it fewer scenes, plugins or sample counts"
        );

        let most_spp = spp.last().copied().unwrap_or(1);
        let least_spp = if spec.is_draft { truth::DRAFT_SPP } else { truth::LEAST_SPP };
        let truth_spp =
            spec.truth_spp.unwrap_or((TRUTH_MARGIN * most_spp).clamp(least_spp, limits::SPP));
        let (store, ideals) = (Store::open(Kind::Truth)?, Store::open(Kind::Ideal)?);
        let is_everything =
            spec.scenes.is_empty() && spec.samplers.is_empty() && spec.filters.is_empty();
        let plan_scene = |NamedScene { name, path, argument }| {
            let mut source = spec.overrides.source(path);
            let mut facts = SceneFacts::of(&source.load()?);
            facts.notices.iter().for_each(|notice| log::warn!("{notice}"));
            let settings = spec.overrides.apply(facts.settings(spec.size), &facts, &source.path)?;
            light_2d::settle(&mut source, &mut facts, &settings)?;
            // A plugin may change its worker's working directory.
            source.path = std::path::absolute(&source.path)?;
            source.expected_hash = Some(facts.hash);
            let truth =
                PrepareTruth::new(&source, settings, pixel_kernel.clone(), truth_spp, &store)?;
            let ideal = (!settings.integrator.traces_paths())
                .then(|| PrepareIdeal::new(&source, settings, truth_spp, &ideals));
            let hash = picture_hash(facts.hash, settings);
            let filters_linear_light =
                facts.is_textured && settings.integrator != Integrator::Whitted;
            Ok(PlannedScene {
                // Every pair on these would add half to the default run's time and size. In two
                // dimensions, cells would only repeat the board.
                has_cells: !(is_everything && (filters_linear_light || settings.is_light_2d())),
                name,
                argument,
                source,
                facts,
                settings,
                hash,
                truth,
                ideal: ideal.transpose()?,
            })
        };
        let scenes = named.into_iter().map(plan_scene).collect::<Result<Vec<_>>>()?;

        let plugins =
            [&samplers, &filters, &posts, &kernels].into_iter().flatten().chain(partners.all());
        let plugins: Vec<_> =
            plugins.map(|plugin| (&plugin.name, plugin.plugin_ref.as_ref().ok())).collect();
        let pictures: Vec<_> = scenes
            .iter()
            .map(|scene| (&scene.name, scene.settings, scene.truth.key, scene.has_cells))
            .collect();
        let switches = (
            spec.analyses_plugins,
            spec.baseline.is_some(),
            spec.rank_by,
            &spec.boards,
            spec.split_scenes,
        );
        let id = Digest::of(&(plugins, pictures, &spp, spec.seeds, switches));
        let mut plan = Self {
            id,
            scenes,
            samplers,
            filters,
            posts,
            in_motion: Vec::new(),
            pixel_kernel,
            kernels,
            partners,
            spp,
            renders: Vec::new(),
        };
        let by_scene: Vec<_> = (0..plan.scenes.len()).map(|scene| plan.renders_of(scene)).collect();
        plan.renders = match spec.shard {
            Some(shard) => plan.share(&by_scene, shard, spec.seeds),
            None => by_scene.concat(),
        };
        Ok(plan)
    }

    pub fn plugins(&self) -> impl Iterator<Item = &PlannedPlugin> {
        [&self.samplers, &self.filters, &self.posts, &self.in_motion].into_iter().flatten()
    }

    pub fn sweeps(&self) -> Vec<Sweep> {
        let loaded = self.plugins().chain(&self.kernels).flat_map(|plugin| &plugin.plugin_ref);
        sweep::among(loaded.map(|plugin| (plugin.kind, &plugin.spec)))
    }

    pub fn plugins_mut(&mut self) -> impl Iterator<Item = &mut PlannedPlugin> {
        let Partners { centred, unfiltered, plain_sampler, plain_filter } = &mut self.partners;
        let partners = [centred, unfiltered, plain_sampler, plain_filter].into_iter().flatten();
        let lists = [&mut self.samplers, &mut self.filters, &mut self.posts, &mut self.kernels];
        lists.into_iter().flatten().chain(&mut self.in_motion).chain(partners)
    }

    /// Whether this pair's render is the one that its filter's own tasks go with.
    pub fn stands_for_filter(&self, sampler: usize, filter: Option<usize>) -> bool {
        filter.is_some_and(|filter| sampler == filter % self.samplers.len())
    }

    pub fn stands_for_sampler(&self, sampler: usize, filter: Option<usize>) -> bool {
        filter.is_none_or(|filter| filter == sampler % self.filters.len())
    }

    fn renders_of(&self, scene: usize) -> Vec<Render> {
        let is_textured = self.scenes[scene].facts.is_textured;
        let filters =
            if is_textured { (0..self.filters.len()).map(Some).collect() } else { vec![None] };
        let mut renders = Vec::new();
        for filter in filters {
            for sampler in 0..self.samplers.len() {
                let stands_for_one = self.stands_for_filter(sampler, filter)
                    || self.stands_for_sampler(sampler, filter);
                if !self.scenes[scene].has_cells && !stands_for_one {
                    continue;
                }
                for post in std::iter::once(None).chain((0..self.posts.len()).map(Some)) {
                    renders.extend(self.spp.iter().map(|&spp| Render {
                        scene,
                        sampler,
                        filter,
                        post,
                        spp,
                    }));
                }
            }
        }
        renders
    }

    /// One shard's renders. Each scene is spread over all shards, which evens out errors in its
    /// estimated cost. If its truth must be rendered, it goes to as few shards as will do instead.
    fn share(&self, by_scene: &[Vec<Render>], shard: Shard, seeds: u32) -> Vec<Render> {
        let sample_cost = |scene: &PlannedScene| match scene.settings.integrator {
            Integrator::Whitted | Integrator::Direct => 1.0,
            Integrator::Path | Integrator::Light2d => PATH_COST,
        };
        let cost = |render: &Render| {
            SCORING_COST
                + sample_cost(&self.scenes[render.scene]) * f64::from(render.spp) * f64::from(seeds)
        };
        let fair = by_scene.iter().flatten().map(cost).sum::<f64>() / f64::from(shard.count);
        let mut batches: Vec<(f64, Vec<Render>)> = Vec::new();
        for (scene, renders) in self.scenes.iter().zip(by_scene) {
            let costs: Vec<f64> = renders.iter().map(cost).collect();
            let (count, truth_cost) = match scene.truth.spp_to_render() {
                Some(spp) => (
                    (costs.iter().sum::<f64>() / fair).ceil() as u32,
                    sample_cost(scene) * f64::from(spp),
                ),
                None => (shard.count, 0.0),
            };
            for batch in shard::partition(count.clamp(1, shard.count), &costs)
                .iter()
                .filter(|batch| !batch.is_empty())
            {
                let batch: Vec<_> = batch.iter().map(|index| renders[*index]).collect();
                batches.push((truth_cost + batch.iter().map(cost).sum::<f64>(), batch));
            }
        }
        let costs: Vec<_> = batches.iter().map(|(cost, _)| *cost).collect();
        shard::select(shard, &costs)
            .into_iter()
            .flat_map(|batch| batches[batch].1.clone())
            .collect()
    }

    /// The filters whose cells show this render.
    pub fn filters_of(&self, render: &Render) -> &[PlannedPlugin] {
        match render.filter {
            _ if !self.scenes[render.scene].has_cells => &[],
            Some(filter) => &self.filters[filter..=filter],
            None => &self.filters,
        }
    }

    /// The job for a render, unless one of its plugins did not build or load.
    pub fn job(&self, render: &Render, seeds: u32) -> Result<RenderCell, PluginFailure> {
        let loaded = |plugin: &PlannedPlugin| plugin.loaded().cloned();
        let scene = &self.scenes[render.scene];
        Ok(RenderCell {
            source: scene.source.clone(),
            settings: scene.settings,
            plugin_set: PluginSet {
                sampler: loaded(&self.samplers[render.sampler])?,
                filter: render.filter.map(|filter| loaded(&self.filters[filter])).transpose()?,
                pixel_kernel: self.pixel_kernel.clone(),
                temporal: None,
                post: render.post.map(|post| loaded(&self.posts[post])).transpose()?,
                spp: render.spp,
            },
            seeds,
            truth: scene.truth.key,
            target: scene.target(),
        })
    }

    /// The key of the cell that shows `render` under `filter`.
    pub fn key(&self, render: &Render, filter: &PlannedPlugin) -> CellKey {
        CellKey {
            scene: self.scenes[render.scene].name.clone(),
            sampler: self.samplers[render.sampler].name.clone(),
            filter: filter.name.clone(),
            post: render.post.map(|post| self.posts[post].name.clone()),
            spp: render.spp,
        }
    }

    /// The start of the names of a render's files.
    pub fn file_stem(&self, render: &Render) -> String {
        let (filter, post) =
            (render.filter.map(|at| &self.filters[at]), render.post.map(|at| &self.posts[at]));
        self.scenes[render.scene]
            .file_stem([Some(&self.samplers[render.sampler]), filter, post], render.spp)
    }
}

/// The plugins named, each once, or all of the kind if none is.
pub fn planned_plugins(
    catalogue: &Catalogue,
    kind: PluginKind,
    names: &[String],
) -> Result<Vec<PlannedPlugin>> {
    let names = sweep::expand(names, kind, catalogue)?;
    let mut names: Vec<&str> = names.iter().map(String::as_str).collect();
    let is_default = names.is_empty();
    if is_default {
        let loaded = catalogue.plugins().into_iter().filter(|(info, _)| !info.needs_file());
        let loaded = loaded.map(|(info, _)| (info.kind(), &*info.id));
        let unbuilt = catalogue.unbuilt.iter().map(|(lost, _)| (lost.kind, &*lost.id));
        names.extend(loaded.chain(unbuilt).filter(|(found, _)| *found == kind).map(|(_, id)| id));
        names.sort_unstable();
    }
    let mut planned_plugins: Vec<PlannedPlugin> = Vec::new();
    for name in names.into_iter().filter(|name| !name.is_empty()) {
        let plugin_ref = match (catalogue.resolve(kind, name), lacking(catalogue, name)) {
            (Ok(plugin_ref), _) => Ok(plugin_ref),
            (Err(_), Some(broken)) => Err(broken.clone()),
            // Nobody typed this name, so the fault lies in what the plugin says of itself.
            (Err(error), None) if is_default && error.is::<aalab_loader::SpecError>() => {
                Err(BrokenLibrary {
                    name: name.to_owned(),
                    reason: format!("cannot be used with its defaults: {error}"),
                    ..BrokenLibrary::default()
                })
            }
            (Err(error), None) => return Err(error),
        };
        let name = plugin_ref.as_ref().map_or(name.to_owned(), ToString::to_string);
        if planned_plugins.iter().all(|earlier| earlier.name != name) {
            planned_plugins.push(PlannedPlugin { name, kind, plugin_ref, failed_check: None });
        }
    }
    ensure!(!planned_plugins.is_empty(), "there is no {kind} to run");
    Ok(planned_plugins)
}

/// The broken library that would have held this plugin, or a kernel that it needs.
fn lacking<'a>(catalogue: &'a Catalogue, name: &str) -> Option<&'a BrokenLibrary> {
    let Some((info, _)) = catalogue.find(&Spec::id_of(name)) else {
        return catalogue.broken_library_of(name);
    };
    let mut kernels = info.parameters.iter().filter(|parameter| parameter.domain == Domain::Kernel);
    kernels.find_map(|parameter| {
        let given =
            name.split(':').find_map(|part| part.strip_prefix(&parameter.name)?.strip_prefix('='));
        catalogue.broken_library_of(given.unwrap_or(&parameter.default))
    })
}

/// The hash of a scene with its settings, by which a baseline knows that it is the same picture.
fn picture_hash(scene: Digest, settings: Settings) -> Digest {
    Digest::of(&(scene, truth::settings_of(settings)))
}
