//! Points that are stratified on a grid and along each axis at once, for any count.

use aalab_plugin_api::{
    Arguments, Description, Parameter, PointSampler, Property, Result, SampleIds, SamplerSettings,
    abi, export,
};
use aalab_sampling::{Key, Shuffle, Strata, fill, whole};

struct MultiJitter {
    settings: SamplerSettings,
    correlated: bool,
}

impl PointSampler for MultiJitter {
    const DESCRIPTION: Description = Description {
        technique: "multi-jitter",
        properties: &[Property::Strata, Property::NRooks, Property::Evenness, Property::Uniformity],
        source: "Kensler, Correlated Multi-Jittered Sampling, 2013",
        weakness: "Not progressive. Sharing one shuffle spaces the points well, but slows \
                   convergence on smooth integrands.",
        parameters: &[Parameter::choice(
            "shuffle",
            "Whether all rows share one shuffle and all columns another",
            &["correlated", "independent"],
        )],
        ..Description::new(
            "multi-jitter",
            "A jittered grid that is also stratified along each axis",
        )
    };

    fn new(settings: &SamplerSettings, arguments: &Arguments) -> Result<Self> {
        Ok(Self { settings: *settings, correlated: arguments.text("shuffle") == "correlated" })
    }

    fn spp(&self) -> u32 {
        self.settings.spp
    }

    fn pairs(&self) -> u32 {
        abi::ALL_PAIRS
    }

    fn sample(&self, pair: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        let (key, count) = (Key::new(self.settings.seed, pair), self.settings.spp);
        let layout = Layout::new(count, self.correlated);
        if pair == abi::PAIR_FILM {
            fill!(ids, x, y, |id| layout.point(id.index, key.pixel(id)));
        } else {
            let shuffle = Shuffle::new(count);
            fill!(ids, x, y, |id| {
                let pixel = key.pixel(id);
                layout.point(shuffle.apply(id.index, pixel.child(3)), pixel)
            });
        }
    }
}

/// A grid that is as square as the count allows. Its last row may be short.
#[derive(Clone, Copy)]
struct Layout {
    cells: Strata,
    columns: Shuffle,
    rows: Shuffle,
    across: Strata,
    down: Strata,
    /// Masks the row or column number that picks a shuffle.
    independence: u32,
}

impl Layout {
    fn new(count: u32, correlated: bool) -> Self {
        let columns = count.isqrt();
        let rows = count.div_ceil(columns);
        Self {
            cells: Strata::new(columns),
            columns: Shuffle::new(columns),
            rows: Shuffle::new(rows),
            across: Strata::new(columns * rows),
            down: Strata::new(count),
            independence: if correlated { 0 } else { u32::MAX },
        }
    }

    /// Point i owns the i-th thin row. Shuffles pick its column, and its thin column within that.
    #[inline(always)]
    fn point(self, index: u32, pixel: Key) -> [f32; 2] {
        let [place, row] = self.cells.cell(index);
        let (place, row) = (whole(place), whole(row));
        let column = self.columns.apply(place, pixel.child(0).child(row & self.independence));
        let within = self.rows.apply(row, pixel.child(1).child(column & self.independence));
        let (thin_column, jitter) =
            (column * self.rows.count() + within, pixel.child(2).point(index));
        [
            self.across.place(thin_column as i32 as f32, jitter[0]),
            self.down.place(index as i32 as f32, jitter[1]),
        ]
    }
}

export!(sampler: MultiJitter);
