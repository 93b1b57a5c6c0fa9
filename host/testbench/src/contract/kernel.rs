//! The checks of `kernel/1`.

use aalab_loader::Kernel;
use aalab_render::methods::{Fault, Kernel as _};

use super::Check;
use super::purity::{self, Workload, call_all};
use crate::PluginUnderTest;

pub(super) const CHECKS: &[Check] = &[
    ("writes every weight, finite, with an integral above zero", positive_integral),
    ("is zero beyond its radius", zero_outside),
    (purity::REPEATABLE, purity::repeatable::<Distances>),
    (purity::ANY_SPLIT, purity::any_split::<Distances>),
    (purity::ANY_ORDER, purity::any_order::<Distances>),
    (purity::ANY_THREAD, purity::any_thread::<Distances>),
];

const STEPS: i32 = 384;

struct Distances {
    kernel: Kernel,
    x: Vec<f32>,
}

impl Distances {
    /// Even steps from end to end, then the tiny distances at which a sinc divides by zero.
    fn inside(plugin: PluginUnderTest) -> Result<Self, Fault> {
        let kernel = plugin.plugins.kernel(plugin.spec)?;
        let even = (-STEPS..=STEPS).map(|step| kernel.radius() * (step as f32 / STEPS as f32));
        Ok(Self { x: even.chain([-0.0, 1e-42, 1e-30, -1e-9]).collect(), kernel })
    }
}

impl Workload for Distances {
    const CALL: &str = "evaluate";
    const OUTPUTS: &[&str] = &["weight"];

    fn each(
        plugin: PluginUnderTest,
        test: &dyn Fn(&Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        test(&Self::inside(plugin)?)
    }

    fn again(&self, plugin: PluginUnderTest) -> Result<Self, Fault> {
        Self::inside(plugin)
    }

    fn len(&self) -> usize {
        self.x.len()
    }

    fn describe(&self, input: usize) -> String {
        format!("x = {:?}", self.x[input])
    }

    fn call(&self, inputs: &[usize], mut outputs: Vec<&mut [f32]>) -> Result<bool, Fault> {
        let x: Vec<_> = inputs.iter().map(|&input| self.x[input]).collect();
        purity::leaves_alone(x, |x| self.kernel.evaluate(x, outputs[0]))
    }
}

fn positive_integral(plugin: PluginUnderTest) -> Result<(), Fault> {
    let distances = Distances::inside(plugin)?;
    let weights = &call_all(plugin, &distances)?[0][..=2 * STEPS as usize];
    let integral = weights.iter().sum::<f32>() * distances.kernel.radius() / STEPS as f32;
    if integral > 0.0 {
        return Ok(());
    }
    Err(plugin.broken(format!("the weights from `evaluate` have an integral of {integral}")))
}

fn zero_outside(plugin: PluginUnderTest) -> Result<(), Fault> {
    let kernel = plugin.plugins.kernel(plugin.spec)?;
    let radius = kernel.radius();
    let beyond =
        (1..=STEPS).map(|step| radius * (1.0 + step as f32 / 100.0)).chain([1e9, f32::MAX]);
    let distances = Distances { kernel, x: beyond.flat_map(|x| [x, -x]).collect() };
    let weights = &call_all(plugin, &distances)?[0];
    match weights.iter().position(|&weight| weight != 0.0) {
        None => Ok(()),
        Some(index) => Err(plugin.broken(format!(
            "`evaluate` wrote {} to weight[{index}] for {}, beyond the radius of {radius}",
            weights[index],
            distances.describe(index)
        ))),
    }
}
