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

/// Below the root, moves are listed this many at first, and twice as many whenever those run out.
const FIRST_LISTED: usize = 4;

/// Where a tree gets its priors. Most nodes stay leaves, so it asks only on passing through one.
pub trait Priors<R: Rules> {
    /// The logit of each legal move in `state`, which had the evaluation of this number.
    fn logits(&mut self, evaluation: u32, state: &State<R>) -> impl FnMut(Move) -> f32;
}

/// A search from one position.
#[derive(Debug)]
pub struct Tree<R: Rules> {
    start: State<R>,
    /// Where the last descent ended.
    leaf: State<R>,
    /// The leaf's legal moves, while it waits for its evaluation.
    waiting: Option<Moves<R::Word>>,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    root: Root,
    options: SearchOptions,
}

impl<R: Rules> Tree<R> {
    /// A tree whose root waits for its evaluation, unless its move is clear without one.
    pub fn new(rules: &R, start: &State<R>, options: SearchOptions, rng: Rng) -> Result<Self> {
        let (nodes, edges, root) = (Vec::new(), Vec::new(), Root::new(rng));
        let mut tree =
            Self { start: *start, leaf: *start, waiting: None, nodes, edges, root, options };
        reserve(&mut tree.nodes, options.simulations as usize + 1)?;
        tree.add_leaf(rules, 0);
        if tree.waiting.is_none() {
            let legal = winning_move(rules, start, &rules.moves(start)).unwrap_or(Move::Pass);
            tree.edges.push(Edge { legal, prior: 1.0, child: 0 });
            (tree.nodes[0].listed, tree.nodes[0].moves) = (1, 1);
        }
        Ok(tree)
    }

    /// Reads the top of the tree into the cache. These loads overlap, unlike those of a descent.
    pub fn warm(&self) {
        let nodes = self.nodes.iter().take(80).map(|node| node.visits);
        let edges = self.edges.iter().take(20).chain(self.edges.iter().rev().take(80)).step_by(4);
        std::hint::black_box(
            nodes.chain(edges.map(|edge| edge.child)).fold(0, |all, word| all ^ word),
        );
    }

    /// The position that waits for an evaluation, and its legal moves.
    pub fn waiting(&self) -> Option<(&State<R>, &Moves<R::Word>)> {
        Some((&self.leaf, self.waiting.as_ref()?))
    }

    /// Takes the number of the evaluation, and the values by seat, of any position that waits.
    /// Then searches on until another one waits or the simulations are spent.
    pub fn advance(
        &mut self,
        rules: &R,
        evaluation: u32,
        values: BySeat<f32>,
        priors: &mut impl Priors<R>,
    ) -> Result<()> {
        if self.waiting.take().is_some() {
            let leaf = self.nodes.len() - 1;
            (self.nodes[leaf].evaluation, self.nodes[leaf].estimate) =
                (evaluation, values[self.leaf.mover()]);
            self.back_up(rules, leaf, values);
        }
        while self.waiting.is_none() && self.nodes[0].visits <= self.options.simulations {
            self.descend(rules, priors)?;
        }
        Ok(())
    }

    /// Walks down to a new node or a proven one.
    fn descend(&mut self, rules: &R, priors: &mut impl Priors<R>) -> Result<()> {
        let mut at = 0;
        self.leaf = self.start;
        loop {
            let Node { tried, listed, moves, .. } = self.nodes[at];
            if tried == listed && listed < moves {
                self.list_more(rules, at, priors)?;
            }
            let choices = Choices::new(rules, &self.nodes, at, &self.edges, &self.options);
            let chosen = if at == 0 { self.root.select(&choices) } else { choices.select() };
            let edge = &mut self.edges[self.nodes[at].edges().start + chosen];
            if self.leaf.winner.is_none() {
                rules.play(&mut self.leaf, edge.legal);
            }
            if chosen == usize::from(tried) {
                edge.child = self.nodes.len() as u32;
                self.nodes[at].tried += 1;
                self.add_leaf(rules, at);
                return Ok(());
            }
            at = edge.child as usize;
            if let Some(win) = self.nodes[at].proof {
                self.back_up(rules, at, win.values(rules, self.options.discount));
                return Ok(());
            }
        }
    }

    /// Lists more moves of the node at which the descent stands, likeliest first. Untried moves
    /// differ only in their priors, so they are always tried in that order.
    fn list_more(&mut self, rules: &R, at: usize, priors: &mut impl Priors<R>) -> Result<()> {
        let node = &mut self.nodes[at];
        let mut moves = Vec::with_capacity(node.moves.into());
        rules.moves(&self.leaf).iter().for_each(|legal| moves.push(legal));
        let mut shares: Vec<f32> =
            moves.iter().copied().map(priors.logits(node.evaluation, &self.leaf)).collect();
        softmax(&mut shares);

        let (old, start) = (node.edges(), self.edges.len());
        let wanted =
            if at == 0 { moves.len() } else { (2 * old.len()).max(FIRST_LISTED).min(moves.len()) };
        reserve(&mut self.edges, wanted + 1)?;
        self.edges.extend_from_within(old.clone());
        (node.first_edge, node.listed) = (start as u32, wanted as u16);
        let all =
            moves.into_iter().zip(shares).map(|(legal, prior)| Edge { legal, prior, child: 0 });
        if at == 0 {
            self.edges.extend(all);
            self.root.prepare(&mut self.edges, &self.options);
            return Ok(());
        }
        let (untried, end) = (self.edges.len(), start + wanted);
        for edge in all {
            let is_likely = self.edges.len() < end || edge.prior > self.edges[end - 1].prior;
            if is_likely && self.edges[old.clone()].iter().all(|tried| tried.legal != edge.legal) {
                let place =
                    self.edges[untried..].partition_point(|other| other.prior >= edge.prior);
                self.edges.insert(untried + place, edge);
                self.edges.truncate(end);
            }
        }
        Ok(())
    }

    /// Adds a node for the leaf, which is either proven and backed up at once, or left waiting.
    fn add_leaf(&mut self, rules: &R, parent: usize) {
        let leaf = &self.leaf;
        let (side, moves) = (rules.table().seats[leaf.mover()].side as u8, rules.moves(leaf));
        let in_one = || winning_move(rules, leaf, &moves).map(|_| Win { side, plies: 1 });
        let proof = leaf.winner.map(|side| Win { side, plies: 0 }).or_else(in_one);
        let (parent, mover) = (parent as u32, leaf.mover);
        self.nodes.push(Node {
            parent,
            mover,
            moves: moves.count() as u16,
            proof,
            ..Node::default()
        });
        match proof {
            Some(win) => {
                self.back_up(rules, self.nodes.len() - 1, win.values(rules, self.options.discount))
            }
            None => self.waiting = Some(moves),
        }
    }

    /// Adds `values` to each node from `at` up to the root, and carries proofs up with them.
    fn back_up(&mut self, rules: &R, mut at: usize, mut values: BySeat<f32>) {
        loop {
            let node = &mut self.nodes[at];
            node.visits += 1;
            node.total = std::array::from_fn(|seat| node.total[seat] + values[seat]);
            if at == 0 {
                return;
            }
            let proven = node.proof.is_some();
            (at, values) =
                (node.parent as usize, values.map(|value| value * self.options.discount));
            if proven && self.nodes[at].proof.is_none() {
                self.nodes[at].has_proven_child = true;
                self.nodes[at].proof =
                    Choices::new(rules, &self.nodes, at, &self.edges, &self.options).proof();
            }
        }
    }

    /// Once the simulations are spent: the move to play, and each of the root's moves with its
    /// share of the improved policy and its visits.
    pub fn conclude(&mut self, rules: &R) -> (Move, Vec<(Move, f32, u32)>) {
        let choices = Choices::new(rules, &self.nodes, 0, &self.edges, &self.options);
        let policy = choices.policy();
        let best = choices.edges[self.root.conclude(&choices, &policy)].legal;
        let rows = policy.into_iter().enumerate();
        (
            best,
            rows.map(|(edge, share)| (choices.edges[edge].legal, share, choices.visits(edge)))
                .collect(),
        )
    }

    /// The root position, and its value by seat.
    pub fn root(&self, rules: &R) -> (&State<R>, BySeat<f32>) {
        let root = &self.nodes[0];
        let mean = || root.total.map(|total| total / root.visits as f32);
        (&self.start, root.proof.map_or_else(mean, |win| win.values(rules, self.options.discount)))
    }
}
