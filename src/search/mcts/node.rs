//! The parts of a search tree. They are small, since thousands of trees take turns in the cache.

use std::ops::Range;

use crate::rules::{BySeat, Move, Rules};
use crate::search::Win;

/// A move from a node.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub legal: Move,
    pub prior: f32,
    /// The node that it leads to, once it has been tried.
    pub child: u32,
}

/// A position in the tree. The position itself is replayed from the root when it is needed.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub visits: u32,
    /// By seat, the sum of the values backed up through it.
    pub total: BySeat<f32>,
    /// The evaluator's own value for the mover.
    pub estimate: f32,
    /// The number by which its priors are asked for.
    pub evaluation: u32,
    pub parent: u32,
    /// Where its likeliest moves are in the tree's list of edges, tried ones first.
    pub first_edge: u32,
    pub listed: u16,
    pub tried: u16,
    /// How many legal moves it has, listed or not.
    pub moves: u16,
    pub mover: u8,
    pub has_proven_child: bool,
    pub proof: Option<Win>,
}

impl Node {
    /// By seat, its proven result, or else the mean of its visits.
    pub fn values<R: Rules>(&self, rules: &R, discount: f32) -> BySeat<f32> {
        let mean = || self.total.map(|total| total / self.visits as f32);
        self.proof.map_or_else(mean, |win| win.values(rules, discount))
    }

    pub fn edges(&self) -> Range<usize> {
        self.first_edge as usize..self.first_edge as usize + usize::from(self.listed)
    }
}

/// Turns logits into probabilities. Only a logit of −∞ gives zero.
pub fn softmax(logits: &mut [f32]) {
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let top = reduce(logits, f32::MIN, larger);
    for logit in logits.iter_mut() {
        *logit = decay(larger(*logit - top, -50.0)) * f32::from(*logit >= f32::MIN);
    }
    normalise(logits);
}

/// Scales weights to sum to 1.
pub fn normalise(weights: &mut [f32]) {
    let total = reduce(weights, 0.0, |a, b| a + b);
    weights.iter_mut().for_each(|weight| *weight /= total);
}

/// Folds in eight lanes, which the compiler may not do for floats by itself.
#[inline(always)]
fn reduce(values: &[f32], start: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes = chunks.iter().fold([start; 8], |lanes, chunk| {
        std::array::from_fn(|lane| combine(lanes[lane], chunk[lane]))
    });
    lanes.iter().chain(rest).copied().fold(start, combine)
}

/// `e^x` for `x` from −80 to 0, to six digits, in a form that the compiler can vectorise.
#[inline(always)]
pub fn decay(x: f32) -> f32 {
    // Adding this rounds to a whole number, which then sits in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let terms = [120.0, 24.0, 6.0, 2.0, 1.0, 1.0];
    let series = terms.iter().fold(1.0 / 720.0, |sum, factorial| sum * rest + 1.0 / factorial);
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[test]
fn decay_is_the_exponential() {
    for x in (0..8000).map(|step| step as f32 / -100.0) {
        assert!((decay(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
    }
}
