//! What a game must say about its observations.

use fearless_simd::Simd;

use super::canvas::Canvas;
use crate::rules::{Rules, State};

/// The description of one plane.
#[derive(Clone, Debug)]
pub struct Plane {
    /// Its name in `plane_names`.
    pub name: String,
    /// The count that float32 shows as 1.0.
    pub scale: u8,
    /// Whether it marks walls, which lie half a square off the cells that mark them.
    pub(super) marks_walls: bool,
}

impl Plane {
    pub(super) fn flag(name: impl ToString) -> Self {
        Self::count(name, 1)
    }

    pub(super) fn count(name: impl ToString, most: u8) -> Self {
        Self { name: name.to_string(), scale: most.max(1), marks_walls: false }
    }

    pub(super) fn walls() -> [Self; 2] {
        ["walls_h", "walls_v"].map(|name| Self { marks_walls: true, ..Self::flag(name) })
    }
}

/// A game's observation planes. One distance map for each side may follow them.
pub trait Planes: Rules {
    /// The planes, in the order in which [`Planes::paint`] adds them.
    fn planes(&self) -> Vec<Plane>;

    /// Adds the planes as `viewer` sees them.
    fn paint<S: Simd>(&self, state: &State<Self>, viewer: usize, canvas: &mut Canvas<S>);

    /// The name of the distance map that comes `index`-th.
    fn map_name(&self, index: usize) -> String;

    /// The side to whose target the `index`-th distance map measures.
    fn map_side(&self, viewer: usize, index: usize) -> usize;

    /// Why swapping left and right is no symmetry of the game, if it is none.
    fn asymmetry(&self) -> Option<&'static str>;
}
