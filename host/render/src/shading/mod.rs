//! Surfaces with maps, cut-outs and vertex attributes, for every integrator.
//!
//! A texture filter takes look-ups in batches, so all of this works on whole waves: [`Shader`] finds
//! what rays see and how it looks, and [`Shadows`] how much light gets through.

mod cut_outs;
mod explain;
mod frame;
mod maps;
mod points;
mod shadows;

use cut_outs::{CutOuts, Rule};
pub use points::{Point, PointRecord, base_colour};
use points::{Points, Wanted};
pub use shadows::{LightRay, Receiver, Shadows};

use crate::Pass;
use crate::lanes::*;
use crate::methods::Fault;
use crate::trace::*;

/// A wave of rays.
#[derive(Clone, Copy)]
pub struct Rays<'a> {
    pub rays: &'a Columns<RayRecord>,
    /// Read only if the setup has footprints.
    pub differentials: &'a Columns<DifferentialsRecord>,
    /// The row of each ray's sample.
    pub samples: &'a Column<u32>,
}

/// A wave of rays that is being gathered.
#[derive(Default)]
pub struct RayQueue {
    pub rays: Columns<RayRecord>,
    pub differentials: Columns<DifferentialsRecord>,
    pub samples: Columns<u32>,
}

impl RayQueue {
    pub fn view(&self) -> Rays<'_> {
        Rays { rays: &self.rays, differentials: &self.differentials, samples: &self.samples.fields }
    }

    pub fn clear(&mut self) {
        (self.rays.len, self.differentials.len, self.samples.len) = (0, 0, 0);
    }

    /// Appends lanes of `ray`, which takes the place of the packet at `row` of `from`.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        setup: &Setup,
        mask: Mask<S>,
        ray: Ray<S>,
        from: Rays,
        row: usize,
    ) {
        let simd = ray.time.simd();
        self.rays.push(mask, ray);
        self.samples.push(mask, u32::load(simd, from.samples, row));
        if setup.footprints {
            self.differentials.push(mask, from.differentials.load(simd, row));
        }
    }
}

/// What becomes of a ray at a surface that is partly transparent.
#[derive(Clone, Copy, PartialEq)]
pub enum Blending {
    /// It stops, and the caller sends the rest of it on. This is the ray's `layer`th stop, from 0.
    Layered { layer: u32 },
    /// It stops or goes on at random.
    Random,
}

/// One thread's means of finding surfaces and their looks.
pub struct Shader {
    points: Points,
    /// For cut-outs and emitters, which are looked up while `points` is in use.
    probes: Points,
    cut_outs: CutOuts,
    /// The share of each ray that its surface stops.
    pub opacities: Columns<f32>,
}

impl Shader {
    pub fn new(setup: &Setup) -> Self {
        let (cut_outs, opacities) = Default::default();
        Self { points: Points::new(setup), probes: Points::new(setup), cut_outs, opacities }
    }

    /// Those of the last [`Shader::find_points`], by the rows of its rays. A miss has none.
    #[inline(always)]
    pub fn points(&self) -> &Columns<PointRecord> {
        &self.points.points
    }

    /// Finds the first surface that each ray sees.
    pub fn find_hits(
        &mut self,
        setup: &Setup,
        context: &mut Context,
        rays: Rays,
        Step { bounce, blending, coherent }: Step,
        hits: &mut Columns<HitRecord>,
    ) -> Result<(), Fault> {
        let (rule, layer) = match blending {
            Blending::Layered { .. } if setup.settings.pass == Pass::Normal => (Rule::Mostly, 0),
            Blending::Layered { layer } => (Rule::Any, layer),
            Blending::Random => (Rule::Random, 0),
        };
        let walk = cut_outs::Walk { rule, bounce, key: mix(mix(bounce) ^ layer), coherent };
        let Self { probes, cut_outs, opacities, .. } = self;
        cut_outs.trace(setup, context, probes, rays, walk, hits, opacities)
    }

    /// Fills [`Shader::points`] for the hits that [`Shader::find_hits`] found.
    pub fn find_points(
        &mut self,
        setup: &Setup,
        context: &mut Context,
        rays: Rays,
        bounce: u32,
        hits: &Columns<HitRecord>,
    ) -> Result<(), Fault> {
        let wanted = if bounce > setup.settings.depth { Wanted::Glow } else { Wanted::All };
        self.points.find(setup, context, rays, hits, wanted, Purpose::Texture { bounce })?;
        if let Some(explained) = &mut context.explained_hits {
            let opacity = |row| Some(self.opacities.row(row));
            explained.extend(self.points.explain(setup, rays, hits, bounce, opacity));
        }
        Ok(())
    }
}

/// Where a wave's rays are on their way from the eye.
#[derive(Clone, Copy)]
pub struct Step {
    pub bounce: u32,
    pub blending: Blending,
    /// Whether the rays run side by side.
    pub coherent: bool,
}
