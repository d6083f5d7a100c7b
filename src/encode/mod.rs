//! Positions and moves as the numbers that a network sees.

mod canvas;
mod frame;
mod gather;
mod observer;
mod pacman;
mod planes;
mod race;

pub use frame::{Frame, PASS};
pub use observer::{BLOCK, Dtype, Observations, Observer, View};
pub use planes::{Plane, Planes};
