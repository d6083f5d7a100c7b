//! `_core.Agent`, `_core.Search` and `_core.Solver`.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use super::arrays::{ObsOut, Out};
use super::game::PyGame;
use super::held::{Held, with_held};
use super::state::PyState;
use super::{interruptibly, interruptibly_if};
use crate::encode::Dtype;
use crate::error::{Result, invalid};
use crate::games::with_game;
use crate::random::Rng;
use crate::rules::Rules;
use crate::search::{Agent, Forest, Results, SearchOptions, Solver};
use crate::threads::Threads;

/// With fewer states than this each, threads do not pay for an agent that does not think.
const STATES_PER_THREAD: usize = 2048;

#[pyclass(frozen, name = "Agent", module = "quoridor_gym._core")]
pub struct PyAgent(pub Agent);

#[pymethods]
impl PyAgent {
    #[new]
    fn new(name: &str) -> Result<Self> {
        Agent::parse(name).map(Self)
    }

    /// One action for each state. Each `call` of each `seed` has random streams of its own.
    fn act(
        &self,
        py: Python,
        game: &PyGame,
        states: Vec<Py<PyState>>,
        seed: u64,
        call: u64,
        threads: Option<usize>,
    ) -> PyResult<Py<PyAny>> {
        let mut threads = Threads::new(
            threads,
            states.len() / if self.0.thinks() { 1 } else { STATES_PER_THREAD },
        )?;
        let mut actions = Out::<i64>::new(py, &[states.len()])?;
        with_game!(&game.game, observer => {
            let states = game.unwrap(observer, &states)?;
            interruptibly_if(self.0.thinks(), py, |watch| threads.run(states.len(), (&states[..], actions.slice()), |first, (states, actions)| {
                for (index, (state, action)) in (first as u64..).zip(states.iter().zip(actions)) {
                    let chosen = self.0.choose(&observer.rules, state, &mut Rng::new(seed, call << 32 | index), watch)?;
                    *action = observer.encode(state, chosen) as i64;
                }
                Ok(())
            }))?
        });
        Ok(actions.share(py))
    }
}

#[pyclass(name = "Search", module = "quoridor_gym._core")]
pub struct PySearch {
    game: Py<PyGame>,
    held: Held,
}

#[pymethods]
impl PySearch {
    #[new]
    fn new(
        py: Python,
        game: Py<PyGame>,
        states: Vec<Py<PyState>>,
        options: &str,
        seed: u64,
        threads: Option<usize>,
    ) -> Result<Self> {
        let options: SearchOptions =
            serde_json::from_str(options).map_err(|error| invalid!("{error}"))?;
        let held = with_game!(&game.get().game, observer => {
            let states = game.get().unwrap(observer, &states)?;
            Held::new(py.detach(|| Forest::new(observer.clone(), &states, options, seed, threads))?)
        });
        Ok(Self { game, held })
    }

    /// The observations and masks of the positions that wait for an evaluation, unless none does.
    fn leaves(
        &mut self,
        py: Python,
        dtype: Dtype,
        distances: bool,
    ) -> PyResult<Option<(Py<PyAny>, Py<PyAny>)>> {
        with_held!(self, forest: Forest<_> => {
            let (observer, rows) = (&forest.observer, forest.waiting());
            let mut obs = ObsOut::new(py, dtype, rows, observer.shape(distances))?;
            let mut masks = Out::<bool>::new(py, &[rows, observer.num_actions()])?;
            py.detach(|| forest.observe(distances, obs.slice(), masks.bytes()))?;
            Ok((rows > 0).then(|| (obs.share(py), masks.share(py))))
        })
    }

    fn advance(
        &mut self,
        py: Python,
        logits: PyReadonlyArray2<f32>,
        values: PyReadonlyArray2<f32>,
    ) -> PyResult<()> {
        let (logits, values) = (logits.as_slice()?, values.as_slice()?);
        with_held!(self, forest: Forest<_> => py.detach(|| forest.advance(logits, values))?);
        Ok(())
    }

    /// The actions, policy, visits and values.
    fn conclude(&mut self, py: Python) -> PyResult<[Py<PyAny>; 4]> {
        with_held!(self, forest: Forest<_> => {
            let observer = &forest.observer;
            let (rows, by_action) = (forest.trees(), [forest.trees(), observer.num_actions()]);
            let (mut actions, mut values) = (Out::new(py, &[rows])?, Out::new(py, &[rows, observer.rules.players()])?);
            let (mut policy, mut visits) = (Out::new(py, &by_action)?, Out::new(py, &by_action)?);
            py.detach(|| forest.conclude(Results { actions: actions.slice(), policy: policy.slice(), visits: visits.slice(), values: values.slice() }));
            Ok([actions.share(py), policy.share(py), visits.share(py), values.share(py)])
        })
    }
}

#[pyclass(frozen, name = "Solver", module = "quoridor_gym._core")]
pub struct PySolver {
    game: Py<PyGame>,
    held: Held,
    #[pyo3(get)]
    positions: usize,
}

#[pymethods]
impl PySolver {
    #[new]
    fn new(
        py: Python,
        root: &PyState,
        max_bytes: u64,
        max_positions: u64,
        report: Py<PyAny>,
    ) -> PyResult<Self> {
        with_game!(&root.game.get().game, observer => {
            let (rules, start) = (&observer.rules, root.position(observer));
            let solver = interruptibly(py, Some(&report), |watch| Solver::new(rules, start, max_bytes, max_positions, watch))?;
            Ok(Self { game: root.game.clone_ref(py), positions: solver.positions(), held: Held::new(solver) })
        })
    }

    /// The side that wins and the plies that it takes, or `None` for a draw.
    fn outcome(&self, state: Py<PyState>) -> Result<Option<(u8, u16)>> {
        let (game, states) = (self.game.get(), [state]);
        let win = with_game!(&game.game, observer => {
            let solver: &Solver<_> = self.held.get(observer);
            solver.outcome(game.unwrap(observer, &states)?[0])?
        });
        Ok(win.map(|win| (win.side, win.plies)))
    }
}
