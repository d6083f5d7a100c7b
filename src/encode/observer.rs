//! Writing observations and action masks, with the best vector code that the processor has.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use super::cell::Cell;
use super::frame::{Frame, mirrored_actions};
use super::observations::Observations;
use super::painter::Painter;
use super::pen::Pen;
use super::planes::{Plane, Planes, describe};
use crate::board::{DistanceMap, Word};
use crate::error::{Error, Result, invalid};
use crate::rules::{Move, Moves, State};

/// How many positions are written together, so that they stay in the fastest cache.
pub const BLOCK: usize = 32;

/// A position, and the seat that looks at it.
pub type View<'a, R> = (&'a State<R>, usize);

/// Encodes the positions and moves of one game.
#[derive(Clone, Debug)]
pub struct Observer<R: Planes> {
    /// The game.
    pub rules: R,
    /// Which vector instructions to use.
    pub level: Level,
    frames: Arc<[Frame]>,
    planes: Arc<[Plane]>,
}

impl<R: Planes> Observer<R> {
    /// Prepares the tables for a game.
    pub fn new(rules: R) -> Self {
        let seats = rules.table().seats.iter();
        let frames = seats.map(|seat| Frame::new(rules.grid(), seat.facing)).collect();
        Self { level: Level::new(), frames, planes: describe(&rules).into(), rules }
    }

    /// The planes of an observation, with or without the distance maps.
    pub fn planes(&self, distances: bool) -> &[Plane] {
        &self.planes[..self.planes.len() - if distances { 0 } else { self.rules.table().sides }]
    }

    /// Planes, height and width.
    pub fn shape(&self, distances: bool) -> [usize; 3] {
        [self.planes(distances).len(), self.rules.grid().height, self.rules.grid().width]
    }

    /// How many action ids there are.
    #[inline(always)]
    pub fn num_actions(&self) -> usize {
        self.frames[0].num_actions()
    }

    /// The board as the mover sees it.
    #[inline(always)]
    pub fn frame(&self, state: &State<R>) -> &Frame {
        &self.frames[state.mover()]
    }

    /// The id that the mover has for a move.
    #[inline(always)]
    pub fn encode(&self, state: &State<R>, any: Move) -> usize {
        self.frame(state).encode(any)
    }

    /// The move, legal or not, that an id stands for.
    #[inline(always)]
    pub fn decode(&self, state: &State<R>, action: i64) -> Result<Move> {
        self.frame(state).decode(action).ok_or_else(|| self.no_such_action(action))
    }

    #[cold]
    fn no_such_action(&self, action: i64) -> Error {
        let last = self.num_actions() - 1;
        Error::IllegalMove(format!("there is no action {action}: ids run from 0 to {last}"))
    }

    /// Where each element of an observation, and each action, comes from when left and right swap.
    pub fn mirror(&self) -> Result<(Vec<usize>, Vec<usize>)> {
        if let Some(reason) = self.rules.asymmetry() {
            return Err(invalid!("mirroring is no symmetry of this game: {reason}"));
        }
        let [_, height, width] = self.shape(true);
        let rows =
            self.planes.iter().flat_map(|plane| std::iter::repeat_n(plane, height)).enumerate();
        let elements = rows.flat_map(|(row, plane)| {
            let (start, used) = (row * width, width - usize::from(plane.marks_walls));
            (start..start + used).rev().chain(start + used..start + width)
        });
        Ok((elements.collect(), mirrored_actions(width, height)))
    }

    /// Writes one observation for each view.
    pub fn observe<'a>(
        &self,
        views: impl IntoIterator<Item = View<'a, R>>,
        distances: bool,
        mut out: Observations,
    ) {
        let (size, views) = (self.shape(distances).iter().product(), Vec::from_iter(views));
        let each = if distances { self.rules.table().sides } else { 0 };
        let mut maps = vec![DistanceMap::BLANK; each * views.len().min(BLOCK)];
        for (start, views) in (0..).step_by(BLOCK).zip(views.chunks(BLOCK)) {
            let rows = start..start + views.len();
            self.observe_cached(views, &mut maps[..each * views.len()], out.rows(rows, size));
        }
    }

    /// Like [`Observer::observe`], keeping the distance maps in `maps`: one for each side of each
    /// view, or none at all. Maps that still hold are not measured again.
    pub fn observe_cached(
        &self,
        views: &[View<R>],
        maps: &mut [DistanceMap<R::Word>],
        out: Observations,
    ) {
        if !maps.is_empty() {
            self.measure(views, maps);
        }
        match out {
            Observations::Uint8(out) => self.paint(views, maps, out),
            Observations::Float32(out) => self.paint(views, maps, out),
        }
    }

    fn measure(&self, views: &[View<R>], maps: &mut [DistanceMap<R::Word>]) {
        let (rules, grid) = (&self.rules, self.rules.grid());
        let maps = maps.chunks_exact_mut(rules.table().sides);
        dispatch!(self.level, simd => for (maps, (state, _)) in maps.zip(views) {
            let target = |side| rules.target(state, side);
            DistanceMap::update(simd, maps, grid, &state.walls.passages(grid), target);
        });
    }

    fn paint<T: Cell>(&self, views: &[View<R>], maps: &[DistanceMap<R::Word>], out: &mut [T]) {
        let (rules, frames) = (&self.rules, &*self.frames);
        let each = if maps.is_empty() { 0 } else { rules.table().sides };
        dispatch!(self.level, simd => {
            // The squares of 7×7 and of 9×9 take up about three quarters of their words.
            let mut pen = Pen::new(simd, frames[0].squares.len, R::Word::BITS * 3 / 4, out);
            let mut rest = maps;
            for &(state, viewer) in views {
                let maps;
                (maps, rest) = rest.split_at(each);
                let mut painter = Painter { pen: &mut pen, frame: &frames[viewer], maps };
                rules.paint(state, viewer, &mut painter);
            }
        });
    }

    /// Writes one action mask, of zeros and ones, for each set of moves and the seat that has them.
    pub fn mask(&self, choices: &[(&Moves<R::Word>, usize)], out: &mut [u8]) {
        let frames = &*self.frames;
        dispatch!(self.level, simd => {
            let mut pen = Pen::new(simd, frames[0].centres.len, R::Word::BITS / 2, out);
            for &(moves, mover) in choices {
                frames[mover].mask(&mut pen, moves);
            }
        });
    }

    /// Writes the action mask of each state.
    pub fn mask_states<'a>(&self, states: impl IntoIterator<Item = &'a State<R>>, out: &mut [u8]) {
        for (state, out) in states.into_iter().zip(out.chunks_exact_mut(self.num_actions())) {
            self.mask(&[(&self.rules.moves(state), state.mover())], out);
        }
    }
}
