//! Choosing moves: baseline agents, alpha-beta, Monte Carlo tree search and an exact solver.

mod agent;
mod alphabeta;
mod evaluation;
mod greedy;
mod mcts;
mod solver;
mod transpositions;

pub use agent::Agent;
pub use mcts::{Forest, Results, SearchOptions};
pub use solver::Solver;

use crate::rules::{BySeat, Rules};

/// A result that no play can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Win {
    /// The side that wins.
    pub side: u8,
    /// How many plies it takes against the longest defence.
    pub plies: u16,
}

impl Win {
    /// By seat, the returns, discounted for each ply until they come.
    fn values<R: Rules>(self, rules: &R, discount: f32) -> BySeat<f32> {
        rules
            .table()
            .returns(self.side.into())
            .map(|value| value * discount.powi(self.plies.into()))
    }
}
