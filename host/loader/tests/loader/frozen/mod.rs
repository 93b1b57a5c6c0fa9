//! The stability promise: a library built against the first header goes on giving these answers.

use std::path::Path;
use std::sync::LazyLock;

use aalab_loader::*;
use aalab_render::methods::{
    FaultKind, Lookups, PointSampler as _, PreparedTexture, Region, SampleIds,
};
use aalab_render::{Frame, Guides, Picture};
use aalab_scene::{ColourSpace, Image};

use crate::{compile, spec};

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/loader/frozen");
    Library::load(&compile("frozen", folder.join("frozen.c"), &folder, &[])).unwrap()
});

const SETTINGS: SamplerSettings =
    SamplerSettings { spp: 4, width: 10, height: 20, seed: 7 << 32, frame: 0 };

fn plugins() -> Plugins {
    let mut plugins = Plugins::default();
    plugins.add(LIBRARY.clone());
    plugins
}

#[test]
fn its_description_is_read_and_the_unknown_interface_skipped() {
    let info = LIBRARY.info();
    let kinds: Vec<_> =
        info.plugins.iter().map(|info| format!("{} {}", info.kind(), info.id)).collect();
    assert_eq!(
        kinds,
        ["sampler echo", "sampler centre", "filter mean", "kernel flat", "post deepen"]
    );
    assert_eq!(info.notices[0], "`echo`: skipped the unknown interface `never/1`");
    let echo = &info.plugins[0];
    let texts =
        [&echo.technique, &echo.source, &echo.weakness].map(|text| text.as_deref().unwrap());
    assert_eq!((&*echo.summary, texts), ("Summary", ["technique", "Source", "Weakness"]));
    assert_eq!(echo.parameters[0].domain, Domain::Integer { minimum: 0.0, maximum: 9.0 });
    let stored = serde_json::to_string(info).unwrap();
    assert_eq!(serde_json::from_str::<LibraryInfo>(&stored).unwrap(), *info);
}

#[test]
fn its_sampler_gets_every_setting() {
    let plugins = plugins();
    let spec = spec(&plugins, PluginKind::Sampler, "echo:extra=3");
    let Ok(Sampler::Point(sampler)) = plugins.sampler(&spec, SETTINGS) else { panic!() };
    assert_eq!((sampler.spp(), sampler.pairs()), (5, 2));
    let (mut x, mut y) = ([0.0], [0.0]);
    let ids = SampleIds { pixel_x: &[-1], pixel_y: &[3], index: &[2] };
    sampler.sample(1, ids, &mut x, &mut y).unwrap();
    assert_eq!([x[0], y[0]], [61.0 / 256.0, 229.0 / 256.0]);

    let fault = plugins.sampler(&spec, SamplerSettings { spp: 3, ..SETTINGS }).err().unwrap();
    assert_eq!((fault.kind, &*fault.message), (FaultKind::Unsupported, "not three"));
}

#[test]
fn its_region_sampler_gets_colours_and_gives_weights() {
    let plugins = plugins();
    let sampler = plugins.sampler(&spec(&plugins, PluginKind::Sampler, "centre"), SETTINGS);
    let Ok(Sampler::Region(sampler)) = sampler else { panic!() };
    let region = Region { x: 4, y: 4, width: 3, height: 1 };
    let trace = RegionRun::record(&sampler, region, 2, |[x, y]| x * y).unwrap();
    assert_eq!(trace.positions, [[1.5, 0.5]]);
    assert_eq!(trace.weights, [0, 1, 2].map(|pixel| (0, pixel, 1.75)));
}

#[test]
fn its_filter_resamples_with_its_kernel() {
    let plugins = plugins();
    let filter = plugins.filter(&spec(&plugins, PluginKind::Filter, "mean")).unwrap();
    let texels = [0.0, 0.25, 0.5, 0.75].map(|value| [value, 2.0 * value, 0.0, 1.0]).to_vec();
    let image = Image { width: 2, height: 2, texels };
    let prepared = filter.prepare(&image, [Wrap::Clamp, Wrap::Mirror], None).unwrap();
    assert_eq!((prepared.memory_bytes, filter.needs().random), (16, true));
    let [u, v, du_dx, dv_dx, du_dy, dv_dy, x, y] =
        &[1, 2, 3, 4, 5, 6, 7, 8].map(|n| [n as f32 / 64.0]);
    let mut rgb = [[0.0]; 3];
    let lookups = Lookups { u, v, du_dx, dv_dx, du_dy, dv_dy, random: Some([x, y]) };
    prepared.lookup(&lookups, rgb.each_mut().map(|channel| &mut channel[..])).unwrap();
    // 204 is the sum of the first eight squares, which any other order of the fields would lower.
    assert_eq!(rgb, [[0.375], [6.5], [204.0 / 64.0]]);
}

#[test]
fn its_post_process_runs_at_either_stage() {
    let plugins = plugins();
    let pixels = vec![[0.0, 0.5, 2.0], [0.001, 0.0, 0.0]];
    let frame = Frame {
        picture: Picture { width: 2, height: 1, space: ColourSpace::Linear, pixels },
        rays: 2,
        lookups: 0,
        timing: Default::default(),
        guides: Some(Guides { depth: vec![0.0, 0.5], ..Default::default() }),
        ray_counts: None,
    };
    let apply = |text| {
        plugins.post(&spec(&plugins, PluginKind::Post, text)).unwrap().apply(&frame).unwrap()
    };
    assert_eq!(apply("deepen").pixels, [[0.0, 0.5, 2.0], [0.501, 0.5, 0.5]]);
    // On the screen 2 is clamped, and 0.5 is 0.21404 in linear light.
    let shown = apply("deepen:stage=display").pixels;
    for (actual, expected) in [(shown[0][1], 0.5), (shown[0][2], 1.0), (shown[1][1], 0.21404)] {
        assert!((actual - expected).abs() < 1e-5, "{shown:?}");
    }
}
