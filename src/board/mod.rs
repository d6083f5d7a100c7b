//! Geometry, bitboards, walls and distances: everything that knows no rules of play.

mod distance;
mod grid;
mod square;
mod walls;
mod word;

pub use distance::{DistanceMap, Passages};
pub use grid::{Axis, Direction, Grid, Point};
pub use square::{Square, Wall};
pub use walls::{Goal, Walls};
pub use word::{Large, Medium, Small, Word};

/// The most seats that a game can have.
pub const MAX_SEATS: usize = 4;
