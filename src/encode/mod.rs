//! Positions and moves as the numbers that a network sees.

mod cell;
mod frame;
mod observer;
mod order;
mod pacman;
mod painter;
mod pen;
mod planes;
mod race;

pub use frame::{Frame, PASS};
pub use observer::{BLOCK, Dtype, Observations, Observer, View};
pub use planes::{Canvas, Plane, Planes};
