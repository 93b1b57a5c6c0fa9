//! Fixed 2x, 4x and 8x tables that differ between neighbouring pixels, as in graphics hardware.
//!
//! Beyond eight samples the pixel is cut into equal squares that take a table each, as hardware did
//! when it combined supersampling with its tables.

use aalab_plugin_api::{
    Arguments, Description, PointSampler, Property, Result, SampleIds, SamplerSettings, export,
};

/// The tables count sixteenths of a square, and a sample sits in the middle of its sixteenth.
const STEPS: f32 = 16.0;

/// The patterns of a 2 x 2 block, row by row. Each of n samples has a strip of width 1/n to itself
/// on both axes, and each pattern's centroid is the square's centre.
type Table = [&'static [[u8; 2]]; 4];

const TABLES: [Table; 3] = [
    [
        &[[14, 0], [3, 2], [10, 4], [0, 7], [5, 8], [9, 11], [13, 13], [6, 15]],
        &[[8, 1], [12, 3], [1, 4], [5, 6], [10, 8], [2, 10], [7, 13], [15, 15]],
        &[[13, 1], [2, 3], [9, 5], [5, 7], [15, 8], [0, 10], [10, 12], [6, 14]],
        &[[4, 0], [13, 3], [8, 4], [3, 6], [10, 9], [6, 11], [1, 12], [15, 15]],
    ],
    [
        &[[5, 1], [14, 6], [2, 9], [9, 14]],
        &[[10, 2], [1, 5], [13, 11], [6, 12]],
        &[[9, 0], [3, 7], [14, 10], [4, 13]],
        &[[7, 3], [12, 4], [0, 8], [11, 15]],
    ],
    [&[[3, 4], [12, 11]], &[[11, 2], [4, 13]], &[[13, 5], [2, 10]], &[[5, 3], [10, 12]]],
];

struct JitterTable {
    /// For each sample, its point in each pixel of the block.
    points: Vec<[[f32; 2]; 4]>,
}

impl PointSampler for JitterTable {
    const DESCRIPTION: Description = Description {
        technique: "jitter-table",
        properties: &[Property::Evenness],
        source: "The scheme of ATI's SmoothVision, with tables of our own",
        weakness: "Repeats every two pixels, so fine regular detail still turns into moire. \
                   Has no pattern of one sample.",
        ..Description::new(
            "jitter-table",
            "Fixed jitter tables; the count rounds up to 2, 4 or 8 times a square",
        )
    };

    fn new(settings: &SamplerSettings, _: &Arguments) -> Result<Self> {
        let layouts = TABLES.map(|table| {
            let squares = (settings.spp as usize).div_ceil(table[0].len());
            (table, (squares - 1).isqrt() + 1)
        });
        let count = |(table, side): &(Table, usize)| table[0].len() * side * side;
        let layout = layouts.into_iter().min_by_key(count).expect("there are tables");
        let (table, side) = layout;
        let point = |index: usize, pixel: usize| {
            let (square, entry) = (index / table[0].len(), index % table[0].len());
            let (column, row) = (square % side, square / side);
            let pattern = (pixel % 2 * side + column) % 2 + 2 * ((pixel / 2 * side + row) % 2);
            let [x, y] = table[pattern][entry].map(|step| (f32::from(step) + 0.5) / STEPS);
            [(column as f32 + x) / side as f32, (row as f32 + y) / side as f32]
        };
        let in_block = |index| [0, 1, 2, 3].map(|pixel| point(index, pixel));
        Ok(Self { points: (0..count(&layout)).map(in_block).collect() })
    }

    fn spp(&self) -> u32 {
        self.points.len() as u32
    }

    fn sample(&self, _: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        ids.fill(x, y, |id| {
            self.points[id.index as usize][((id.pixel_x & 1) + 2 * (id.pixel_y & 1)) as usize]
        });
    }
}

export!(sampler: JitterTable);
