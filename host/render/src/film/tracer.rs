//! One thread's integrator, with its working state.

use aalab_scene::Integrator;

use super::PixelRuns;
use super::multisampling::Multisampler;
use crate::direct::Direct;
use crate::methods::{Fault, Shading};
use crate::path::PathTracer;
use crate::trace::{Context, Setup};
use crate::whitted::Whitted;

enum Engine<'a> {
    Whitted(Box<Whitted<'a>>),
    Path(Box<PathTracer<'a>>),
    Direct(Box<Direct<'a>>),
}

pub struct Tracer<'a> {
    pub context: Context,
    /// The samples traced since this was last taken.
    pub shaded: u64,
    /// Made when it is first needed.
    multisampler: Option<Box<Multisampler>>,
    engine: Engine<'a>,
}

impl<'a> Tracer<'a> {
    pub fn new(setup: &'a Setup<'a>) -> Self {
        let engine = match setup.settings.integrator_of_pass() {
            // The course's picture of normals carries no light, so one integrator serves it for all.
            _ if setup.settings.normals_only => Engine::Whitted(Box::new(Whitted::new(setup))),
            Integrator::Whitted => Engine::Whitted(Box::new(Whitted::new(setup))),
            Integrator::Path => Engine::Path(Box::new(PathTracer::new(setup))),
            // The 2D light tracer has no camera rays. What they would meet is lit directly.
            Integrator::Direct | Integrator::Light2d => {
                Engine::Direct(Box::new(Direct::new(setup)))
            }
        };
        Self { context: Context::default(), shaded: 0, multisampler: None, engine }
    }

    /// Finds the colours of the samples of whole pixels, shading them as the sampler asks.
    pub fn trace_pixels(&mut self, setup: &Setup, runs: &PixelRuns) -> Result<(), Fault> {
        if setup.shading == Shading::PerSample {
            return self.trace();
        }
        let mut shade = |context: &mut Context| self.engine.trace(context, &mut self.shaded);
        self.multisampler.get_or_insert_default().trace(setup, &mut self.context, &mut shade, runs)
    }

    /// Finds the colours of the context's samples, from their film positions.
    pub fn trace(&mut self) -> Result<(), Fault> {
        self.engine.trace(&mut self.context, &mut self.shaded)
    }
}

impl Engine<'_> {
    fn trace(&mut self, context: &mut Context, shaded: &mut u64) -> Result<(), Fault> {
        *shaded += context.samples.len as u64;
        match self {
            Self::Whitted(whitted) => whitted.trace(context),
            Self::Direct(direct) => direct.trace(context),
            Self::Path(path) => path.trace(context),
        }
    }
}
