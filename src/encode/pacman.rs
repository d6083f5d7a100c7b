//! The planes of Pac-Man. Every seat sees the board and the pieces in the same order.

use fearless_simd::Simd;

use super::canvas::Canvas;
use super::planes::{Plane, Planes};
use crate::board::Word;
use crate::rules::{PacMan, Rules, State};

impl<W: Word> Planes for PacMan<W> {
    fn planes(&self) -> Vec<Plane> {
        let table = self.table();
        (table.seats.iter().map(|seat| Plane::flag(seat.name)).chain(Plane::walls()))
            .chain([Plane::count("walls_left", table.purses[0])])
            .chain(["pellets", "exit", "viewer", "viewer_is_pacman", "mover"].map(Plane::flag))
            .collect()
    }

    #[inline(always)]
    fn paint<S: Simd>(&self, state: &State<Self>, viewer: usize, canvas: &mut Canvas<S>) {
        for &pawn in &state.pawns[..self.players()] {
            canvas.squares(&W::single(pawn));
        }
        canvas.walls(state.walls.centres());
        canvas.count(state.walls_left[0]);
        canvas.squares(&state.extra);
        canvas.squares(&self.exit());
        canvas.squares(&W::single(state.pawns[viewer]));
        canvas.count(u8::from(viewer == 0));
        canvas.squares(&W::single(state.pawns[state.mover()]));
    }

    fn map_name(&self, index: usize) -> String {
        ["distance_exit", "distance_pacman"][index].into()
    }

    #[inline(always)]
    fn map_side(&self, _: usize, index: usize) -> usize {
        index
    }

    fn asymmetry(&self) -> Option<&'static str> {
        let (grid, exit) = (self.grid(), self.exit().nth(0));
        (2 * grid.square(exit).file + 1 != grid.width)
            .then_some("it would move the exit, which is off the middle file")
    }
}
