//! `_core.Seated`.

use pyo3::prelude::*;

use super::game::PyGame;
use super::held::{Held, with_held};
use super::interruptibly_if;
use super::outputs::Supply;
use super::search::PyAgent;
use super::state::PyState;
use crate::env::{Batch, BatchOptions, Seated, Seeding, Status};
use crate::error::Result;
use crate::games::with_game;

#[pyclass(name = "Seated", module = "quoridor_gym._core")]
pub struct PySeated {
    game: Py<PyGame>,
    held: Held,
    supply: Supply,
}

#[pymethods]
impl PySeated {
    #[new]
    fn new(game: Py<PyGame>, options: &str, seat: Option<usize>) -> Result<Self> {
        let options = BatchOptions::parse(options)?;
        let held = with_game!(&game.get().game, observer => {
            Held::new(Seated::new(Batch::new(observer.clone(), options)?, seat)?)
        });
        Ok(Self { game, held, supply: Supply::default() })
    }

    fn set_opponents(&mut self, opponents: Vec<Vec<Option<Py<PyAgent>>>>) -> Result<()> {
        let opponents = opponents
            .iter()
            .map(|row| row.iter().map(|agent| Some(agent.as_ref()?.get().0)).collect())
            .collect();
        with_held!(self, seated: Seated<_> => seated.set_opponents(opponents))
    }

    fn checkpoint(&mut self) {
        with_held!(self, seated: Seated<_> => seated.checkpoint());
    }

    fn roll_back(&mut self) {
        with_held!(self, seated: Seated<_> => seated.roll_back());
    }

    fn reset(&mut self, seed: Option<u64>, seeds: Vec<Option<u64>>, mask: Option<Vec<bool>>) {
        let seeding = Seeding { seed, seeds, mask };
        with_held!(self, seated: Seated<_> => seeding.streams(seated.batch.options.num_envs).for_each(|(env, stream)| seated.reset(env, stream)));
    }

    fn play(&mut self, py: Python, actions: numpy::PyReadonlyArray1<i64>) -> PyResult<()> {
        let actions = actions.as_slice()?;
        with_held!(self, seated: Seated<_> => py.detach(|| seated.batch.accept(actions).map(|()| seated.play()))?);
        Ok(())
    }

    /// Lets built-in opponents play. Returns each env that waits, its learner's seat and its state.
    fn advance(&mut self, py: Python) -> PyResult<Vec<(usize, u8, PyState)>> {
        with_held!(self, seated: Seated<_> => {
            let waiting = interruptibly_if(seated.thinks(), py, |watch| seated.advance(watch))?;
            let (seats, episodes) = (seated.seats(), seated.batch.episodes());
            Ok(waiting.into_iter().map(|env| (env, seats[env], PyState::new(self.game.clone_ref(py), episodes[env].state))).collect())
        })
    }

    fn reply(&mut self, envs: Vec<usize>, actions: Vec<i64>) -> Result<()> {
        with_held!(self, seated: Seated<_> => seated.reply(envs.into_iter().zip(actions)))
    }

    /// The observations, masks, seats, rewards, terminations, truncations, lengths and winners.
    fn show(&mut self, py: Python) -> PyResult<[Py<PyAny>; 8]> {
        with_held!(self, seated: Seated<_> => {
            let mut arrays = self.supply.take(py, &seated.batch, 1)?;
            let (views, report) = arrays.slices();
            py.detach(|| seated.show(views, report))?;
            Ok(arrays.share(py))
        })
    }

    /// Whether any game has been forfeited.
    fn forfeited(&mut self) -> bool {
        with_held!(self, seated: Seated<_> => seated.batch.episodes().iter().any(|episode| episode.status == Status::Forfeited))
    }

    fn states(&mut self, py: Python) -> Result<Vec<PyState>> {
        with_held!(self, seated: Seated<_> => PyState::of_batch(py, &self.game, &seated.batch))
    }

    fn save(&mut self) -> Result<(String, Vec<u8>)> {
        with_held!(self, seated: Seated<_> => Ok((seated.batch.save()?, seated.seats())))
    }

    fn restore(&mut self, text: &str, seats: Vec<u8>) -> Result<()> {
        with_held!(self, seated: Seated<_> => seated.batch.restore(text).and_then(|()| seated.restore_seats(&seats)))
    }
}
