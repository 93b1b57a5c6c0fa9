//! The fixed facts of a render.

use aalab_scene::Camera;

use super::{CameraRays, LampShadows, Ray, Swept};
use crate::lanes::{Mask, Real, Simd, Vector, outlined};
use crate::methods::{Methods, Sampler, Shading};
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
    /// Whether depth and motion are gathered.
    pub planes: bool,
    pub shading: Shading,
    /// Whether [`Context::first_hits`](super::Context::first_hits) is filled.
    pub first_hits: bool,
    /// By lamp. Empty where all shadows are traced by rays.
    pub shadow_maps: Vec<LampShadows>,
    pub swept: Swept,
}

impl<'a> Setup<'a> {
    pub fn new(
        world: &'a World,
        camera: &Camera,
        settings: &'a Settings,
        methods: &'a Methods<'a>,
    ) -> Self {
        assert_eq!(methods.textures.len(), world.textures.len(), "one filter per texture");
        let setup = Self::for_visibility(world, camera, settings, methods);
        Self { first_hits: setup.shading == Shading::PerPrimitive, ..setup }
    }

    /// For finding first hits alone, which takes no textures.
    pub fn for_visibility(
        world: &'a World,
        camera: &Camera,
        settings: &'a Settings,
        methods: &'a Methods<'a>,
    ) -> Self {
        let shading = match methods.sampler {
            Sampler::Point(sampler) => sampler.shading(),
            Sampler::Region(_) => Shading::PerSample,
        };
        let camera = CameraRays::new(camera, world.origin, settings, methods.sampler.shading_spp());
        let footprints = methods.needs.footprint && !methods.textures.is_empty();
        Self {
            world,
            settings,
            methods,
            camera,
            footprints,
            guides: false,
            planes: false,
            shading,
            first_hits: true,
            shadow_maps: Vec::new(),
            swept: Swept::default(),
        }
    }

    #[inline(always)]
    pub fn has_shadow_maps(&self) -> bool {
        !self.shadow_maps.is_empty()
    }

    /// Whether any read of a shadow map needs a point from the sampler.
    pub fn jitters_shadows(&self) -> bool {
        let has_jitter = self.settings.shadow_maps.is_some_and(|mapping| mapping.jitter > 0.0);
        has_jitter && self.shadow_maps.iter().any(|lamp| matches!(lamp, LampShadows::Map(_)))
    }

    /// Of the active lanes, those that the `lamp`th lamp's map shows to be lit, and those that need
    /// their ray traced. The rest is as in [`ShadowMap::lit`](super::ShadowMap::lit).
    #[inline(always)]
    pub fn read_shadow_map<S: Simd>(
        &self,
        lamp: usize,
        (ray, distance): (&Ray<S>, Real<S>),
        normal: Vector<S>,
        square: [Real<S>; 2],
        active: Mask<S>,
    ) -> [Mask<S>; 2] {
        let none = Mask::splat(normal.simd(), false);
        match &self.shadow_maps[lamp] {
            LampShadows::Map(map) if active.any() => outlined!(normal.simd(), {
                let traced = active & self.swept.is_crossed(ray, distance);
                [map.lit(ray, normal, square, active & !traced), traced]
            }),
            LampShadows::Rays => [none, active],
            _ => [active, none],
        }
    }
}
