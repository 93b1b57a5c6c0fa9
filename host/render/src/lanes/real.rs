//! Floats, integers and masks.

use std::ops::*;

use fearless_simd::prelude::*;

/// One float per lane.
#[derive(Clone, Copy)]
pub struct Real<S: Simd>(pub S::f32s);

/// One wrapping unsigned integer per lane.
#[derive(Clone, Copy)]
pub struct Int<S: Simd>(pub(super) S::u32s);

/// One truth value per lane.
#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(pub S::mask32s);

/// The number of lanes.
#[inline(always)]
pub const fn lane_count<S: Simd>() -> usize {
    S::f32s::LEN
}

/// The most lanes that any instruction set has.
pub const MAX_LANES: usize = 16;

/// A value per lane, or one plain value for all of them.
pub trait Spread<S: Simd, T> {
    fn spread(self, simd: S) -> T;
}

impl<S: Simd, T: Selectable<S>> Spread<S, T> for T {
    #[inline(always)]
    fn spread(self, _: S) -> T {
        self
    }
}

/// Something that [`Mask::select`] can choose lane by lane.
pub trait Selectable<S: Simd>: Copy {
    fn select(mask: Mask<S>, a: Self, b: Self) -> Self;
}

impl<S: Simd, T: Selectable<S>, const N: usize> Selectable<S> for [T; N] {
    #[inline(always)]
    fn select(mask: Mask<S>, mut a: Self, b: Self) -> Self {
        for index in 0..N {
            a[index] = T::select(mask, a[index], b[index]);
        }
        a
    }
}

impl<S: Simd> Selectable<S> for Mask<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, a: Self, b: Self) -> Self {
        (mask & a) | (!mask & b)
    }
}

macro_rules! numbers {
    ($name:ident, $element:ty, $raw:ident; $($op:ident $method:ident $assign:ident $assign_method:ident),*) => {
        impl<S: Simd> Spread<S, $name<S>> for $element {
            #[inline(always)]
            fn spread(self, simd: S) -> $name<S> {
                $name::splat(simd, self)
            }
        }

        impl<S: Simd> Selectable<S> for $name<S> {
            #[inline(always)]
            fn select(mask: Mask<S>, a: Self, b: Self) -> Self {
                Self(mask.0.select(a.0, b.0))
            }
        }

        impl<S: Simd> $name<S> {
            #[inline(always)]
            pub fn splat(simd: S, value: $element) -> Self {
                Self(S::$raw::splat(simd, value))
            }

            #[inline(always)]
            pub fn simd(self) -> S {
                self.0.token()
            }

            /// The first lanes' worth of `values`.
            #[inline(always)]
            pub fn load(simd: S, values: &[$element]) -> Self {
                Self(S::$raw::from_slice(simd, &values[..lane_count::<S>()]))
            }

            #[inline(always)]
            pub fn store(self, values: &mut [$element]) {
                self.0.store_slice(&mut values[..lane_count::<S>()]);
            }

            /// Moves the lanes where the mask holds to the front.
            #[inline(always)]
            pub fn compress(self, mask: Mask<S>) -> Self {
                Self(self.0.compress(mask.0))
            }

            #[inline(always)]
            pub fn lane(&self, lane: usize) -> $element {
                // Indexing in place would keep the whole record that holds this in memory.
                let copy = self.0;
                copy.as_slice()[lane]
            }

            #[inline(always)]
            pub fn eq(self, other: impl Spread<S, Self>) -> Mask<S> {
                Mask(self.0.simd_eq(other.spread(self.simd()).0))
            }

            #[inline(always)]
            pub fn lt(self, other: impl Spread<S, Self>) -> Mask<S> {
                Mask(self.0.simd_lt(other.spread(self.simd()).0))
            }
        }

        $(
            impl<S: Simd, T: Spread<S, Self>> $op<T> for $name<S> {
                type Output = Self;
                #[inline(always)]
                fn $method(self, other: T) -> Self {
                    Self(self.0.$method(other.spread(self.simd()).0))
                }
            }

            impl<S: Simd> $op<$name<S>> for $element {
                type Output = $name<S>;
                #[inline(always)]
                fn $method(self, other: $name<S>) -> $name<S> {
                    $name::splat(other.simd(), self).$method(other)
                }
            }

            impl<S: Simd, T: Spread<S, Self>> $assign<T> for $name<S> {
                #[inline(always)]
                fn $assign_method(&mut self, other: T) {
                    *self = (*self).$method(other);
                }
            }
        )*
    };
}

numbers!(Real, f32, f32s; Add add AddAssign add_assign, Sub sub SubAssign sub_assign,
    Mul mul MulAssign mul_assign, Div div DivAssign div_assign);
numbers!(Int, u32, u32s; Add add AddAssign add_assign, Mul mul MulAssign mul_assign,
    BitAnd bitand BitAndAssign bitand_assign, BitOr bitor BitOrAssign bitor_assign,
    BitXor bitxor BitXorAssign bitxor_assign);

macro_rules! real_methods {
    ($($unary:ident),*; $($binary:ident),*; $($comparison:ident $raw:ident),*) => {
        impl<S: Simd> Real<S> {
            $(
                #[inline(always)]
                pub fn $unary(self) -> Self {
                    Self(self.0.$unary())
                }
            )*
            $(
                #[inline(always)]
                pub fn $binary(self, other: impl Spread<S, Self>) -> Self {
                    Self(self.0.$binary(other.spread(self.simd()).0))
                }
            )*
            $(
                #[inline(always)]
                pub fn $comparison(self, other: impl Spread<S, Self>) -> Mask<S> {
                    Mask(self.0.$raw(other.spread(self.simd()).0))
                }
            )*
        }
    };
}

real_methods!(abs, sqrt, floor, round_ties_even; min, max, copysign; le simd_le, gt simd_gt, ge simd_ge);

impl<S: Simd> Neg for Real<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Real<S> {
    #[inline(always)]
    pub fn load_integers(simd: S, values: &[i32]) -> Self {
        Self(S::i32s::from_slice(simd, &values[..lane_count::<S>()]).to_float())
    }

    #[inline(always)]
    pub fn mul_add(self, factor: impl Spread<S, Self>, term: impl Spread<S, Self>) -> Self {
        Self(self.0.mul_add(factor.spread(self.simd()).0, term.spread(self.simd()).0))
    }

    /// Of all the lanes.
    #[inline(always)]
    pub fn greatest(self) -> f32 {
        self.0.reduce_max()
    }

    #[inline(always)]
    pub fn square(self) -> Self {
        self * self
    }

    /// Zero wherever the mask does not hold, even if the value there is NaN.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>) -> Self {
        mask.select(self, Self::splat(self.simd(), 0.0))
    }

    /// Clamps, and turns NaN into `low`.
    #[inline(always)]
    pub fn clamp(self, low: f32, high: f32) -> Self {
        self.gt(low).select(self, Self::splat(self.simd(), low)).min(high)
    }

    /// The reciprocal, which stays finite at zero so that no product with it is NaN.
    #[inline(always)]
    pub fn safe_recip(self) -> Self {
        1.0 / self.abs().max(1e-25).copysign(self)
    }

    #[inline(always)]
    pub fn bits(self) -> Int<S> {
        Int(self.0.bitcast())
    }
}

impl<S: Simd> Int<S> {
    /// `first`, `first + 1`, and so on.
    #[inline(always)]
    pub fn counting(simd: S, first: usize) -> Self {
        Self::load(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]) + first as u32
    }

    /// The float with the same bits.
    #[inline(always)]
    pub fn as_bits(self) -> Real<S> {
        Real(self.0.bitcast())
    }

    /// The value, read as signed.
    #[inline(always)]
    pub fn to_real(self) -> Real<S> {
        Real(self.0.bitcast::<S::i32s>().to_float())
    }

    #[inline(always)]
    pub fn shifted_left(self, bits: u32) -> Self {
        Self(self.0 << bits)
    }

    #[inline(always)]
    pub fn shifted_right(self, bits: u32) -> Self {
        Self(self.0 >> bits)
    }

    #[inline(always)]
    pub fn has(self, bits: u32) -> Mask<S> {
        (self & bits).eq(bits)
    }
}

impl<S: Simd> Mask<S> {
    /// `a` where the mask holds, and `b` elsewhere.
    #[inline(always)]
    pub fn select<T: Selectable<S>>(self, a: impl Spread<S, T>, b: T) -> T {
        T::select(self, a.spread(self.0.token()), b)
    }

    /// The first `count` lanes, or all if there are fewer.
    #[inline(always)]
    pub fn first(simd: S, count: usize) -> Self {
        Int::counting(simd, 0).lt(count as u32)
    }

    #[inline(always)]
    pub fn splat(simd: S, value: bool) -> Self {
        Self(S::mask32s::splat(simd, value))
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.any_true()
    }

    #[inline(always)]
    pub fn all(self) -> bool {
        self.0.all_true()
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.0.to_bitmask().count_ones() as usize
    }

    /// The lowest lane that holds. There must be one.
    #[inline(always)]
    pub fn first_lane(self) -> usize {
        self.0.to_bitmask().trailing_zeros() as usize
    }

    #[inline(always)]
    pub fn holds(self, lane: usize) -> bool {
        self.0.test(lane)
    }
}

impl<S: Simd> BitAnd for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<S: Simd> BitOr for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<S: Simd> BitXor for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl<S: Simd> Not for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
