//! A frame that would let a post-process overrun its planes never reaches it.

use aalab_loader::PluginKind;
use aalab_render::{Frame, Guides, Picture, Timing};
use aalab_scene::ColourSpace;

use crate::{bundled, spec};

/// Denoises a frame that claims to be 8x8.
fn apply(pixels: usize, depths: usize) {
    let plane = vec![[0.5; 3]; pixels];
    let (variance, albedo, normal) = (plane.clone(), plane.clone(), plane.clone());
    let frame = Frame {
        picture: Picture { width: 8, height: 8, space: ColourSpace::Linear, pixels: plane },
        rays: 64,
        lookups: 0,
        timing: Timing::default(),
        guides: Some(Guides { variance, albedo, normal, depth: vec![1.0; depths] }),
        ray_counts: None,
    };
    let plugins = bundled(&["nl-means"]);
    plugins.post(&spec(&plugins, PluginKind::Post, "nl-means")).unwrap().apply(&frame).unwrap();
}

#[test]
#[should_panic = "the size is the picture's"]
fn too_few_pixels_are_refused() {
    apply(4, 4);
}

#[test]
#[should_panic = "`depth` covers the picture"]
fn a_short_guide_is_refused() {
    apply(64, 4);
}
