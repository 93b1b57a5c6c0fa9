//! Records with named fields, in the three forms that the tracer needs: one value, one value per
//! lane, and one array per field.

use glam::{Mat3, Vec3};

use super::{Int, MAX_LANES, Mask, Matrix, Real, Selectable, Simd, Vector, vector};

/// The most rays, samples or look-ups in a wave. Small enough for a wave to stay in the L2 cache.
pub const WAVE: usize = 1024;

/// One field of a wave. The padding lets a whole vector be stored at any row, and keeps columns from
/// sharing cache sets.
#[repr(align(64))]
pub struct Column<T>(pub [T; WAVE + MAX_LANES]);

/// Plain data that can be spread over lanes and stored in a wave. [`record!`] declares one.
pub trait Record: Copy {
    type Lanes<S: Simd>: Selectable<S>;
    type Columns;

    fn columns() -> Self::Columns;
    fn row(columns: &Self::Columns, row: usize) -> Self;
    fn set_row(&self, columns: &mut Self::Columns, row: usize);
    fn lane<S: Simd>(lanes: &Self::Lanes<S>, lane: usize) -> Self;
    /// This value in every lane.
    fn broadcast<S: Simd>(&self, simd: S) -> Self::Lanes<S>;
    fn load<S: Simd>(simd: S, columns: &Self::Columns, row: usize) -> Self::Lanes<S>;
    fn store<S: Simd>(lanes: &Self::Lanes<S>, columns: &mut Self::Columns, row: usize);
    /// Moves the lanes where the mask holds to the front.
    fn compress<S: Simd>(lanes: &Self::Lanes<S>, mask: Mask<S>) -> Self::Lanes<S>;
}

/// Declares two structs with the same fields: the first holds a value per lane, and the second is
/// the [`Record`] of one value. Fields are given with the types that they have in the record.
macro_rules! record {
    (
        $(#[$meta:meta])*
        $visibility:vis struct $lanes:ident, $plain:ident {
            $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $type:ty,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy)]
        $visibility struct $lanes<S: $crate::lanes::Simd> {
            $(
                $(#[$field_meta])*
                $field_visibility $field: <$type as $crate::lanes::Record>::Lanes<S>,
            )*
        }

        #[derive(Clone, Copy, Default)]
        $visibility struct $plain {
            $($field_visibility $field: $type,)*
        }

        const _: () = {
            use $crate::lanes::{Mask, Record, Selectable, Simd};

            $visibility struct Fields {
                $($field_visibility $field: <$type as Record>::Columns,)*
            }

            impl<S: Simd> Selectable<S> for $lanes<S> {
                #[inline(always)]
                fn select(mask: Mask<S>, a: Self, b: Self) -> Self {
                    Self { $($field: Selectable::select(mask, a.$field, b.$field),)* }
                }
            }

            impl Record for $plain {
                type Lanes<S: Simd> = $lanes<S>;
                type Columns = Fields;

                fn columns() -> Fields {
                    Fields { $($field: <$type as Record>::columns(),)* }
                }

                #[inline(always)]
                fn row(columns: &Fields, row: usize) -> Self {
                    Self { $($field: <$type as Record>::row(&columns.$field, row),)* }
                }

                #[inline(always)]
                fn set_row(&self, columns: &mut Fields, row: usize) {
                    $(self.$field.set_row(&mut columns.$field, row);)*
                }

                #[inline(always)]
                fn lane<S: Simd>(lanes: &$lanes<S>, lane: usize) -> Self {
                    Self { $($field: <$type as Record>::lane(&lanes.$field, lane),)* }
                }

                #[inline(always)]
                fn broadcast<S: Simd>(&self, simd: S) -> $lanes<S> {
                    $lanes { $($field: self.$field.broadcast(simd),)* }
                }

                #[inline(always)]
                fn load<S: Simd>(simd: S, columns: &Fields, row: usize) -> $lanes<S> {
                    $lanes { $($field: <$type as Record>::load(simd, &columns.$field, row),)* }
                }

                #[inline(always)]
                fn store<S: Simd>(lanes: &$lanes<S>, columns: &mut Fields, row: usize) {
                    $(<$type as Record>::store(&lanes.$field, &mut columns.$field, row);)*
                }

                #[inline(always)]
                fn compress<S: Simd>(lanes: &$lanes<S>, mask: Mask<S>) -> $lanes<S> {
                    $lanes { $($field: <$type as Record>::compress(&lanes.$field, mask),)* }
                }
            }
        };
    };
}

pub(crate) use record;

macro_rules! number_record {
    ($number:ty, $lanes:ident) => {
        impl Record for $number {
            type Lanes<S: Simd> = $lanes<S>;
            type Columns = Column<$number>;

            fn columns() -> Self::Columns {
                Column([Self::default(); _])
            }

            #[inline(always)]
            fn row(column: &Self::Columns, row: usize) -> Self {
                column.0[row]
            }

            #[inline(always)]
            fn set_row(&self, column: &mut Self::Columns, row: usize) {
                column.0[row] = *self;
            }

            #[inline(always)]
            fn lane<S: Simd>(lanes: &$lanes<S>, lane: usize) -> Self {
                lanes.lane(lane)
            }

            #[inline(always)]
            fn broadcast<S: Simd>(&self, simd: S) -> $lanes<S> {
                $lanes::splat(simd, *self)
            }

            #[inline(always)]
            fn load<S: Simd>(simd: S, column: &Self::Columns, row: usize) -> $lanes<S> {
                $lanes::load(simd, &column.0[row..])
            }

            #[inline(always)]
            fn store<S: Simd>(lanes: &$lanes<S>, column: &mut Self::Columns, row: usize) {
                lanes.store(&mut column.0[row..]);
            }

            #[inline(always)]
            fn compress<S: Simd>(lanes: &$lanes<S>, mask: Mask<S>) -> $lanes<S> {
                lanes.compress(mask)
            }
        }
    };
}

number_record!(f32, Real);
number_record!(u32, Int);

impl<R: Record, const N: usize> Record for [R; N] {
    type Lanes<S: Simd> = [R::Lanes<S>; N];
    type Columns = [R::Columns; N];

    fn columns() -> Self::Columns {
        std::array::from_fn(|_| R::columns())
    }

    #[inline(always)]
    fn row(columns: &Self::Columns, row: usize) -> Self {
        std::array::from_fn(|index| R::row(&columns[index], row))
    }

    #[inline(always)]
    fn set_row(&self, columns: &mut Self::Columns, row: usize) {
        for index in 0..N {
            self[index].set_row(&mut columns[index], row);
        }
    }

    #[inline(always)]
    fn lane<S: Simd>(lanes: &Self::Lanes<S>, lane: usize) -> Self {
        std::array::from_fn(|index| R::lane(&lanes[index], lane))
    }

    #[inline(always)]
    fn broadcast<S: Simd>(&self, simd: S) -> Self::Lanes<S> {
        let mut lanes = [self[0].broadcast(simd); N];
        for index in 1..N {
            lanes[index] = self[index].broadcast(simd);
        }
        lanes
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, columns: &Self::Columns, row: usize) -> Self::Lanes<S> {
        let mut lanes = [R::load(simd, &columns[0], row); N];
        for index in 1..N {
            lanes[index] = R::load(simd, &columns[index], row);
        }
        lanes
    }

    #[inline(always)]
    fn store<S: Simd>(lanes: &Self::Lanes<S>, columns: &mut Self::Columns, row: usize) {
        for index in 0..N {
            R::store(&lanes[index], &mut columns[index], row);
        }
    }

    #[inline(always)]
    fn compress<S: Simd>(lanes: &Self::Lanes<S>, mask: Mask<S>) -> Self::Lanes<S> {
        let mut lanes = *lanes;
        for lane in &mut lanes {
            *lane = R::compress(lane, mask);
        }
        lanes
    }
}

/// Makes a type of glam a record, by way of the array of its three parts.
macro_rules! glam_record {
    ($plain:ident, $lanes:ident, $part:ty, [$($name:ident),*], |$value:ident| $split:expr, |$parts:pat_param| $join:expr) => {
        impl Record for $plain {
            type Lanes<S: Simd> = $lanes<S>;
            type Columns = <[$part; 3] as Record>::Columns;

            fn columns() -> Self::Columns {
                <[$part; 3]>::columns()
            }

            #[inline(always)]
            fn row(columns: &Self::Columns, row: usize) -> Self {
                let [$($name),*] = <[$part; 3]>::row(columns, row);
                Self { $($name),* }
            }

            #[inline(always)]
            fn set_row(&self, columns: &mut Self::Columns, row: usize) {
                [$(self.$name),*].set_row(columns, row);
            }

            #[inline(always)]
            fn lane<S: Simd>($value: &$lanes<S>, lane: usize) -> Self {
                let [$($name),*] = <[$part; 3]>::lane(&$split, lane);
                Self { $($name),* }
            }

            #[inline(always)]
            fn broadcast<S: Simd>(&self, simd: S) -> $lanes<S> {
                let $parts = [$(self.$name),*].broadcast(simd);
                $join
            }

            #[inline(always)]
            fn load<S: Simd>(simd: S, columns: &Self::Columns, row: usize) -> $lanes<S> {
                let $parts = <[$part; 3]>::load(simd, columns, row);
                $join
            }

            #[inline(always)]
            fn store<S: Simd>($value: &$lanes<S>, columns: &mut Self::Columns, row: usize) {
                <[$part; 3]>::store(&$split, columns, row);
            }

            #[inline(always)]
            fn compress<S: Simd>($value: &$lanes<S>, mask: Mask<S>) -> $lanes<S> {
                let $parts = <[$part; 3]>::compress(&$split, mask);
                $join
            }
        }
    };
}

glam_record!(Vec3, Vector, f32, [x, y, z], |v| [v.x, v.y, v.z], |[x, y, z]| vector(x, y, z));
glam_record!(Mat3, Matrix, Vec3, [x_axis, y_axis, z_axis], |m| m.columns, |columns| Matrix {
    columns
});
