//! The centres of a square grid's cells, row by row.

use aalab_plugin_api::{
    Arguments, Description, PointSampler, Property, Result, SampleIds, SamplerSettings, export,
};
use aalab_sampling::{Strata, fill, square_side};

struct Grid {
    side: u32,
}

impl PointSampler for Grid {
    const DESCRIPTION: Description = Description {
        technique: "grid",
        properties: &[Property::Strata, Property::Spacing],
        source: "Crow, The Aliasing Problem in Computer-Generated Shaded Images, 1977",
        weakness: "Fine regular detail turns into moire, and an edge along an axis gets only as \
                   many grey steps as the grid has rows.",
        ..Description::new("grid", "A regular grid; the count rounds up to a square")
    };

    fn new(settings: &SamplerSettings, _: &Arguments) -> Result<Self> {
        Ok(Self { side: square_side(settings.spp) })
    }

    fn spp(&self) -> u32 {
        self.side * self.side
    }

    fn sample(&self, _: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        let strata = Strata::new(self.side);
        fill!(ids, x, y, |id| {
            let [column, row] = strata.cell(id.index);
            [strata.centre(column), strata.centre(row)]
        });
    }
}

export!(sampler: Grid);
