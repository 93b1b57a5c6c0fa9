//! Measures what a sampler or texture filter does on its own, apart from any scene.
//!
//! Seeds and sizes are fixed, and chosen so that one plugin takes about a tenth of a second on one
//! thread.

mod filter;
mod sampler;

pub use filter::analyse_filter;
pub use sampler::{Integrand, Resolved, analyse_sampler, resolve_region};

/// Rounds to a number of significant digits, which keeps the stored results small.
fn rounded(value: f64, digits: i32) -> f64 {
    if !value.is_normal() {
        return 0.0;
    }
    let scale = 10f64.powi(digits - 1 - value.abs().log10().floor() as i32);
    (value * scale).round() / scale
}
