//! The arrays that a batch hands to Python.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use super::arrays::{ObsOut, Out, Recycler, allocate};
use crate::encode::{Dtype, Planes};
use crate::env::{Autoreset, Batch, Finals, Report, Views};

/// The arrays of a step.
pub struct Arrays {
    pub obs: ObsOut,
    pub mask: Out<bool>,
    pub player: Out<i64>,
    pub rewards: Out<f32>,
    pub terminated: Out<bool>,
    pub truncated: Out<bool>,
    pub length: Out<i64>,
    pub winner: Out<i64>,
}

impl Arrays {
    pub fn slices(&mut self) -> (Views<'_>, Report<'_>) {
        let Self { obs, mask, player, rewards, terminated, truncated, length, winner } = self;
        let views = Views { obs: obs.slice(), mask: mask.bytes(), player: player.slice() };
        let (terminated, truncated) = (terminated.bytes(), truncated.bytes());
        (
            views,
            Report {
                rewards: rewards.slice(),
                terminated,
                truncated,
                length: length.slice(),
                winner: winner.slice(),
            },
        )
    }

    /// Every array, in the order of the fields.
    pub fn share(&self, py: Python) -> [Py<PyAny>; 8] {
        let Self { obs, mask, player, rewards, terminated, truncated, length, winner } = self;
        [
            obs.share(py),
            mask.share(py),
            player.share(py),
            rewards.share(py),
            terminated.share(py),
            truncated.share(py),
            length.share(py),
            winner.share(py),
        ]
    }

    /// Adds what every `info` has.
    pub fn add_to(&self, info: &Bound<PyDict>) -> PyResult<()> {
        let py = info.py();
        info.set_item(intern!(py, "action_mask"), self.mask.share(py))?;
        info.set_item(intern!(py, "player"), self.player.share(py))
    }
}

/// The last views of the games that ended in a step.
pub struct LastViews {
    obs: ObsOut,
    player: Out<i64>,
}

impl LastViews {
    pub fn new<R: Planes>(py: Python, batch: &Batch<R>, games: usize) -> PyResult<Self> {
        let shape = batch.observer.shape(batch.options.distances);
        Ok(Self {
            obs: ObsOut::new(py, batch.options.dtype, games, shape)?,
            player: Out::new(py, &[games])?,
        })
    }

    pub fn slices(&mut self) -> Finals<'_> {
        Finals { obs: self.obs.slice(), player: self.player.slice() }
    }

    pub fn add_to(&self, info: &Bound<PyDict>) -> PyResult<()> {
        let py = info.py();
        info.set_item(intern!(py, "final_obs"), self.obs.share(py))?;
        info.set_item(intern!(py, "final_player"), self.player.share(py))
    }
}

/// Where a batch's arrays come from.
#[derive(Default)]
pub struct Supply {
    /// With `copy=False`, the arrays that every step writes.
    kept: Option<Arrays>,
    bytes: Recycler<u8>,
    floats: Recycler<f32>,
    masks: Recycler<bool>,
    /// The `info` of a step in which no game ends. Copying it is quicker than building another.
    blank_info: Option<Py<PyDict>>,
}

impl Supply {
    pub fn take<R: Planes>(
        &mut self,
        py: Python,
        batch: &Batch<R>,
        rewards_each: usize,
    ) -> PyResult<Arrays> {
        if let Some(arrays) = self.kept.take() {
            return Ok(arrays);
        }
        let (observer, envs, reusable) =
            (&batch.observer, batch.options.num_envs, !batch.options.copy);
        let [planes, height, width] = observer.shape(batch.options.distances);
        let shape = [envs, planes, height, width];
        Ok(Arrays {
            obs: match batch.options.dtype {
                Dtype::Uint8 => ObsOut::Uint8(self.bytes.take(py, &shape, reusable)?),
                Dtype::Float32 => ObsOut::Float32(self.floats.take(py, &shape, reusable)?),
            },
            mask: self.masks.take(py, &[envs, observer.num_actions()], reusable)?,
            player: allocate(py, &[envs], reusable)?,
            rewards: allocate(py, &[envs, rewards_each], reusable)?,
            terminated: allocate(py, &[envs], reusable)?,
            truncated: allocate(py, &[envs], reusable)?,
            length: allocate(py, &[envs], reusable)?,
            winner: allocate(py, &[envs], reusable)?,
        })
    }

    /// The `info` of a step, as if no game had ended in it.
    pub fn step_info<'py, R: Planes>(
        &mut self,
        py: Python<'py>,
        batch: &Batch<R>,
        arrays: &Arrays,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (length, winner) = (intern!(py, "episode_length"), intern!(py, "winner"));
        let blank = match &mut self.blank_info {
            Some(blank) => blank,
            missing => {
                let keys = [intern!(py, "action_mask"), intern!(py, "player"), length, winner];
                let blank = keys.map(|key| (key, py.None())).into_py_dict(py)?;
                if batch.options.autoreset == Autoreset::SameStep {
                    LastViews::new(py, batch, 0)?.add_to(&blank)?;
                }
                missing.insert(blank.unbind())
            }
        };
        let info = blank.bind(py).copy()?;
        arrays.add_to(&info)?;
        info.set_item(length, arrays.length.share(py))?;
        info.set_item(winner, arrays.winner.share(py))?;
        Ok(info)
    }

    pub fn put_back<R: Planes>(&mut self, batch: &Batch<R>, arrays: Arrays) {
        self.kept = (!batch.options.copy).then_some(arrays);
    }
}
