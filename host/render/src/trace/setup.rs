//! The fixed facts of a render.

use aalab_scene::Camera;

use super::{CameraRays, Ray, ShadowMap};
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
    /// By lamp, and then by equal parts of the shutter. A lamp that casts no shadow has none. Empty
    /// where shadows are traced by rays.
    pub shadow_maps: Vec<Vec<ShadowMap>>,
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
        }
    }

    #[inline(always)]
    pub fn has_shadow_maps(&self) -> bool {
        !self.shadow_maps.is_empty()
    }

    /// Whether any read of a shadow map needs a point from the sampler.
    pub fn jitters_shadows(&self) -> bool {
        let has_jitter = self.settings.shadow_maps.is_some_and(|mapping| mapping.jitter > 0.0);
        has_jitter && self.shadow_maps.iter().any(|maps| !maps.is_empty())
    }

    /// [`ShadowMap::lit`] for the maps of the `lamp`th lamp.
    #[inline(always)]
    pub fn lit_by_map<S: Simd>(
        &self,
        lamp: usize,
        ray: &Ray<S>,
        normal: Vector<S>,
        square: [Real<S>; 2],
        active: Mask<S>,
    ) -> Mask<S> {
        let (maps, mut lit) = (&self.shadow_maps[lamp], active);
        let part = (ray.time * maps.len() as f32).floor().min(maps.len() as f32 - 1.0);
        for (index, map) in maps.iter().enumerate() {
            let own = active & part.eq(index as f32);
            if own.any() {
                let shows = outlined!(normal.simd(), map.lit(self.world, ray, normal, square, own));
                lit = lit & (shows | !own);
            }
        }
        lit
    }
}
