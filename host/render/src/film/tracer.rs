//! One thread's integrator, with its working state.

use aalab_scene::Integrator;

use crate::direct::Direct;
use crate::methods::Fault;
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
    engine: Engine<'a>,
}

impl<'a> Tracer<'a> {
    pub fn new(setup: &'a Setup<'a>) -> Self {
        let engine = match setup.settings.integrator_of_pass() {
            // The course's picture of normals carries no light, so one integrator serves it for all.
            _ if setup.settings.normals_only => Engine::Whitted(Box::new(Whitted::new(setup))),
            Integrator::Whitted => Engine::Whitted(Box::new(Whitted::new(setup))),
            Integrator::Path => Engine::Path(Box::new(PathTracer::new(setup))),
            Integrator::Direct => Engine::Direct(Box::new(Direct::new(setup))),
        };
        Self { context: Context::default(), engine }
    }

    /// Finds the colours of the context's samples, from their film positions.
    pub fn trace(&mut self) -> Result<(), Fault> {
        match &mut self.engine {
            Engine::Whitted(whitted) => whitted.trace(&mut self.context),
            Engine::Direct(direct) => direct.trace(&mut self.context),
            Engine::Path(path) => path.trace(&mut self.context),
        }
    }
}
