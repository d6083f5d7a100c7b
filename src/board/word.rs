//! Bitboards of any width.

use std::array::from_fn;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Shl, Shr};

use super::Point;

/// Holds boards up to 7×7.
pub type Small = Limbs<1>;
/// Holds boards up to 10×10.
pub type Medium = Limbs<2>;
/// Holds boards up to 25×25.
pub type Large = Limbs<11>;

/// A set of points, one bit each. Shifts are by 1 to 63 bits.
pub trait Word:
    Copy
    + Debug
    + Eq
    + Hash
    + Send
    + Sync
    + 'static
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + BitAndAssign
    + BitOrAssign
    + BitXorAssign
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// How many points fit.
    const BITS: usize;
    /// The empty set.
    const EMPTY: Self;

    /// The set of one point.
    fn single(point: Point) -> Self;

    /// The bits, lowest first.
    fn limbs(&self) -> &[u64];

    /// Whether `point` is in the set.
    #[inline(always)]
    fn has(&self, point: Point) -> bool {
        let limb = self.limbs().get(usize::from(point / 64));
        limb.is_some_and(|limb| limb >> (point % 64) & 1 != 0)
    }

    /// Whether the set has a point.
    #[inline(always)]
    fn any(self) -> bool {
        self.limbs().iter().fold(0, |all, limb| all | limb) != 0
    }

    /// How many points the set has.
    #[inline(always)]
    fn count(self) -> usize {
        self.limbs().iter().map(|limb| limb.count_ones() as usize).sum()
    }

    /// The point that has `rank` lower ones in the set.
    #[inline(always)]
    fn nth(self, rank: usize) -> Point {
        // Written without early exits: a random rank would make each a mispredicted branch.
        let (mut index, mut skipped, mut seen) = (0, 0, 0);
        for limb in &self.limbs()[..Self::BITS / 64 - 1] {
            seen += limb.count_ones() as usize;
            index += usize::from(seen <= rank);
            skipped = std::hint::select_unpredictable(seen <= rank, seen, skipped);
        }
        (64 * index + nth_bit(self.limbs()[index], rank - skipped)) as Point
    }

    /// The points, lowest first.
    fn points(self) -> impl Iterator<Item = Point> {
        let (mut index, mut rest) = (0, self.limbs()[0]);
        std::iter::from_fn(move || {
            while rest == 0 {
                index += 1;
                rest = *self.limbs().get(index)?;
            }
            let bit = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            Some((64 * index + bit) as Point)
        })
    }

    /// The set of the given points.
    fn of(points: impl IntoIterator<Item = Point>) -> Self {
        points.into_iter().fold(Self::EMPTY, |set, point| set | Self::single(point))
    }
}

/// The index of the set bit that has `rank` lower ones: finds its byte, then looks it up.
#[inline(always)]
fn nth_bit(bits: u64, rank: usize) -> usize {
    const ONES: u64 = 0x0101_0101_0101_0101;
    static IN_BYTE: [[u8; 8]; 256] = {
        let mut table = [[0; 8]; 256];
        let mut entry = 0;
        while entry < 256 * 8 {
            let (byte, bit) = (entry / 8, entry % 8);
            if byte >> bit & 1 != 0 {
                table[byte][(byte as u32 & ((1 << bit) - 1)).count_ones() as usize] = bit as u8;
            }
            entry += 1;
        }
        table
    };
    let pairs = bits - ((bits >> 1) & (0x55 * ONES));
    let nibbles = (pairs & (0x33 * ONES)) + ((pairs >> 2) & (0x33 * ONES));
    let running = ((nibbles + (nibbles >> 4)) & (0x0f * ONES)).wrapping_mul(ONES);
    let passed = (((rank as u64 | 0x80) * ONES - running) >> 7) & ONES;
    let shift = (passed.wrapping_mul(ONES) >> 56) * 8;
    let skipped = usize::from((running << 8 >> shift) as u8);
    shift as usize + usize::from(IN_BYTE[usize::from((bits >> shift) as u8)][(rank - skipped) % 8])
}

/// A bitboard of `64 * N` points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limbs<const N: usize>([u64; N]);

impl<const N: usize> Word for Limbs<N> {
    const BITS: usize = 64 * N;
    const EMPTY: Self = Self([0; N]);

    #[inline(always)]
    fn single(point: Point) -> Self {
        Self(from_fn(|limb| u64::from(limb == usize::from(point / 64)) << (point % 64)))
    }

    #[inline(always)]
    fn limbs(&self) -> &[u64] {
        &self.0
    }
}

macro_rules! bitwise {
    ($($Op:ident $op:ident $Assign:ident $assign:ident),*) => {$(
        impl<const N: usize> $Op for Limbs<N> {
            type Output = Self;
            #[inline(always)]
            fn $op(mut self, other: Self) -> Self {
                self.$assign(other);
                self
            }
        }
        impl<const N: usize> $Assign for Limbs<N> {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                for limb in 0..N {
                    self.0[limb].$assign(other.0[limb]);
                }
            }
        }
    )*};
}
bitwise!(
    BitAnd bitand BitAndAssign bitand_assign,
    BitOr bitor BitOrAssign bitor_assign,
    BitXor bitxor BitXorAssign bitxor_assign
);

impl<const N: usize> Not for Limbs<N> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self([u64::MAX; N])
    }
}

impl<const N: usize> Shl<u32> for Limbs<N> {
    type Output = Self;
    #[inline(always)]
    fn shl(mut self, by: u32) -> Self {
        for limb in (1..N).rev() {
            self.0[limb] = self.0[limb] << by | self.0[limb - 1] >> (64 - by);
        }
        self.0[0] <<= by;
        self
    }
}

impl<const N: usize> Shr<u32> for Limbs<N> {
    type Output = Self;
    #[inline(always)]
    fn shr(mut self, by: u32) -> Self {
        for limb in 1..N {
            self.0[limb - 1] = self.0[limb - 1] >> by | self.0[limb] << (64 - by);
        }
        self.0[N - 1] >>= by;
        self
    }
}

impl From<u8> for Small {
    #[inline(always)]
    fn from(bits: u8) -> Self {
        Self([bits.into()])
    }
}
