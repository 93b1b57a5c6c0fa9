//! One random point in each cell of a square grid.

use aalab_plugin_api::{
    Arguments, Description, PointSampler, Property, Result, SampleIds, SamplerSettings, abi, export,
};
use aalab_sampling::{Key, Shuffle, Strata, fill, square_side};

struct Stratified {
    side: u32,
    seed: u64,
}

impl PointSampler for Stratified {
    const DESCRIPTION: Description = Description {
        technique: "stratified",
        properties: &[Property::Strata, Property::Evenness, Property::Uniformity],
        source: "Cook, Stochastic Sampling in Computer Graphics, 1986",
        weakness: "Needs a square count. Points clump across cell borders and along each axis.",
        ..Description::new("stratified", "A jittered grid; the count rounds up to a square")
    };

    fn new(settings: &SamplerSettings, _: &Arguments) -> Result<Self> {
        Ok(Self { side: square_side(settings.spp), seed: settings.seed })
    }

    fn spp(&self) -> u32 {
        self.side * self.side
    }

    fn pairs(&self) -> u32 {
        abi::ALL_PAIRS
    }

    fn sample(&self, pair: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        let (key, strata) = (Key::new(self.seed, pair), Strata::new(self.side));
        if pair == abi::PAIR_FILM {
            fill!(ids, x, y, |id| jittered(strata, id.index, key.pixel(id)));
            return;
        }
        // In one order, a corner of the pixel would always see the same corner of the lens.
        let shuffle = Shuffle::new(self.spp());
        fill!(ids, x, y, |id| {
            let pixel = key.pixel(id);
            jittered(strata, shuffle.apply(id.index, pixel.child(u32::MAX)), pixel)
        });
    }
}

#[inline(always)]
fn jittered(strata: Strata, cell: u32, pixel: Key) -> [f32; 2] {
    let ([column, row], jitter) = (strata.cell(cell), pixel.point(cell));
    [strata.place(column, jitter[0]), strata.place(row, jitter[1])]
}

export!(sampler: Stratified);
