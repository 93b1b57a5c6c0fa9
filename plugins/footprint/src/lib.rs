//! The mean over the pixel's real parallelogram, as a quadrature with bilinear probes.
//!
//! The probes lie in rows along the parallelogram's longer side, in one mip level that is fine
//! enough to resolve its thickness. A probe of a coarse level is already a blur, so the grid is
//! drawn in until grid and probe together have exactly the parallelogram's covariance.

use aalab_texturing::prelude::*;

/// Probes lie at most about this many texels apart, at which a bilinear probe of a box-filtered
/// level still overlaps its neighbours evenly.
const SPACING: f32 = 1.75;
/// Added to a count of probes before it is rounded up. A single probe cannot show a side's length,
/// so a second one comes early: at 7/16 of a texel.
const HEAD_START: f32 = 0.75;
/// A length in texels that counts as none.
const TINY: f32 = 1e-6;

struct FootprintFilter {
    mips: MipSettings,
    detail: f32,
    max_anisotropy: f32,
}

/// Probes of equal weight, evenly spaced along a line.
struct Line<S: Simd> {
    count: S::f32s,
    /// As a share of the line.
    step: S::f32s,
}

impl<S: Simd> Line<S> {
    /// The probes whose variance is that of a box of this length. The box has length² / 12, and n
    /// probes have spacing² (n² - 1) / 12. For two, this is the Gauss-Legendre rule.
    #[inline(always)]
    fn over(length: S::f32s, texel: S::f32s) -> Self {
        let count = (length / (texel * SPACING) + HEAD_START).ceil();
        Self { count, step: (count * count - 1.0).max(1.0).sqrt().recip() }
    }
}

/// What is left of a box's length once a blur with this squared length is taken out.
#[inline(always)]
fn less<S: Simd>(length: S::f32s, blur: S::f32s) -> S::f32s {
    (length * length - blur).max(0.0).sqrt()
}

/// `side`, scaled by `scale.x` along a unit vector and by `scale.y` across it.
#[inline(always)]
fn stretched<S: Simd>(side: Pair<S>, direction: Pair<S>, scale: Pair<S>) -> Pair<S> {
    side.times(scale.y).plus(direction, direction.dot(side) * (scale.x - scale.y))
}

/// Probes of equal weight in one level, evenly spaced in uv.
struct Grid<S: Simd> {
    number: S::f32s,
    first: Pair<S>,
    row_step: Pair<S>,
    column_step: Pair<S>,
    rows: S::f32s,
    columns: S::f32s,
}

impl Planner for FootprintFilter {
    type Plan<S: Simd> = Grid<S>;

    #[inline(always)]
    fn plan<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>) -> Grid<S> {
        let Ellipse { major, minor, direction } = lanes.footprint.ellipse();

        // The finest level in which the thickness spans at most `detail` texels.
        let thickness = minor.max(major * self.max_anisotropy.recip());
        let number = maths::log2::<S>(thickness * self.detail.recip()).ceil().max(0.0);
        let texel = maths::power_of_two::<S>(number);

        // A probe is a box of one texel under a tent of two. Its variance exceeds that of a probe
        // of level 0 by (texel² - 1) / 4, as would a box with this squared length.
        let blur = (texel * texel - 1.0) * 3.0;
        // Taking that out of each axis of the ellipse gives the parallelogram that the probes fill.
        let (length, width) = (less::<S>(major, blur), less::<S>(minor, blur));
        let scale = Pair { x: length / major.max(TINY), y: width / minor.max(TINY) };
        let across = stretched(lanes.footprint.across, direction, scale);
        let down = stretched(lanes.footprint.down, direction, scale);
        let is_wide = across.dot(across).simd_gt(down.dot(down));
        let long: Pair<S> = Pair::select(is_wide, across, down);
        let short: Pair<S> = Pair::select(is_wide, down, across);

        // Rows overlap along the longer side, so only the distance between them needs probes.
        let side = long.dot(long).sqrt().max(TINY);
        let rows = Line::<S>::over(length * width / side, texel);
        // A single row stands for both sides.
        let has_rows = rows.count.simd_gt(1.0);
        let long: Pair<S> = Pair::select(has_rows, long, direction.times(length));
        let columns = Line::<S>::over(has_rows.select(side, length), texel);

        let row_step = atlas.to_uv(short.times(rows.step));
        let column_step = atlas.to_uv(long.times(columns.step));
        let first = lanes.near_uv.plus(row_step, (rows.count - 1.0) * -0.5);
        let first = first.plus(column_step, (columns.count - 1.0) * -0.5);
        Grid { number, first, row_step, column_step, rows: rows.count, columns: columns.count }
    }

    #[inline(always)]
    fn follow<S: Simd>(&self, atlas: &Atlas, _: Lanes<S>, grid: &Grid<S>, probes: &mut Probes<S>) {
        let &Grid { number, first, row_step, column_step, rows, columns } = grid;
        let zero = S::f32s::splat(number.token(), 0.0);
        // Each lane walks its own grid, so the loop is only as long as the largest.
        let (level, count) = (atlas.level(number), rows * columns);
        let (weight, mut row, mut column) = (count.recip(), zero, zero);
        let most = count.reduce_max() as u32;
        probes.make_room(most);
        for _ in 0..most {
            let uv = first.plus(row_step, row).plus(column_step, column);
            probes.add(level, uv, row.simd_lt(rows).select(weight, zero));
            let row_ends = (column + 1.0).simd_ge(columns);
            (row, column) = (row_ends.select(row + 1.0, row), row_ends.select(zero, column + 1.0));
        }
    }
}

impl TextureFilter for FootprintFilter {
    const DESCRIPTION: Description = Description {
        technique: "footprint",
        properties: &[
            Property::Interpolation,
            Property::Prefiltering,
            Property::Anisotropy,
            Property::NoOvershoot,
        ],
        source: "aalab's own method",
        weakness: "Aims at a pixel's box, so it keeps the faint moire that a box lets through",
        parameters: &[
            Parameter::number(
                "detail",
                "The most texels across the footprint's thickness; more is slower and closer",
                4.0,
                [1.0, 16.0],
            ),
            parameters::max_anisotropy(32),
            parameters::KERNEL,
            parameters::EDGES,
            parameters::PRECISION,
        ],
        ..Description::new("footprint", "The mean over the pixel's real parallelogram")
    };
    const READS_ROWS: bool = true;
    type Prepared = Atlas;

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            mips: MipSettings::new(arguments),
            detail: arguments.number("detail"),
            max_anisotropy: arguments.integer("max-anisotropy") as f32,
        })
    }

    fn prepare(&self, texture: Texture) -> Result<Atlas> {
        self.mips.atlas(&texture, 1)
    }

    fn memory_bytes(atlas: &Atlas) -> usize {
        atlas.memory_bytes()
    }

    fn lookup(&self, atlas: &Atlas, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        atlas.probe(self, lookups, rgb);
    }
}

export!(filter: FootprintFilter);
