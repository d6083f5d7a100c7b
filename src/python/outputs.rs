//! The arrays that a batch hands to Python.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arrays::{ObsOut, Out, Recycler, allocate};
use crate::encode::{Dtype, Planes};
use crate::env::{Batch, Report, Views};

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

    pub fn info<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let info = PyDict::new(py);
        info.set_item(intern!(py, "action_mask"), self.mask.share(py))?;
        info.set_item(intern!(py, "player"), self.player.share(py))?;
        Ok(info)
    }
}

/// Where a batch's arrays come from.
pub struct Supply {
    /// With `copy=False`, the arrays that every step writes.
    kept: Option<Arrays>,
    bytes: Recycler<u8>,
    floats: Recycler<f32>,
    masks: Recycler<bool>,
}

impl Supply {
    pub fn new() -> Self {
        Self { kept: None, bytes: Recycler::new(), floats: Recycler::new(), masks: Recycler::new() }
    }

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

    pub fn put_back<R: Planes>(&mut self, batch: &Batch<R>, arrays: Arrays) {
        self.kept = (!batch.options.copy).then_some(arrays);
    }
}
