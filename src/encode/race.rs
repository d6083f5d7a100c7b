//! The planes of a race. Seats are counted in turn order from the viewer, who is 0.

use fearless_simd::Simd;

use super::canvas::Canvas;
use super::planes::{Plane, Planes};
use crate::board::Word;
use crate::rules::{Race, Rules, State};

impl<W: Word> Planes for Race<W> {
    fn planes(&self) -> Vec<Plane> {
        let most_walls = self.table().purses.iter().copied().max().unwrap_or(0);
        let each_seat = |name: &'static str, most| {
            (0..self.players()).map(move |seat| Plane::count(format!("{name}_{seat}"), most))
        };
        (each_seat("pawn", 1).chain(Plane::walls()).chain(each_seat("walls_left", most_walls)))
            .chain(each_seat("goal", 1))
            .chain([Plane::flag("mover")])
            .collect()
    }

    #[inline(always)]
    fn paint<S: Simd>(&self, state: &State<Self>, viewer: usize, canvas: &mut Canvas<S>) {
        let table = self.table();
        let seats = || (0..self.players()).map(|turns| table.later(viewer, turns));
        for seat in seats() {
            canvas.squares(&W::single(state.pawns[seat]));
        }
        canvas.walls(state.walls.centres());
        for seat in seats() {
            canvas.count(state.walls_left[seat]);
        }
        for seat in seats() {
            canvas.squares(&table.seats[seat].finish);
        }
        canvas.squares(&W::single(state.pawns[state.mover()]));
    }

    fn map_name(&self, index: usize) -> String {
        format!("distance_{index}")
    }

    #[inline(always)]
    fn map_side(&self, viewer: usize, index: usize) -> usize {
        self.table().later(viewer, index)
    }

    fn asymmetry(&self) -> Option<&'static str> {
        (self.players() > 2)
            .then_some("with three or four players it would reverse the order of play")
    }
}
