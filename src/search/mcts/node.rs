//! The parts of a search tree.

use std::ops::Range;

use crate::rules::{BySeat, Move, Rules, State};
use crate::search::Win;

/// A move from a node.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub legal: Move,
    /// A logit until the node is first passed through, and a probability from then on.
    pub prior: f32,
    /// The node that it leads to, once it has been tried.
    pub child: u32,
}

/// A position in the tree.
#[derive(Debug)]
pub struct Node<R: Rules> {
    pub state: State<R>,
    pub parent: usize,
    /// Its edges in the tree's list. Those that have been tried come first.
    pub edges: Range<usize>,
    pub tried: usize,
    pub visits: u32,
    /// By seat, the sum of the values backed up through it.
    pub total: BySeat<f32>,
    /// The evaluator's own value for the mover.
    pub estimate: f32,
    pub proof: Option<Win>,
}

/// Turns logits into probabilities, none of them zero.
pub fn softmax(edges: &mut [Edge]) {
    let top = edges.iter().map(|edge| edge.prior).fold(f32::MIN, f32::max);
    let mut total = 0.0;
    for edge in edges.iter_mut() {
        edge.prior = (edge.prior - top).max(-50.0).exp();
        total += edge.prior;
    }
    edges.iter_mut().for_each(|edge| edge.prior /= total);
}
