//! Games as episodes: resets, ply caps, rewards and batches.

mod batch;
mod episode;
mod outputs;
mod snapshot;

pub use batch::{Autoreset, Batch, BatchOptions, OnIllegal};
pub use episode::{Episode, Referee, Status, opening};
pub use outputs::{Finals, Report, Views};
