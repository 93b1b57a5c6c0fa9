//! The stability promise, for a library built against the first header that had sequences.

use std::path::Path;
use std::sync::LazyLock;

use aalab_loader::*;
use aalab_render::methods::{FaultKind, PointSampler as _, SampleIds, Shading};
use aalab_render::{Frame, Lens, MotionPlanes, Picture};
use aalab_scene::ColourSpace;

use crate::{compile, spec};

static PLUGINS: LazyLock<Plugins> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/loader/frozen_sequences");
    let library = compile("frozen-sequences", folder.join("frozen.c"), &folder, &[]);
    let mut plugins = Plugins::default();
    plugins.add(Library::load(&library).unwrap());
    plugins
});

fn frame(space: ColourSpace) -> (Frame, MotionPlanes) {
    let pixels = vec![[0.0, 0.25, 0.0], [0.0, 3.0, 0.0]];
    let frame = Frame {
        picture: Picture { width: 2, height: 1, space, pixels },
        rays: 2,
        lookups: 0,
        timing: Default::default(),
        guides: None,
        ray_counts: None,
    };
    let planes = MotionPlanes {
        view_depth: vec![1.0, 4.0],
        previous_depth: vec![10.0, 20.0],
        motion: vec![[1.5, 9.0], [-2.0, 9.0]],
        shutter_motion: vec![[9.0, 5.0], [9.0, -6.0]],
        lens: Lens { focal_pixels: 100.0, radius: 0.5, focus_distance: 2.0 },
    };
    (frame, planes)
}

#[test]
fn its_sampler_knows_the_frame_and_asks_for_multisampling() {
    let spec = spec(&PLUGINS, PluginKind::Sampler, "frozen-sampler");
    let settings = SamplerSettings { spp: 4, width: 2, height: 1, seed: 0, frame: 3 };
    let Ok(Sampler::Point(sampler)) = PLUGINS.sampler(&spec, settings) else { panic!() };
    let (mut x, mut y) = ([0.0], [0.0]);
    let ids = SampleIds { pixel_x: &[0], pixel_y: &[0], index: &[0] };
    sampler.sample(0, ids, &mut x, &mut y).unwrap();
    assert_eq!((x, sampler.shading()), ([3.0 / 16.0], Shading::PerPrimitive));
    assert_eq!(PLUGINS.fits_first_release(&spec).unwrap_err().kind, FaultKind::Unsupported);
}

#[test]
fn its_post_process_stands_in_and_is_told_the_lens() {
    let post = PLUGINS.post(&spec(&PLUGINS, PluginKind::Post, "frozen-post")).unwrap();
    assert_eq!(post.stands_in(), StandsIn { depth_of_field: false, motion_blur: true });
    assert!(post.needs_motion_planes() && !post.needs_guides());
    for (space, number) in [(ColourSpace::Linear, 1.0), (ColourSpace::Stored, 2.0)] {
        let (frame, planes) = frame(space);
        let picture = post.apply_with(&frame, Some(&planes)).unwrap();
        assert_eq!(picture.pixels, [[5.0, 25.0, number], [-6.0, -12.5, number]]);
        assert_eq!(post.apply(&frame).unwrap_err().kind, FaultKind::Unsupported);
    }
}

#[test]
fn its_temporal_method_gets_its_history_back_until_a_cut() {
    let spec = spec(&PLUGINS, PluginKind::Temporal, "frozen-temporal:bias=-1.5");
    let (temporal, (frame, planes)) =
        (PLUGINS.temporal(&spec).unwrap(), frame(ColourSpace::Linear));
    assert_eq!(temporal.mip_bias(), -1.5);
    assert_eq!(
        [0, 4].map(|number| temporal.jitter(number).unwrap()),
        [[-0.5, 0.125], [0.5, 0.125]]
    );
    let resolve =
        |number, history| temporal.resolve(number, &frame, Some(&planes), history).unwrap();
    let (first, history) = resolve(2, None);
    assert_eq!(first.pixels, [[0.25, 1.5, 2010.125], [3.0, -2.0, 2020.125]]);
    assert_eq!(history, History { age: 1, values: vec![0.25, 3.0, 1.5, -2.0] });
    assert_eq!(resolve(3, Some(&history)).0.pixels, [[0.5, 3.0, 3110.375], [6.0, -4.0, 3120.375]]);
    assert_eq!(resolve(4, None).0.pixels, [[0.25, 1.5, 4010.625], [3.0, -2.0, 4020.625]]);
}
