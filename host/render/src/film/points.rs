//! Traces a tile with a point sampler.

use std::ops::Range;
use std::sync::LazyLock;

use super::{PixelRuns, TILE, Tracer};
use crate::lanes::{MAX_LANES, WAVE};
use crate::methods::{Fault, Region, Shading};
use crate::trace::{Context, Purpose, Samples, Setup};

/// A tile's pixels in Morton order, which keeps the rays of a packet close together.
const MORTON: [[u8; 2]; (TILE * TILE) as usize] = {
    let mut order = [[0; 2]; (TILE * TILE) as usize];
    let mut code = 0;
    while code < order.len() {
        let mut bit = 0;
        while bit < 2 * TILE.ilog2() as usize {
            order[code][bit % 2] |= ((code >> bit & 1) << (bit / 2)) as u8;
            bit += 1;
        }
        code += 1;
    }
    order
};

/// The runs of a whole tile with one sample in each pixel.
static SINGLE_RUNS: LazyLock<[(usize, Range<usize>); WAVE]> = LazyLock::new(|| {
    const { assert!((TILE * TILE) as usize == WAVE) };
    std::array::from_fn(|sample| {
        let [column, row] = MORTON[sample].map(usize::from);
        (row * TILE as usize + column, sample..sample + 1)
    })
});

/// Traces `spp` samples in each pixel of a tile, and hands each finished wave to `gather`.
pub fn sample_points(
    setup: &Setup,
    tracer: &mut Tracer,
    region: Region,
    spp: u32,
    mut gather: impl FnMut(&mut Context, &PixelRuns) -> Result<(), Fault>,
) -> Result<(), Fault> {
    sample_waves(setup, tracer, region, spp, |tracer, runs| {
        tracer.trace_pixels(setup, runs)?;
        gather(&mut tracer.context, runs)
    })
}

/// Places `spp` samples in each pixel of a tile, and hands each wave of them to `trace`.
pub fn sample_waves(
    setup: &Setup,
    tracer: &mut Tracer,
    region: Region,
    spp: u32,
    mut trace: impl FnMut(&mut Tracer, &PixelRuns) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut flush = |tracer: &mut Tracer, runs: &PixelRuns| {
        let context = &mut tracer.context;
        context.samples.draw(setup, Purpose::Film, &mut context.stopwatch, &mut context.film)?;
        trace(tracer, runs)?;
        tracer.context.samples.len = 0;
        Ok(())
    };
    // A pixel that spans two waves would have its primitives shaded twice.
    let keeps_pixels_whole = setup.shading == Shading::PerPrimitive && spp as usize <= WAVE;
    let capacity = if keeps_pixels_whole { WAVE - WAVE % spp as usize } else { WAVE };
    tracer.context.samples.len = 0;
    // The tile is then one wave. The general loop would take a fifth of a simple scene's time.
    if spp == 1 && [region.width, region.height] == [TILE; 2] {
        let Samples { pixel_x, pixel_y, index, len } = &mut tracer.context.samples;
        for ((x, y), [column, row]) in pixel_x.iter_mut().zip(pixel_y).zip(&MORTON) {
            (*x, *y) = (region.x + i32::from(*column), region.y + i32::from(*row));
        }
        index[..WAVE].fill(0);
        *len = WAVE;
        return flush(tracer, &*SINGLE_RUNS);
    }
    let mut runs = Vec::with_capacity(region.area().min(WAVE));
    let pixels = MORTON.iter().map(|pixel| pixel.map(u32::from));
    let pixels = pixels.filter(|&[column, row]| column < region.width && row < region.height);
    for [column, row] in pixels {
        let pixel = [region.x + column as i32, region.y + row as i32];
        let mut next = 0;
        while next < spp {
            let rows = append(&mut tracer.context.samples, pixel, next..spp);
            next += rows.len() as u32;
            let full = rows.end == capacity;
            runs.push(((row * region.width + column) as usize, rows));
            if full {
                flush(tracer, &runs)?;
                runs.clear();
            }
        }
    }
    if runs.is_empty() { Ok(()) } else { flush(tracer, &runs) }
}

/// Appends as many of a pixel's samples as fit in the wave, and returns their rows.
#[inline(always)]
fn append(samples: &mut Samples, [x, y]: [i32; 2], indices: Range<u32>) -> Range<usize> {
    /// Fixed-size writes become vector stores; what they overshoot is overwritten or never read.
    const BLOCK: usize = MAX_LANES / 4;
    let rows = samples.len..WAVE.min(samples.len + indices.len());
    let (mut row, mut first) = (rows.start, indices.start);
    while row < rows.end {
        samples.pixel_x[row..row + BLOCK].fill(x);
        samples.pixel_y[row..row + BLOCK].fill(y);
        let block: [u32; BLOCK] = std::array::from_fn(|step| first + step as u32);
        samples.index[row..row + BLOCK].copy_from_slice(&block);
        (row, first) = (row + BLOCK, first + BLOCK as u32);
    }
    samples.len = rows.end;
    rows
}
