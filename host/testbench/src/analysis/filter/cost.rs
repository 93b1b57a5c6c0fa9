//! What a filter costs on a tiled floor.

use aalab_loader::{Filter, Wrap};
use aalab_render::cpu_time::thread_seconds;
use aalab_render::methods::Fault;
use aalab_results::FilterCost;
use aalab_scene::Image;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::batch::{Axes, Batch};
use crate::analysis::rounded;

const TEXTURE_SIDE: u32 = 512;
const WIDTH: u32 = 256;
const HEIGHT: u32 = 128;
/// The fastest pass counts, since other work on the machine can only slow one down.
const PASSES: usize = 4;

pub fn measure(filter: &Filter) -> Result<FilterCost, Fault> {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(0);
    let texel = |_| {
        let [red, green, blue, _] = generator.random::<u32>().to_le_bytes();
        [red, green, blue, u8::MAX].map(|byte| f32::from(byte) / 255.0)
    };
    let texels = (0..TEXTURE_SIDE * TEXTURE_SIDE).map(texel).collect();
    let image = Image { width: TEXTURE_SIDE, height: TEXTURE_SIDE, texels };
    let ready = filter.prepare(&image, [Wrap::Repeat; 2], None)?;
    let mut batch = Batch::new(filter.needs(), TEXTURE_SIDE);
    batch.set((0..WIDTH * HEIGHT).map(|pixel| floor(pixel % WIDTH, pixel / WIDTH)));
    let mut fastest = f64::INFINITY;
    for _ in 0..PASSES {
        let start = thread_seconds();
        batch.look_up(&ready)?;
        fastest = fastest.min(thread_seconds() - start);
    }
    Ok(FilterCost {
        workload: format!(
            "{WIDTH} x {HEIGHT} look-ups on a floor that recedes to the horizon, with a \
             {TEXTURE_SIDE} x {TEXTURE_SIDE} texture of 8-bit noise"
        ),
        ns_per_lookup: rounded(1e9 * fastest / f64::from(WIDTH * HEIGHT), 3),
        prepare_s: rounded(ready.seconds, 3),
        memory_bytes: (ready.memory_bytes > 0).then_some(ready.memory_bytes),
        machine: String::new(),
    })
}

/// Where a pixel meets a floor whose texture is turned away from the view's axes.
fn floor(column: u32, row: u32) -> ([f32; 2], Axes) {
    /// In pixels.
    const FOCAL_LENGTH: f32 = 256.0;
    const HORIZON_ABOVE_TOP: f32 = 8.0;
    /// In texels, so that the nearest row is just magnified.
    const EYE_HEIGHT: f32 = 64.0;
    let (sine, cosine) = 0.4f32.sin_cos();
    let turned = |[x, z]: [f32; 2]| [x * cosine - z * sine, x * sine + z * cosine];
    let (across, drop) = (column as f32 - WIDTH as f32 / 2.0, row as f32 + HORIZON_ABOVE_TOP);
    let scale = EYE_HEIGHT / drop;
    let place = [across * scale, FOCAL_LENGTH * scale];
    (turned(place), [turned([scale, 0.0]), turned(place.map(|along| -along / drop))])
}
