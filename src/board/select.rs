//! Finding the set bit of a given rank. A random rank would make any branch a mispredicted one.

use std::hint::select_unpredictable;

use super::{Point, Word};

/// Of the points of two sets in turn, the one that has `rank` before it, and which set it is in.
#[inline(always)]
pub fn nth_point<W: Word>(sets: &[W; 2], rank: usize) -> (usize, Point) {
    let limbs = W::BITS / 64;
    let limb = |index: usize| sets[index / limbs % 2].limbs()[index % limbs];
    let (mut index, mut skipped, mut seen) = (0, 0, 0);
    for before in 0..2 * limbs - 1 {
        seen += limb(before).count_ones() as usize;
        index += usize::from(seen <= rank);
        skipped = select_unpredictable(seen <= rank, seen, skipped);
    }
    (index / limbs, (index % limbs * 64 + nth_in_limb(limb(index), rank - skipped)) as Point)
}

/// Counts the bits of all the bytes at once to find the right one.
#[inline(always)]
fn nth_in_limb(bits: u64, rank: usize) -> usize {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let pairs = bits - ((bits >> 1) & (0x55 * ONES));
    let nibbles = (pairs & (0x33 * ONES)) + ((pairs >> 2) & (0x33 * ONES));
    let running = ((nibbles + (nibbles >> 4)) & (0x0f * ONES)).wrapping_mul(ONES);
    let passed = ((rank as u64 | 0x80) * ONES - running) & (0x80 * ONES);
    let shift = passed.count_ones() * 8;
    let skipped = usize::from((running << 8 >> shift) as u8);
    shift as usize + usize::from(nth_in_byte((bits >> shift) as u8, rank - skipped))
}

/// The index of the set bit that has `rank` lower ones.
#[inline(always)]
pub fn nth_in_byte(byte: u8, rank: usize) -> u8 {
    static TABLE: [[u8; 8]; 256] = {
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
    TABLE[usize::from(byte)][rank % 8]
}
