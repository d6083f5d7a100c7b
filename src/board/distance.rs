//! Breadth-first search, a whole layer at a time. Pawns are never obstacles.

use super::{Axis, Direction, Grid, Point, Word};

/// The edges that pawns can cross.
#[derive(Clone, Copy, Debug)]
pub struct Passages<W> {
    pub(super) open: [W; 2],
    pub(super) stride: u32,
}

impl<W: Word> Passages<W> {
    /// The passages that one more wall would leave, whether or not it is legal.
    #[inline(always)]
    pub fn with_wall(mut self, axis: Axis, centre: Point) -> Self {
        let middle = W::single(centre);
        self.open[axis as usize] &= !(middle | middle >> [1, self.stride][axis as usize]);
        self
    }

    /// Whether no wall or border stops a step from `square`.
    #[inline(always)]
    pub fn allows(&self, grid: &Grid<W>, square: Point, direction: Direction) -> bool {
        let (axis, edge) = grid.edge(square, direction);
        self.open[axis].has(edge)
    }

    /// One bit for each direction that [`Passages::allows`].
    #[inline(always)]
    pub fn exits(&self, grid: &Grid<W>, square: Point) -> u8 {
        let mut exits = 0;
        for direction in Direction::ALL {
            exits |= u8::from(self.allows(grid, square, direction)) << direction as u8;
        }
        exits
    }

    /// The squares one step from any of `squares`.
    #[inline(always)]
    pub fn neighbours(&self, squares: W) -> W {
        let [south, west] = self.open;
        squares << self.stride & south
            | (squares & south) >> self.stride
            | squares << 1 & west
            | (squares & west) >> 1
    }

    /// The squares at 0, 1, 2, … steps from the nearest of `squares`.
    #[inline(always)]
    pub fn layers(self, squares: W) -> impl Iterator<Item = W> {
        let (mut next, mut seen) = (squares, squares);
        std::iter::from_fn(move || {
            let layer = next;
            next = self.neighbours(layer) & !seen;
            seen |= next;
            layer.any().then_some(layer)
        })
    }

    /// The fewest steps from `square` to any of `target`.
    #[inline(always)]
    pub fn distance(self, square: Point, target: W) -> Option<usize> {
        let (mut reached, mut steps) = (W::single(square), 0);
        while !(reached & target).any() {
            let wider = reached | self.neighbours(reached);
            if wider == reached {
                return None;
            }
            (reached, steps) = (wider, steps + 1);
        }
        Some(steps)
    }

    /// The squares of one shortest path from `square` to any of `target`, both ends included.
    pub fn path(self, mut square: Point, target: W) -> Option<Vec<Point>> {
        let layers: Vec<W> = self.layers(target).take(self.distance(square, target)?).collect();
        let mut path = vec![square];
        for &nearer in layers.iter().rev() {
            square = (self.neighbours(W::single(square)) & nearer).nth(0);
            path.push(square);
        }
        Some(path)
    }
}

/// Every square's distance to a target, as one bitboard for each binary digit.
#[derive(Clone, Copy, Debug)]
pub struct DistanceMap<W> {
    /// The squares at distance 0.
    pub target: W,
    /// Lowest digit first.
    digits: [W; 8],
    /// From this digit up, only unreachable squares have bits.
    significant: usize,
}

impl<W: Word> DistanceMap<W> {
    /// A map that matches no target.
    pub const BLANK: Self = Self { target: W::EMPTY, digits: [W::EMPTY; 8], significant: 0 };
    /// Longer distances count as this. An unreachable square counts as one more.
    const FARTHEST: u32 = 254;

    /// Measures the distances to `target`.
    #[inline(always)]
    pub fn measure(&mut self, grid: &Grid<W>, passages: &Passages<W>, target: W) {
        // Counts in Gray code, where each layer flips one digit of all the squares still ahead.
        let mut gray = [W::EMPTY; 8];
        let (mut layer, mut ahead, mut steps) = (target, grid.squares & !target, 0);
        loop {
            layer = passages.neighbours(layer) & ahead;
            if !layer.any() {
                break;
            }
            if steps < Self::FARTHEST {
                steps += 1;
                gray[steps.trailing_zeros() as usize % 8] ^= ahead;
            }
            ahead ^= layer;
        }
        let mut binary = W::EMPTY;
        for digit in (0..8).rev() {
            binary ^= gray[digit];
            self.digits[digit] = binary | ahead;
        }
        self.target = target;
        self.significant = (u32::BITS - steps.leading_zeros()).min(7) as usize;
    }

    /// Sets of squares, each with the bits that it adds to their distances.
    #[inline(always)]
    pub fn layers(&self) -> impl Iterator<Item = (&W, u8)> + Clone {
        let digits = self.digits[..=self.significant].iter().enumerate();
        digits.map(|(digit, squares)| {
            (squares, if digit < self.significant { 1 } else { u8::MAX } << digit)
        })
    }
}
