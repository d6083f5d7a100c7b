//! `_core.Batch`.

use numpy::{PyArray1, PyArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arrays::{ObsOut, Out};
use super::game::{Erased, PyGame};
use super::outputs::{Arrays, Supply};
use super::state::PyState;
use crate::encode::{Observer, Planes};
use crate::env::{Autoreset, Batch, BatchOptions, Finals, Seeding};
use crate::error::Result;
use crate::games::with_game;
use crate::rules::Rules;

#[pyclass(name = "Batch", module = "quoridor_gym._core")]
pub struct PyBatch {
    game: Py<PyGame>,
    batch: Erased,
    supply: Supply,
}

fn typed<'a, R: Planes>(_: &Observer<R>, batch: &'a mut Erased) -> &'a mut Batch<R> {
    batch.downcast_mut().expect("a batch keeps its game")
}

/// Evaluates an expression with the batch in its concrete type.
macro_rules! with_batch {
    ($this:expr, $batch:ident => $body:expr) => {
        with_game!(&$this.game.get().game, observer => {
            let $batch = typed(observer, &mut $this.batch);
            $body
        })
    };
}

type Shown<'py> = (Py<PyAny>, Bound<'py, PyDict>);
type Stepped<'py> = (Py<PyAny>, Py<PyAny>, Py<PyAny>, Py<PyAny>, Bound<'py, PyDict>);

#[pymethods]
impl PyBatch {
    #[new]
    fn new(game: Py<PyGame>, options: &str) -> Result<Self> {
        let options = BatchOptions::parse(options)?;
        let batch = with_game!(&game.get().game, observer => Box::new(Batch::new(observer.clone(), options)?) as Erased);
        Ok(Self { game, batch, supply: Supply::new() })
    }

    fn reset(
        &mut self,
        py: Python,
        seed: Option<u64>,
        seeds: Vec<Option<u64>>,
        mask: Option<Vec<bool>>,
    ) {
        let seeding = Seeding { seed, seeds, mask };
        with_batch!(self, batch => py.detach(|| seeding.streams(batch.options.num_envs).for_each(|(env, stream)| batch.reset(env, stream))));
    }

    fn show<'py>(&mut self, py: Python<'py>) -> PyResult<Shown<'py>> {
        with_batch!(self, batch => {
            let mut arrays = self.supply.take(py, batch, batch.observer.rules.players())?;
            py.detach(|| batch.show(arrays.slices().0))?;
            let shown = (arrays.obs.share(py), arrays.info(py)?);
            self.supply.put_back(batch, arrays);
            Ok(shown)
        })
    }

    /// Steps every env. Returns `None`, with nothing changed, unless the actions are a plain int64 array.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: &Bound<'py, PyAny>,
    ) -> PyResult<Option<Stepped<'py>>> {
        let Some(actions) =
            actions.cast_exact::<PyArray1<i64>>().ok().and_then(|array| array.to_vec().ok())
        else {
            return Ok(None);
        };
        with_batch!(self, batch => step(py, batch, &mut self.supply, &actions)).map(Some)
    }

    fn sample_actions(&mut self, py: Python) -> PyResult<Py<PyAny>> {
        with_batch!(self, batch => {
            let mut actions = Out::<i64>::new(py, &[batch.options.num_envs])?;
            py.detach(|| batch.sample(actions.slice()))?;
            Ok(actions.share(py))
        })
    }

    fn states(&mut self, py: Python) -> Vec<PyState> {
        with_batch!(self, batch => PyState::of_batch(py, &self.game, batch))
    }

    fn set_states(&mut self, states: Vec<Py<PyState>>, envs: Vec<usize>) -> Result<()> {
        with_batch!(self, batch => {
            let states = self.game.get().unwrap(&batch.observer, &states)?;
            batch.set_states(&envs.into_iter().zip(states).collect::<Vec<_>>())
        })
    }

    fn save(&mut self) -> String {
        with_batch!(self, batch => batch.save())
    }

    fn restore(&mut self, text: &str) -> Result<()> {
        with_batch!(self, batch => batch.restore(text))
    }
}

fn step<'py, R: Planes>(
    py: Python<'py>,
    batch: &mut Batch<R>,
    supply: &mut Supply,
    actions: &[i64],
) -> PyResult<Stepped<'py>> {
    let mut arrays = supply.take(py, batch, batch.observer.rules.players())?;
    let stepped = py.detach(|| {
        batch.accept(actions)?;
        let (views, report) = arrays.slices();
        batch.step(views, report)
    });
    let result = stepped.map_err(PyErr::from).and_then(|ended| {
        let info = arrays.info(py)?;
        info.set_item(intern!(py, "episode_length"), arrays.length.share(py))?;
        info.set_item(intern!(py, "winner"), arrays.winner.share(py))?;
        if batch.options.autoreset == Autoreset::SameStep {
            let mut obs = ObsOut::new(
                py,
                batch.options.dtype,
                ended,
                batch.observer.shape(batch.options.distances),
            )?;
            let mut player = Out::<i64>::new(py, &[ended])?;
            if ended > 0 {
                py.detach(|| {
                    batch.autoreset(
                        arrays.slices().0,
                        Finals { obs: obs.slice(), player: player.slice() },
                    )
                })?;
            }
            info.set_item(intern!(py, "final_obs"), obs.share(py))?;
            info.set_item(intern!(py, "final_player"), player.share(py))?;
        }
        let Arrays { obs, rewards, terminated, truncated, .. } = &arrays;
        Ok((obs.share(py), rewards.share(py), terminated.share(py), truncated.share(py), info))
    });
    supply.put_back(batch, arrays);
    result
}
