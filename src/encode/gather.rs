//! Turning bitboards into bytes, in any order.
//!
//! A board of up to 128 bits fits one vector block. A byte shuffle then fetches each output's byte
//! of it and a test picks out the bit, which rotates the board and drops its padding in one go.

use fearless_simd::{Simd, prelude::*, u64x2};

use crate::board::{Point, Word};

const VECTOR_BITS: usize = 128;
/// With this many spare bytes at its end, an output is written without a detour.
pub const SLACK: usize = VECTOR_BITS;

/// An order in which to read the points of a board.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Gather {
    /// By output, the board's byte that holds its point.
    bytes: [u8; VECTOR_BITS],
    /// By output, its point's bit in that byte.
    bits: [u8; VECTOR_BITS],
    /// By point, its output.
    outputs: Vec<Option<u16>>,
    len: usize,
}

impl Gather {
    /// Reads `points` in the order given.
    pub fn new(points: Vec<Point>) -> Self {
        let table = |entry: fn(Point) -> u8| {
            std::array::from_fn(|output| points.get(output).map_or(0, |&point| entry(point)))
        };
        let mut outputs = vec![None; points.iter().max().map_or(0, |&last| usize::from(last) + 1)];
        for (output, &point) in (0..).zip(&points) {
            outputs[usize::from(point)] = Some(output);
        }
        Self {
            bytes: table(|point| (point / 8) as u8),
            bits: table(|point| 1 << (point % 8)),
            outputs,
            len: points.len(),
        }
    }

    /// How many bytes it writes.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Sets each of the first [`Gather::len`] bytes of `out` to the OR of the values of the layers
    /// that hold its point. Later bytes may be overwritten, so fill an array from front to back.
    #[inline(always)]
    pub fn write<'a, S: Simd, W: Word>(
        &self,
        simd: S,
        layers: impl Iterator<Item = (&'a W, u8)> + Clone,
        out: &mut [u8],
    ) {
        if W::BITS > VECTOR_BITS {
            return self.write_plainly(layers, out);
        }
        match out.first_chunk_mut() {
            Some(out) => self.write_vectors(simd, layers, out),
            None => {
                let mut spare = [0; VECTOR_BITS];
                self.write_vectors(simd, layers, &mut spare);
                out[..self.len].copy_from_slice(&spare[..self.len]);
            }
        }
    }

    #[inline(always)]
    fn write_vectors<'a, S: Simd, W: Word>(
        &self,
        simd: S,
        layers: impl Iterator<Item = (&'a W, u8)> + Clone,
        out: &mut [u8; VECTOR_BITS],
    ) {
        let (lanes, zero) = (S::u8s::LEN, S::u8s::splat(simd, 0));
        for start in (0..W::BITS).step_by(lanes) {
            if start >= self.len {
                break;
            }
            let bytes = S::u8s::from_slice(simd, &self.bytes[start..start + lanes]);
            let bits = S::u8s::from_slice(simd, &self.bits[start..start + lanes]);
            let mut values = zero;
            for (board, value) in layers.clone() {
                let limbs = board.limbs();
                let block = u64x2::simd_from(simd, [limbs[0], limbs[limbs.len() - 1]]);
                let board = S::u8s::block_splat(block.to_bytes());
                let absent = (board.swizzle_dyn_within_blocks(bytes) & bits).simd_eq(zero);
                values = absent.select(values, values | value);
            }
            values.store_slice(&mut out[start..start + lanes]);
        }
    }

    fn write_plainly<'a, W: Word>(
        &self,
        layers: impl Iterator<Item = (&'a W, u8)>,
        out: &mut [u8],
    ) {
        out[..self.len].fill(0);
        for (board, value) in layers {
            for output in
                board.points().filter_map(|point| *self.outputs.get(usize::from(point))?)
            {
                out[usize::from(output)] |= value;
            }
        }
    }
}
