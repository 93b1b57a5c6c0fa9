//! The fixed facts of a render.

use aalab_scene::Camera;

use super::CameraRays;
use crate::methods::{Methods, Sampler};
use crate::{Settings, World};

/// What every wave of a render shares.
pub struct Setup<'a> {
    pub world: &'a World,
    pub settings: &'a Settings,
    pub methods: &'a Methods<'a>,
    pub camera: CameraRays,
    /// Whether rays carry differentials.
    pub footprints: bool,
    pub guides: bool,
    /// Whether [`Context::first_hits`](super::Context::first_hits) is filled.
    pub first_hits: bool,
}

impl<'a> Setup<'a> {
    pub fn new(
        world: &'a World,
        camera: &Camera,
        settings: &'a Settings,
        methods: &'a Methods<'a>,
    ) -> Self {
        assert_eq!(methods.textures.len(), world.texture_sizes.len(), "one filter per texture");
        Self { first_hits: false, ..Self::for_visibility(world, camera, settings, methods) }
    }

    /// For finding first hits alone, which takes no textures.
    pub fn for_visibility(
        world: &'a World,
        camera: &Camera,
        settings: &'a Settings,
        methods: &'a Methods<'a>,
    ) -> Self {
        let spp = match methods.sampler {
            Sampler::Point(sampler) => sampler.spp(),
            Sampler::Region(sampler) => sampler.spp(),
        };
        let camera = CameraRays::new(camera, world.origin, settings, spp);
        let footprints = methods.needs.footprint && !methods.textures.is_empty();
        Self { world, settings, methods, camera, footprints, guides: false, first_hits: true }
    }
}
