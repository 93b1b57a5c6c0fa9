//! The exact mean over the footprint's bounding rectangle, from a table of running sums.

mod spans;
mod table;

use aalab_plugin_api::{Arguments, Description, Lookups, Parameter, Property, Result};
use aalab_plugin_api::{Texture, TextureFilter, export};
use aalab_simd::dispatch;
use fearless_simd::Simd;
use spans::{BLOCK, Spans};
use table::Table;

struct SummedArea {
    scale: f64,
}

impl TextureFilter for SummedArea {
    const DESCRIPTION: Description = Description {
        technique: "summed-area",
        properties: &[
            Property::Interpolation,
            Property::Prefiltering,
            Property::AxialAnisotropy,
            Property::Seamless,
            Property::NoOvershoot,
        ],
        source: "Crow, Summed-Area Tables for Texture Mapping, 1984",
        weakness: "Blurs footprints that lie diagonally, and its table takes 32 bytes a texel",
        parameters: &[Parameter::number(
            "scale",
            "Multiplies the rectangle's sides; more blurs",
            1.0,
            [0.0, 16.0],
        )],
        ..Description::new("summed-area", "The exact mean over the footprint's bounding rectangle")
    };
    const READS_ROWS: bool = true;
    type Prepared = Table;

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self { scale: arguments.number("scale").into() })
    }

    fn prepare(&self, texture: Texture) -> Result<Table> {
        Table::new(&texture)
    }

    fn memory_bytes(table: &Table) -> usize {
        table.memory_bytes()
    }

    fn lookup(&self, table: &Table, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        dispatch!(simd => self.lookup_with(simd, table, lookups, rgb));
    }
}

impl SummedArea {
    /// Finds a block's rectangles before it reads their sums, so that many reads overlap.
    #[inline(always)]
    fn lookup_with<S: Simd>(
        &self,
        simd: S,
        table: &Table,
        lookups: &Lookups,
        [red, green, blue]: [&mut [f32]; 3],
    ) {
        let &Lookups { u, v, du_dx, dv_dx, du_dy, dv_dy, .. } = lookups;
        let mut spans = [Spans::default(), Spans::default()];
        for start in (0..u.len()).step_by(BLOCK) {
            let block = start..u.len().min(start + BLOCK);
            for (axis, [centre, across, down]) in
                [[u, du_dx, du_dy], [v, dv_dx, dv_dy]].into_iter().enumerate()
            {
                let (mut centres, mut sides) = ([0.0; BLOCK], [0.0; BLOCK]);
                let steps = across[block.clone()].iter().zip(&down[block.clone()]);
                for (side, (across, down)) in sides.iter_mut().zip(steps) {
                    // The bounding rectangle of the parallelogram that the two steps span.
                    *side = (f64::from(across.abs()) + f64::from(down.abs())) * self.scale;
                }
                for (wide, &centre) in centres.iter_mut().zip(&centre[block.clone()]) {
                    *wide = centre.into();
                }
                spans[axis].set(simd, &table.axes[axis], &centres, &sides);
            }
            for (place, index) in block.enumerate() {
                [red[index], green[index], blue[index]] = table.mean(simd, &spans, place);
            }
        }
    }
}

export!(filter: SummedArea);
