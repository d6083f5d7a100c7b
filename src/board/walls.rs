//! Placed walls, and which walls may still be placed.
//!
//! A new wall cuts a pawn off only if it closes a loop of walls, and the loop separates the pawn
//! from its goal exactly when a walk between them crosses it an odd number of times. So each pawn
//! keeps one such walk, and no path is ever searched for. `docs/performance.md` has the argument.

use super::{Axis, Direction, Grid, MAX_SEATS, Passages, Point, Word};

/// What walls must leave a pawn a path to.
#[derive(Clone, Copy, Debug)]
pub enum Goal {
    /// Any square along this side.
    Side(Direction),
    /// One square.
    Square(Point),
}

/// What proves that one pawn can reach its goal.
#[derive(Clone, Copy, Debug)]
struct Route<W> {
    /// Points joined by walls to a side that the pawn may not leave by.
    grounded: W,
    /// By axis, the edges that a walk to the goal crosses an odd number of times. None is a wall.
    witness: [W; 2],
}

/// The walls on a board.
#[derive(Clone, Copy, Debug)]
#[repr(C)] // Keeps the routes that two seats never read at the end, off the hot cache lines.
pub struct Walls<W> {
    /// By axis, the centres of the walls.
    centres: [W; 2],
    /// By axis, the points joined by walls to the point one, and two, further along it.
    joined: [[W; 2]; 2],
    guarded: usize,
    routes: [Route<W>; MAX_SEATS],
}

impl<W: Word> Walls<W> {
    /// An empty board that guards the paths of the first few pawns, each from a square to a goal.
    pub fn new(grid: &Grid<W>, pawns: impl IntoIterator<Item = (Point, Goal)>) -> Self {
        let empty = [W::EMPTY; 2];
        let routes = [Route { grounded: W::EMPTY, witness: empty }; MAX_SEATS];
        let mut walls = Self { centres: empty, joined: [empty; 2], guarded: 0, routes };
        for (pawn, (mut square, goal)) in pawns.into_iter().enumerate() {
            walls.guarded += 1;
            for side in Direction::ALL {
                if !matches!(goal, Goal::Side(open) if open == side) {
                    walls.routes[pawn].grounded |= grid.border(side);
                }
            }
            while let Some(direction) = heading(grid, square, goal) {
                walls.walk(grid, pawn, square, direction);
                square = grid.next(square, direction);
            }
        }
        walls
    }

    /// By axis, the centres of the walls.
    #[inline(always)]
    pub fn centres(&self) -> &[W; 2] {
        &self.centres
    }

    /// The edges that pawns can cross.
    #[inline(always)]
    pub fn passages(&self, grid: &Grid<W>) -> Passages<W> {
        let units = grid.units();
        let open = |axis: usize| {
            grid.inner_edges[axis] & !(self.centres[axis] | self.centres[axis] >> units[axis])
        };
        Passages { open: [open(0), open(1)], stride: units[1] }
    }

    /// By axis, the centres at which a wall would neither overlap nor cross another.
    #[inline(always)]
    pub fn vacant(&self, grid: &Grid<W>) -> [W; 2] {
        let [east, north] = grid.units();
        let [horizontal, vertical] = self.centres;
        [
            grid.centres & !(vertical | widen(horizontal, east)),
            grid.centres & !(horizontal | widen(vertical, north)),
        ]
    }

    /// By axis, the centres at which a wall may be placed.
    #[inline(always)]
    pub fn legal(&self, grid: &Grid<W>) -> [W; 2] {
        let mut legal = self.vacant(grid);
        for pawn in 0..self.guarded {
            let [horizontal, vertical] = self.cutting(grid, pawn);
            legal = [legal[0] & !horizontal, legal[1] & !vertical];
        }
        legal
    }

    /// The first pawn that a wall on a vacant centre would cut off.
    pub fn victim(&self, grid: &Grid<W>, axis: Axis, centre: Point) -> Option<usize> {
        (0..self.guarded).find(|&pawn| self.cutting(grid, pawn)[axis as usize].has(centre))
    }

    /// By axis, the centres of walls that would cut `pawn` off. Only vacant centres mean anything.
    #[inline(always)]
    fn cutting(&self, grid: &Grid<W>, pawn: usize) -> [W; 2] {
        let Route { grounded, witness } = &self.routes[pawn];
        let mut cutting = [W::EMPTY; 2];
        for (axis, unit) in grid.units().into_iter().enumerate() {
            let [joined_near, joined_far] = self.joined[axis];
            let (grounded_before, grounded_after) = (*grounded << unit, *grounded >> unit);
            let half_closes = witness[axis] & (joined_near | *grounded & grounded_after);
            let crossed_once = witness[axis] ^ witness[axis] << unit;
            let ends_joined = joined_far << unit | grounded_before & grounded_after;
            cutting[axis] = half_closes | half_closes << unit | ends_joined & crossed_once;
        }
        cutting
    }

    /// Notes that a guarded `pawn` stepped from `square` across an open edge.
    #[inline(always)]
    pub fn walk(&mut self, grid: &Grid<W>, pawn: usize, square: Point, direction: Direction) {
        let (axis, edge) = grid.edge(square, direction);
        self.routes[pawn].witness[axis] ^= W::single(edge);
    }

    /// Places a legal wall.
    #[inline(always)]
    pub fn place(&mut self, grid: &Grid<W>, axis: Axis, centre: Point) {
        let (axis, units) = (axis as usize, grid.units());
        let unit = units[axis];
        let middle = W::single(centre);
        let (start, end) = (middle >> unit, middle << unit);
        for pawn in 0..self.guarded {
            if (self.routes[pawn].witness[axis] & (start | middle)).any() {
                self.reroute(units, pawn, axis, start, [start, middle]);
                self.reroute(units, pawn, axis, middle, [end, start | middle]);
            }
        }
        let group = self.group(units, start | middle | end);
        self.centres[axis] |= middle;
        for (joined, unit) in self.joined.iter_mut().zip(units) {
            joined[0] |= group & group >> unit;
            joined[1] |= group & group >> (2 * unit);
        }
        for route in &mut self.routes[..self.guarded] {
            let touches = (route.grounded & group).any();
            route.grounded |= std::hint::select_unpredictable(touches, group, W::EMPTY);
        }
    }

    /// Takes a witness off `edge` by leading it around the walls at one of the edge's `ends`.
    #[inline(always)]
    fn reroute(&mut self, units: [u32; 2], pawn: usize, axis: usize, edge: W, ends: [W; 2]) {
        let Route { grounded, witness } = self.routes[pawn];
        if (witness[axis] & edge).any() {
            // The wall is legal, so at most one end is grounded, and the other can be walked around.
            let island = self.group(units, ends[usize::from((grounded & ends[0]).any())]);
            for (witness, unit) in self.routes[pawn].witness.iter_mut().zip(units) {
                *witness ^= island ^ island >> unit;
            }
        }
    }

    /// `points` and all that walls join them to.
    #[inline(always)]
    fn group(&self, [east, north]: [u32; 2], mut points: W) -> W {
        let [mut horizontal, mut vertical] = self.centres;
        loop {
            let touched = [horizontal & widen(points, east), vertical & widen(points, north)];
            if !(touched[0] | touched[1]).any() {
                return points;
            }
            points |= widen(touched[0], east) | widen(touched[1], north);
            horizontal ^= touched[0];
            vertical ^= touched[1];
        }
    }
}

/// `points` with their neighbours on both sides along an axis.
#[inline(always)]
fn widen<W: Word>(points: W, unit: u32) -> W {
    points | points << unit | points >> unit
}

/// The next step of a walk to `goal` across an empty board.
fn heading<W: Word>(grid: &Grid<W>, square: Point, goal: Goal) -> Option<Direction> {
    match goal {
        Goal::Side(side) => grid.squares.has(grid.next(square, side)).then_some(side),
        Goal::Square(goal) => {
            let (from, to) = (grid.square(square), grid.square(goal));
            let behind = [
                from.rank < to.rank,
                from.file < to.file,
                from.rank > to.rank,
                from.file > to.file,
            ];
            Direction::ALL.into_iter().find(|&direction| behind[direction as usize])
        }
    }
}
