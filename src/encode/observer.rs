//! Writing observations and action masks, with the best vector code that the processor has.

use std::cell::RefCell;
use std::iter::once;
use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};

use super::canvas::Canvas;
use super::frame::{Frame, PASS, mirrored_actions};
use super::gather::SLACK;
use super::planes::{Plane, Planes};
use crate::board::{DistanceMap, Word};
use crate::error::{Error, Result, invalid};
use crate::rules::{Move, Moves, State};

/// How many positions are written together, so that they stay in the fastest cache.
pub const BLOCK: usize = 16;

/// The element type of observations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dtype {
    /// Raw counts.
    Uint8,
    /// Counts divided by their plane's scale, and capped at 1.
    Float32,
}

/// Room for observations, one after another.
#[derive(Debug)]
#[expect(missing_docs)]
pub enum Observations<'a> {
    Uint8(&'a mut [u8]),
    Float32(&'a mut [f32]),
}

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
    /// By element of an observation, its plane's scale.
    scales: Arc<[f32]>,
}

impl<R: Planes> Observer<R> {
    /// Prepares the tables for a game.
    pub fn new(rules: R) -> Self {
        let table = rules.table();
        let cells = table.grid.width * table.grid.height;
        let mut planes = rules.planes();
        planes.extend(
            (0..table.sides).map(|index| Plane::count(rules.map_name(index), cells.min(255) as u8)),
        );
        Self {
            level: Level::new(),
            frames: table.seats.iter().map(|seat| Frame::new(&table.grid, seat.facing)).collect(),
            scales: planes
                .iter()
                .flat_map(|plane| std::iter::repeat_n(plane.scale.into(), cells))
                .collect(),
            planes: planes.into(),
            rules,
        }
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

    /// The id that the mover has for a move.
    #[inline(always)]
    pub fn encode(&self, state: &State<R>, any: Move) -> usize {
        self.frames[state.mover()].encode(any)
    }

    /// The move, legal or not, that an id stands for.
    #[inline(always)]
    pub fn decode(&self, state: &State<R>, action: i64) -> Result<Move> {
        self.frames[state.mover()].decode(action).ok_or_else(|| self.no_such_action(action))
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
            maps.iter_mut().for_each(|map| map.target = R::Word::EMPTY);
            let rows = start..start + views.len();
            self.observe_cached(views, &mut maps[..each * views.len()], out.rows(rows, size));
        }
    }

    /// Like [`Observer::observe`], keeping the distance maps in `maps`: one for each side of each
    /// view, or none at all. The caller blanks the target of any map whose walls have changed.
    pub fn observe_cached(
        &self,
        views: &[View<R>],
        maps: &mut [DistanceMap<R::Word>],
        out: Observations,
    ) {
        thread_local! {
            static COUNTS: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
        }
        let size = self.shape(!maps.is_empty()).iter().product();
        match out {
            Observations::Uint8(out) => self.paint_all(views, maps, size, out),
            Observations::Float32(out) => COUNTS.with_borrow_mut(|counts| {
                counts.resize(counts.len().max(out.len() + SLACK), 0);
                self.paint_all(views, maps, size, counts);
                scale(self.level, counts, &self.scales[..size], out);
            }),
        }
    }

    fn paint_all(
        &self,
        views: &[View<R>],
        maps: &mut [DistanceMap<R::Word>],
        size: usize,
        out: &mut [u8],
    ) {
        let each = if maps.is_empty() { 0 } else { self.rules.table().sides };
        dispatch!(self.level, simd => for (row, &view) in views.iter().enumerate() {
            self.paint(simd, view, &mut maps[row * each..][..each], &mut out[row * size..]);
        });
    }

    #[inline(always)]
    fn paint<S: Simd>(
        &self,
        simd: S,
        (state, viewer): View<R>,
        maps: &mut [DistanceMap<R::Word>],
        out: &mut [u8],
    ) {
        let rules = &self.rules;
        for (side, map) in maps.iter_mut().enumerate() {
            let target = rules.target(state, side);
            if map.target != target {
                map.measure(rules.grid(), &state.walls.passages(rules.grid()), target);
            }
        }
        let mut canvas = Canvas { simd, frame: &self.frames[viewer], rest: out };
        rules.paint(state, viewer, &mut canvas);
        for index in 0..maps.len() {
            canvas.distances(&maps[rules.map_side(viewer, index)]);
        }
    }

    /// Writes one action mask, of zeros and ones, for each set of moves and the seat that has them.
    pub fn mask(&self, choices: &[(&Moves<R::Word>, usize)], out: &mut [u8]) {
        let size = self.num_actions();
        dispatch!(self.level, simd => for (row, &(moves, mover)) in choices.iter().enumerate() {
            let (frame, out) = (&self.frames[mover], &mut out[row * size..]);
            out[..PASS].copy_from_slice(&frame.step_mask(moves.steps));
            out[PASS] = moves.must_pass().into();
            for (block, walls) in frame.turn(moves.walls.each_ref()).into_iter().enumerate() {
                frame.centres.write(simd, once((walls, 1)), &mut out[PASS + 1 + block * frame.centres.len()..]);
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

fn scale(level: Level, counts: &[u8], scales: &[f32], out: &mut [f32]) {
    dispatch!(level, _ => for (out, counts) in out.chunks_exact_mut(scales.len()).zip(counts.chunks(scales.len())) {
        for ((out, &count), &scale) in out.iter_mut().zip(counts).zip(scales) {
            let share = f32::from(count) / scale;
            *out = if share < 1.0 { share } else { 1.0 };
        }
    });
}

impl Observations<'_> {
    /// Some of the observations, each of `size` elements.
    pub fn rows(&mut self, rows: std::ops::Range<usize>, size: usize) -> Observations<'_> {
        let elements = rows.start * size..rows.end * size;
        match self {
            Self::Uint8(out) => Observations::Uint8(&mut out[elements]),
            Self::Float32(out) => Observations::Float32(&mut out[elements]),
        }
    }

    /// Copies observations of the same type and number.
    pub fn copy_from(&mut self, source: Observations) {
        match (self, source) {
            (Self::Uint8(out), Observations::Uint8(source)) => out.copy_from_slice(source),
            (Self::Float32(out), Observations::Float32(source)) => out.copy_from_slice(source),
            _ => unreachable!("a batch has one dtype"),
        }
    }
}
