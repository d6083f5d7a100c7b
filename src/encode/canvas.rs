//! Painting an observation, plane after plane.

use std::iter::once;

use fearless_simd::{Simd, prelude::*};

use super::frame::Frame;
use crate::board::{DistanceMap, Word};

/// The bytes of one observation, and of any that follow it.
pub struct Canvas<'a, S> {
    pub(super) simd: S,
    pub(super) frame: &'a Frame,
    pub(super) rest: &'a mut [u8],
}

impl<'a, S: Simd> Canvas<'a, S> {
    /// Adds a plane that is 1 on `squares`.
    #[inline(always)]
    pub fn squares<W: Word>(&mut self, squares: &W) {
        self.frame.squares.write(self.simd, once((squares, 1)), self.rest);
        self.advance();
    }

    /// Adds the planes of the walls that the viewer sees as horizontal, then as vertical.
    #[inline(always)]
    pub fn walls<W: Word>(&mut self, centres: &[W; 2]) {
        for centres in self.frame.turn(centres.each_ref()) {
            self.frame.anchors.write(self.simd, once((centres, 1)), self.rest);
            self.advance();
        }
    }

    /// Adds a plane that is `count` everywhere.
    #[inline(always)]
    pub fn count(&mut self, count: u8) {
        let (len, lanes) = (self.frame.squares.len(), S::u8s::LEN);
        match self.rest.get_mut(..len.next_multiple_of(lanes)) {
            Some(plane) if len <= 128 => {
                for start in (0..128).step_by(lanes) {
                    if let Some(vector) = plane.get_mut(start..start + lanes) {
                        S::u8s::splat(self.simd, count).store_slice(vector);
                    }
                }
            }
            _ => self.rest[..len].fill(count),
        }
        self.advance();
    }

    /// Adds a plane of distances.
    #[inline(always)]
    pub(super) fn distances<W: Word>(&mut self, map: &DistanceMap<W>) {
        self.frame.squares.write(self.simd, map.layers(), self.rest);
        self.advance();
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.rest = &mut std::mem::take(&mut self.rest)[self.frame.squares.len()..];
    }
}
