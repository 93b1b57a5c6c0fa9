//! Properties of a kernel, read from a table of its weights.

use aalab_grade::Judgement;
use aalab_render::methods::{Fault, Kernel as _};

use super::filters::fail;
use crate::PluginUnderTest;

/// Entries of the table for each unit of distance. It is odd, so that none lies on the edge of a box.
const STEPS: usize = 63;
/// As a share of the largest weight.
const TOLERANCE: f32 = 1e-3;

/// Distances from one whole number beyond the radius to another, with weights that peak at 1.
fn table(plugin: PluginUnderTest) -> Result<Vec<(f32, f32)>, Fault> {
    let kernel = plugin.plugins.kernel(plugin.spec)?;
    let reach = (kernel.radius() as i32 + 1) * STEPS as i32;
    let x: Vec<_> = (-reach..=reach).map(|step| step as f32 / STEPS as f32).collect();
    let mut weights = vec![0.0; x.len()];
    kernel.evaluate(&x, &mut weights)?;
    let peak = weights.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    Ok(x.into_iter().zip(weights).map(|(x, weight)| (x, weight / peak)).collect())
}

pub fn interpolation(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let table = table(plugin)?;
    let mut at_whole_steps = table.iter().step_by(STEPS);
    if let Some((x, weight)) = at_whole_steps.find(|(x, w)| (*x == 0.0) != (w.abs() > TOLERANCE)) {
        return fail(format!("its weight at {x} is {weight:.3} of its largest"));
    }
    match table.windows(2).find(|pair| (pair[1].1 - pair[0].1).abs() > 0.2) {
        Some(pair) => fail(format!("its weight jumps at {:.2}", pair[0].0)),
        None => Ok(Judgement::pass("it is zero at every whole distance but 0, and makes no jump")),
    }
}

pub fn no_overshoot(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    match table(plugin)?.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((x, weight)) if weight < -TOLERANCE => {
            fail(format!("its weight at {x:.2} is {weight:.3} of its largest"))
        }
        _ => Ok(Judgement::pass("no weight is negative")),
    }
}

pub fn partition_of_unity(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let table = table(plugin)?;
    let sum = |first: usize| table[first..].iter().step_by(STEPS).map(|entry| entry.1).sum::<f32>();
    let sums = || (0..STEPS).map(sum);
    let ripple = 1.0 - sums().fold(f32::MAX, f32::min) / sums().fold(f32::MIN_POSITIVE, f32::max);
    let measured = format!("the sum of its copies at whole steps varies by {:.2}%", 100.0 * ripple);
    if ripple <= TOLERANCE { Ok(Judgement::pass(measured)) } else { fail(measured) }
}
