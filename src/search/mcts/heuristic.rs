//! Tree search with path lengths in place of a network.

use super::tree::Tree;
use super::{SearchOptions, Selection};
use crate::error::Result;
use crate::random::Rng;
use crate::rules::{BySeat, Move, Rules, State};
use crate::search::evaluation::{handicaps, lead, sharp_moves};
use crate::watch::Watch;

/// The lead, in turns, that multiplies the odds of winning by e.
const VALUE_TEMPERATURE: f32 = 4.0;
/// The gain, in turns, that multiplies a move's prior by e.
const PRIOR_TEMPERATURE: f32 = 1.0;
/// What a wall that hinders nobody yet is taken to lose, in turns.
const QUIET_WALL_COST: f32 = 5.0;

/// The best move that `simulations` simulations can find.
pub fn without_network<R: Rules>(
    rules: &R,
    state: &State<R>,
    simulations: u32,
    rng: &mut Rng,
    watch: &Watch,
) -> Result<Move> {
    // The discount makes a quicker win worth more.
    let options = SearchOptions {
        simulations,
        selection: Selection::Puct,
        noise: false,
        candidates: 1,
        c_puct: 1.0,
        discount: 0.995,
    };
    let mut tree = Tree::new(rules, state, options, rng.spawn())?;
    while let Some((&leaf, moves)) = tree.waiting() {
        watch.check()?;
        let (sharp, side) =
            (sharp_moves(rules, &leaf, moves), rules.table().seats[leaf.mover()].side);
        let quiet = lead(rules, &leaf, side) - QUIET_WALL_COST;
        let logit = |legal: Move| {
            let lead = if sharp.contains(legal) {
                lead(rules, &rules.after(&leaf, legal), side)
            } else {
                quiet
            };
            lead / PRIOR_TEMPERATURE + 0.01 * rng.unit() as f32
        };
        tree.advance(rules, logit, values(rules, &leaf));
    }
    // A root with a win in one needs no evaluation, and has yet to try its move.
    tree.advance(rules, |_| 0.0, BySeat::default());
    Ok(tree.best_move(rules))
}

/// By seat, the expected return if each side's chance falls off with its handicap.
fn values<R: Rules>(rules: &R, state: &State<R>) -> BySeat<f32> {
    let (table, handicaps) = (rules.table(), handicaps(rules, state));
    let least = handicaps[..table.sides].iter().copied().fold(f32::MAX, f32::min);
    let odds = handicaps.map(|handicap| ((least - handicap) / VALUE_TEMPERATURE).exp());
    let total: f32 = odds[..table.sides].iter().sum();
    let loss = 1.0 / (table.sides - 1) as f32;
    table.by_seat(|seat| (1.0 + loss) * odds[seat.side] / total - loss)
}
