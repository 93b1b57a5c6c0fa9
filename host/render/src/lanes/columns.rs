//! A wave's storage, one array per field, and the moves between tables, lanes and waves.

use glam::Vec3;

use super::{Column, Int, Mask, Record, Selectable, Simd, Vector, lane_count};

/// A record for each of up to [`WAVE`](super::WAVE) rows.
pub struct Columns<R: Record> {
    /// A column for each of the record's fields, under the same name.
    pub fields: Box<R::Columns>,
    /// The rows in use, for columns that are filled by [`Columns::push`].
    pub len: usize,
}

impl<R: Record> Default for Columns<R> {
    fn default() -> Self {
        Self { fields: Box::new(R::columns()), len: 0 }
    }
}

impl<R: Record> Columns<R> {
    #[inline(always)]
    pub fn row(&self, row: usize) -> R {
        R::row(&self.fields, row)
    }

    #[inline(always)]
    pub fn set_row(&mut self, row: usize, record: R) {
        record.set_row(&mut self.fields, row);
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, row: usize) -> R::Lanes<S> {
        R::load(simd, &self.fields, row)
    }

    /// `simd` only names the instruction set.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, _simd: S, row: usize, lanes: R::Lanes<S>) {
        R::store(&lanes, &mut self.fields, row);
    }

    /// Appends the lanes where the mask holds.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, mask: Mask<S>, mut lanes: R::Lanes<S>) {
        if !mask.all() {
            lanes = R::compress(&lanes, mask);
        }
        R::store(&lanes, &mut self.fields, self.len);
        self.len += mask.count();
    }
}

impl<R: Record<Columns = [Column<f32>; N]>, const N: usize> Columns<R> {
    /// The first `count` rows of every field.
    pub fn slices(&self, count: usize) -> [&[f32]; N] {
        self.fields.each_ref().map(|column| &column.0[..count])
    }

    pub fn slices_mut(&mut self, count: usize) -> [&mut [f32]; N] {
        self.fields.each_mut().map(|column| &mut column.0[..count])
    }
}

impl Columns<Vec3> {
    /// Adds the first `count` lanes of `values` to their rows, which must rise from lane to lane.
    #[inline(always)]
    pub fn scatter_add<S: Simd>(&mut self, rows: Int<S>, count: usize, values: Vector<S>) {
        let (simd, lanes, first) = (rows.simd(), lane_count::<S>(), rows.lane(0) as usize);
        if count >= lanes && rows.lane(lanes - 1) as usize == first + lanes - 1 {
            return self.store(simd, first, self.load(simd, first) + values);
        }
        let [x, y, z] = &mut *self.fields;
        for lane in 0..count.min(lanes) {
            let row = rows.lane(lane) as usize;
            x.0[row] += values.x.lane(lane);
            y.0[row] += values.y.lane(lane);
            z.0[row] += values.z.lane(lane);
        }
    }
}

/// The first row of each packet of a wave.
#[inline(always)]
pub fn packets<S: Simd>(count: usize) -> impl Iterator<Item = usize> {
    (0..count.div_ceil(lane_count::<S>())).map(|packet| packet * lane_count::<S>())
}

/// Fetches a record for each active lane, of which there must be one, by a pair of keys.
///
/// Neighbouring rays mostly meet the same thing, so this broadcasts each distinct record once.
#[inline(always)]
pub fn gather<S: Simd, R: Record>(
    active: Mask<S>,
    keys: [Int<S>; 2],
    record: impl Fn(usize, usize) -> R,
) -> R::Lanes<S> {
    let (mut left, mut gathered) = (active, None);
    loop {
        let lane = left.first_lane();
        let (first, second) = (keys[0].lane(lane), keys[1].lane(lane));
        let same = left & keys[0].eq(first) & keys[1].eq(second);
        let mut lanes = record(first as usize, second as usize).broadcast(keys[0].simd());
        // Inactive lanes keep the first record, so that they too hold harmless numbers.
        if let Some(earlier) = gathered {
            lanes = Selectable::select(same, lanes, earlier);
        }
        left = left & !same;
        if !left.any() {
            return lanes;
        }
        gathered = Some(lanes);
    }
}

/// [`gather`] for a loop over packets, which keeps the last packet's record. A fetch is a long chain
/// of loads, whereas the processor predicts that a packet meets what the last one did.
pub struct Gatherer<S: Simd, R: Record> {
    /// Those of `lanes`, if it holds one record.
    keys: [u32; 2],
    lanes: R::Lanes<S>,
}

impl<S: Simd, R: Record + Default> Gatherer<S, R> {
    /// No active lane has these.
    const MIXED: [u32; 2] = [u32::MAX; 2];

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { keys: Self::MIXED, lanes: R::default().broadcast(simd) }
    }

    /// `record` must be the same function in each call.
    #[inline(always)]
    pub fn gather(
        &mut self,
        active: Mask<S>,
        keys: [Int<S>; 2],
        record: impl Fn(usize, usize) -> R,
    ) -> &R::Lanes<S> {
        if !all_have(active, keys, self.keys) {
            let lane = active.first_lane();
            let first = [keys[0].lane(lane), keys[1].lane(lane)];
            self.keys = if all_have(active, keys, first) { first } else { Self::MIXED };
            self.lanes = gather(active, keys, record);
        }
        &self.lanes
    }

    /// As [`gather_from`], with the same table in each call.
    #[inline(always)]
    pub fn gather_from(&mut self, table: &[R], index: Int<S>, active: Mask<S>) -> &R::Lanes<S> {
        self.gather(active, [index, index], |index, _| table[index])
    }
}

#[inline(always)]
fn all_have<S: Simd>(active: Mask<S>, keys: [Int<S>; 2], [first, second]: [u32; 2]) -> bool {
    !(active & !(keys[0].eq(first) & keys[1].eq(second))).any()
}

/// The entry of a table that each active lane names. There must be an active lane.
#[inline(always)]
pub fn gather_from<S: Simd, R: Record>(table: &[R], index: Int<S>, active: Mask<S>) -> R::Lanes<S> {
    gather(active, [index, index], |index, _| table[index])
}
