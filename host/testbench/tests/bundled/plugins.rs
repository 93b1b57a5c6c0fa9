//! Every built plugin, by name.

use std::sync::LazyLock;

use aalab_loader::{Interface, Library, PluginKind, Plugins, Sampler, Spec};
use aalab_plugin_api::SamplerSettings;
use aalab_render::methods::{self, SampleIds};

pub static PLUGINS: LazyLock<Plugins> = LazyLock::new(|| {
    let mut plugins = Plugins::default();
    let folder = std::fs::read_dir(aalab_builder::staged_folder());
    for entry in folder.expect("run `cargo xtask build` first") {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == std::env::consts::DLL_EXTENSION) {
            plugins.add(Library::load(&path).unwrap());
        }
    }
    plugins
});

pub fn spec(name: &str, kind: PluginKind) -> Spec {
    Spec::parse(name, kind, &PLUGINS.infos()).unwrap()
}

/// The plugins that stand for a technique. A newcomer's experiment is not held to these tests.
pub fn ids(interface: Interface) -> Vec<String> {
    let infos = PLUGINS.infos().into_iter().filter(|info| info.interface == interface);
    let mut ids: Vec<_> = infos
        .filter(|info| info.technique.as_ref() == Some(&info.id))
        .map(|info| info.id)
        .collect();
    assert!(!ids.is_empty());
    ids.sort();
    ids
}

pub fn sampler(name: &str, spp: u32, seed: u64) -> Sampler {
    let settings = SamplerSettings { spp, width: 64, height: 64, seed, frame: 0 };
    PLUGINS.sampler(&spec(name, PluginKind::Sampler), settings).unwrap()
}

pub fn point_sampler(sampler: &Sampler) -> &dyn methods::PointSampler {
    let methods::Sampler::Point(sampler) = sampler.as_method() else { panic!("a region sampler") };
    sampler
}

/// All of one pixel's points in one pair. The loader checks that they lie in [0, 1).
pub fn points(sampler: &Sampler, pair: u32, pixel: [i32; 2]) -> Vec<[f32; 2]> {
    let index: Vec<u32> = (0..sampler.spp()).collect();
    let [pixel_x, pixel_y] = pixel.map(|along| vec![along; index.len()]);
    let (mut x, mut y) = (vec![0.0; index.len()], vec![0.0; index.len()]);
    let ids = SampleIds { pixel_x: &pixel_x, pixel_y: &pixel_y, index: &index };
    point_sampler(sampler).sample(pair, ids, &mut x, &mut y).unwrap();
    x.into_iter().zip(y).map(Into::into).collect()
}

/// A square block of pixels around the origin, row by row.
pub fn pixels(side: i32) -> impl Iterator<Item = [i32; 2]> {
    (0..side * side).map(move |pixel| [pixel % side - side / 2, pixel / side - side / 2])
}
