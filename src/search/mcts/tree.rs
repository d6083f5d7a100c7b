//! One search tree: descend, wait for an evaluation, back it up.

use super::SearchOptions;
use super::node::{Edge, Node, softmax};
use super::root::Root;
use super::selection::Choices;
use crate::error::{Result, reserve};
use crate::random::Rng;
use crate::rules::{BySeat, Move, Moves, Rules, State};
use crate::search::Win;
use crate::search::evaluation::winning_move;

/// A search from one position.
#[derive(Debug)]
pub struct Tree<R: Rules> {
    nodes: Vec<Node<R>>,
    edges: Vec<Edge>,
    root: Root,
    options: SearchOptions,
    /// The legal moves of the last node, while it waits for its evaluation.
    waiting: Option<Moves<R::Word>>,
}

impl<R: Rules> Tree<R> {
    /// A tree whose root waits for its evaluation. It reserves its nodes now and grows no further.
    pub fn new(rules: &R, state: &State<R>, options: SearchOptions, rng: Rng) -> Result<Self> {
        let mut tree = Self {
            nodes: Vec::new(),
            edges: Vec::new(),
            root: Root::new(rng),
            options,
            waiting: None,
        };
        let (nodes, moves) = (options.simulations as usize + 1, rules.moves(state));
        reserve(&mut tree.nodes, nodes)?;
        let vacant = Moves { steps: u8::MAX, walls: state.walls.vacant(rules.grid()) };
        reserve(
            &mut tree.edges,
            nodes * if state.walls_left == [0; 4] { 8 } else { vacant.count() },
        )?;
        tree.add(rules, *state, 0);
        match (state.winner, winning_move(rules, state, &moves)) {
            (None, None) => tree.waiting = Some(moves),
            (_, only) => {
                tree.edges.push(Edge { legal: only.unwrap_or(Move::Pass), prior: 1.0, child: 0 });
                tree.nodes[0].edges = 0..1;
                tree.back_up(rules, 0, None);
            }
        }
        Ok(tree)
    }

    /// The position that waits for an evaluation, and its legal moves.
    pub fn waiting(&self) -> Option<(&State<R>, &Moves<R::Word>)> {
        Some((&self.nodes.last()?.state, self.waiting.as_ref()?))
    }

    /// Takes the waiting position's logits and its values by seat, then searches on until another
    /// position waits or the simulations are spent.
    pub fn advance(&mut self, rules: &R, mut logit: impl FnMut(Move) -> f32, values: BySeat<f32>) {
        if let Some(moves) = self.waiting.take() {
            let (leaf, start) = (self.nodes.len() - 1, self.edges.len());
            moves
                .iter()
                .for_each(|legal| self.edges.push(Edge { legal, prior: logit(legal), child: 0 }));
            let node = &mut self.nodes[leaf];
            (node.edges, node.estimate) = (start..self.edges.len(), values[node.state.mover()]);
            self.back_up(rules, leaf, Some(values));
            if leaf == 0 {
                softmax(&mut self.edges);
                self.root.prepare(&mut self.edges, &self.options);
            }
        }
        while self.waiting.is_none() && self.nodes[0].visits <= self.options.simulations {
            let leaf = self.descend(rules);
            match self.nodes[leaf].proof {
                Some(_) => self.back_up(rules, leaf, None),
                None => self.waiting = Some(rules.moves(&self.nodes[leaf].state)),
            }
        }
    }

    /// Walks down to a new node or a proven one.
    fn descend(&mut self, rules: &R) -> usize {
        let mut at = 0;
        while at == 0 || self.nodes[at].proof.is_none() {
            let (range, tried) = (self.nodes[at].edges.clone(), self.nodes[at].tried);
            if at != 0 && tried == 0 {
                softmax(&mut self.edges[range.clone()]);
                promote_likeliest(&mut self.edges[range.clone()]);
            }
            let choices =
                Choices::new(rules, &self.nodes, at, &self.edges[range.clone()], &self.options);
            let chosen = if at == 0 { self.root.select(&choices) } else { choices.select() };
            if chosen < tried {
                at = self.edges[range.start + chosen].child as usize;
                continue;
            }
            let edge = range.start + tried;
            self.edges[edge].child = self.nodes.len() as u32;
            self.nodes[at].tried += 1;
            if at != 0 {
                promote_likeliest(&mut self.edges[edge + 1..range.end]);
            }
            let state = &self.nodes[at].state;
            let next = if state.winner.is_some() {
                *state
            } else {
                rules.after(state, self.edges[edge].legal)
            };
            return self.add(rules, next, at);
        }
        at
    }

    fn add(&mut self, rules: &R, state: State<R>, parent: usize) -> usize {
        let side = rules.table().seats[state.mover()].side as u8;
        let in_one =
            || winning_move(rules, &state, &rules.moves(&state)).map(|_| Win { side, plies: 1 });
        let proof = state.winner.map(|side| Win { side, plies: 0 }).or_else(in_one);
        self.nodes.push(Node {
            state,
            parent,
            edges: 0..0,
            tried: 0,
            visits: 0,
            total: [0.0; 4],
            estimate: 0.0,
            proof,
        });
        self.nodes.len() - 1
    }

    /// Adds `values`, or else the leaf's proven result, to each node from `leaf` up to the root.
    fn back_up(&mut self, rules: &R, leaf: usize, values: Option<BySeat<f32>>) {
        let proven = self.nodes[leaf].proof.map(|win| win.values(rules, self.options.discount));
        let (mut at, mut values) = (leaf, values.or(proven).unwrap_or_default());
        loop {
            let node = &mut self.nodes[at];
            node.visits += 1;
            node.total = std::array::from_fn(|seat| node.total[seat] + values[seat]);
            if at == 0 {
                return;
            }
            let settled = node.proof.is_some();
            (at, values) = (node.parent, values.map(|value| value * self.options.discount));
            if settled && self.nodes[at].proof.is_none() {
                self.nodes[at].proof = self.choices(rules, at).proof();
            }
        }
    }

    fn choices<'a>(&'a self, rules: &'a R, at: usize) -> Choices<'a, R> {
        Choices::new(
            rules,
            &self.nodes,
            at,
            &self.edges[self.nodes[at].edges.clone()],
            &self.options,
        )
    }

    /// The move to play, once the simulations are spent.
    pub fn best_move(&mut self, rules: &R) -> Move {
        let choices = Choices::new(
            rules,
            &self.nodes,
            0,
            &self.edges[self.nodes[0].edges.clone()],
            &self.options,
        );
        self.edges[self.root.conclude(&choices)].legal
    }

    /// Each of the root's moves, with its share of the improved policy and its visits.
    pub fn statistics<'a>(&'a self, rules: &'a R) -> impl Iterator<Item = (Move, f32, u32)> {
        let choices = self.choices(rules, 0);
        let rows = choices.policy().into_iter().enumerate();
        rows.map(move |(edge, share)| (choices.edges[edge].legal, share, choices.visits(edge)))
    }

    /// The root position, and its value by seat.
    pub fn root(&self, rules: &R) -> (&State<R>, BySeat<f32>) {
        let root = &self.nodes[0];
        let mean = || root.total.map(|total| total / root.visits as f32);
        (&root.state, root.proof.map_or_else(mean, |win| win.values(rules, self.options.discount)))
    }
}

/// Untried edges differ only in their priors, so only the first of them is ever a candidate.
fn promote_likeliest(untried: &mut [Edge]) {
    let top = untried.iter().map(|edge| edge.prior).fold(0.0, f32::max);
    if let Some(likeliest) = untried.iter().position(|edge| edge.prior == top) {
        untried.swap(0, likeliest);
    }
}
