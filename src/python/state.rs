//! `_core.State`.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use pyo3::prelude::*;

use super::game::PyGame;
use super::held::Held;
use super::interruptibly;
use crate::board::{Axis, Word};
use crate::encode::{Observer, Planes};
use crate::env::{Batch, opening};
use crate::error::Result;
use crate::games::with_game;
use crate::notation::{Named, check, fen, last_move, move_name, parse_move, read_move};
use crate::random::Rng;
use crate::rules::{Rules, State};

#[pyclass(frozen, name = "State", module = "quoridor_gym._core")]
pub struct PyState {
    pub game: Py<PyGame>,
    held: Held,
    #[pyo3(get)]
    player: u8,
    #[pyo3(get)]
    ply: u32,
    #[pyo3(get)]
    winner: Option<u8>,
}

/// Evaluates an expression with a state's [`Observer`] and position, in their concrete types.
macro_rules! with_state {
    ($this:expr, $observer:pat, $state:pat => $body:expr) => {
        with_game!(&$this.game.get().game, observer => {
            let ($observer, $state) = (observer, $this.position(observer));
            $body
        })
    };
}

impl PyState {
    pub fn new<R: Planes>(game: Py<PyGame>, state: State<R>) -> Self {
        Self {
            game,
            player: state.mover,
            ply: state.ply,
            winner: state.winner,
            held: Held::new(state),
        }
    }

    /// The position in each env.
    pub fn of_batch<R: Planes>(
        py: Python,
        game: &Py<PyGame>,
        batch: &Batch<R>,
    ) -> Result<Vec<Self>> {
        batch.afford_copy()?;
        Ok(batch
            .episodes()
            .iter()
            .map(|episode| Self::new(game.clone_ref(py), episode.state))
            .collect())
    }

    /// The position, given the observer of its game or of an equal one.
    pub fn position<R: Planes>(&self, observer: &Observer<R>) -> &State<R> {
        self.held.get(observer)
    }
}

#[pymethods]
impl PyState {
    fn __eq__(&self, other: &Self) -> bool {
        self.game.get().json == other.game.get().json
            && with_state!(self, observer, state => state.key() == other.position(observer).key())
    }

    fn __hash__(&self) -> u64 {
        with_state!(self, _, state => FixedState::default().hash_one(state.key()))
    }

    fn fen(&self) -> String {
        with_state!(self, Observer { rules, .. }, state => fen(rules, state))
    }

    fn last_move(&self) -> Option<String> {
        with_state!(self, Observer { rules, .. }, state => last_move(rules, state).map(|name| name.to_string()))
    }

    fn pawns(&self) -> Vec<String> {
        with_state!(self, Observer { rules, .. }, state => {
            state.pawns[..rules.players()].iter().map(|&pawn| rules.grid().square(pawn).to_string()).collect()
        })
    }

    fn walls(&self) -> Vec<String> {
        with_state!(self, Observer { rules, .. }, state => {
            let names = |axis: Axis| state.walls.centres()[axis as usize].points().map(move |centre| rules.grid().wall(axis, centre).to_string());
            Axis::BOTH.into_iter().flat_map(names).collect()
        })
    }

    fn walls_left(&self) -> Vec<usize> {
        with_state!(self, Observer { rules, .. }, state => (0..rules.players()).map(|seat| rules.walls_left(state, seat).into()).collect())
    }

    fn items(&self) -> Vec<String> {
        with_state!(self, Observer { rules, .. }, state => {
            rules.items(state).into_iter().flat_map(Word::points).map(|item| rules.grid().square(item).to_string()).collect()
        })
    }

    /// For each seat, the squares of a shortest path to its target, its own square first.
    fn paths(&self) -> Vec<Option<Vec<String>>> {
        with_state!(self, Observer { rules, .. }, state => {
            let (grid, seats) = (rules.grid(), rules.table().seats.iter().zip(state.pawns));
            let paths = seats.map(|(seat, pawn)| state.walls.passages(grid).path(pawn, rules.target(state, seat.side)));
            paths.map(|path| Some(path?.into_iter().map(|square| grid.square(square).to_string()).collect())).collect()
        })
    }

    fn legal_actions(&self) -> Vec<usize> {
        let mut actions: Vec<usize> = with_state!(self, observer, state => {
            let moves = observer.rules.moves(state).iter().filter(|_| state.winner.is_none());
            moves.map(|legal| observer.encode(state, legal)).collect()
        });
        actions.sort_unstable();
        actions
    }

    fn move_name(&self, action: i64) -> Result<String> {
        with_state!(self, observer, state => Ok(move_name(&observer.rules, state, observer.decode(state, action)?)?.to_string()))
    }

    fn action_id(&self, name: &str) -> Result<usize> {
        with_state!(self, observer, state => Ok(observer.encode(state, parse_move(&observer.rules, state, Named::parse(name)?)?)))
    }

    fn play_name(&self, py: Python, name: &str) -> Result<Self> {
        with_state!(self, Observer { rules, .. }, state => {
            Ok(Self::new(self.game.clone_ref(py), rules.after(state, read_move(rules, state, Named::parse(name)?)?)))
        })
    }

    fn play_action(&self, py: Python, action: i64) -> Result<Self> {
        with_state!(self, observer, state => {
            let legal = check(&observer.rules, state, observer.decode(state, action)?)?;
            Ok(Self::new(self.game.clone_ref(py), observer.rules.after(state, legal)))
        })
    }

    /// The position with every purse emptied but this seat's.
    fn with_walls_for(&self, py: Python, seat: usize) -> Self {
        with_state!(self, Observer { rules, .. }, state => {
            let kept = rules.table().seats.get(seat).map(|seat| seat.purse);
            let left = |purse| if Some(purse) == kept { state.walls_left[purse] } else { 0 };
            Self::new(self.game.clone_ref(py), State { walls_left: std::array::from_fn(left), ..*state })
        })
    }

    /// The moves of a random opening from here.
    fn opening(&self, plies: u32, seed: u64) -> Vec<usize> {
        with_state!(self, observer, state => {
            let mut state = *state;
            let moves = opening(&observer.rules, &state, plies, &mut Rng::new(seed, 0)).1;
            moves.into_iter().map(|quiet| {
                let action = observer.encode(&state, quiet);
                observer.rules.play(&mut state, quiet);
                action
            }).collect()
        })
    }

    fn perft(&self, py: Python, depth: u32) -> PyResult<u64> {
        with_state!(self, Observer { rules, .. }, state => interruptibly(py, None, |watch| rules.perft(state, depth, watch)))
    }
}
