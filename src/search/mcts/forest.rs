//! Many trees that share each call to an evaluator.

use super::SearchOptions;
use super::node::{Edge, Node};
use super::tree::Tree;
use crate::encode::{Observations, Observer, Planes};
use crate::error::{Error, Result, ensure};
use crate::random::Rng;
use crate::rules::State;
use crate::threads::Threads;

/// The most memory that the trees of one search may reserve.
const MAX_BYTES: u64 = 16 << 30;
/// With fewer trees than this each, threads cost more than they save.
const TREES_PER_THREAD: usize = 128;

/// Room for what a search found, one row for each tree.
#[expect(missing_docs)]
pub struct Results<'a> {
    pub actions: &'a mut [i64],
    pub policy: &'a mut [f32],
    pub visits: &'a mut [i64],
    /// In turn order from the mover.
    pub values: &'a mut [f32],
}

/// A batch of searches. Alternate [`Forest::observe`] and [`Forest::advance`] while any tree waits.
pub struct Forest<R: Planes> {
    /// The game and its encoding.
    pub observer: Observer<R>,
    trees: Vec<Tree<R>>,
    threads: Threads,
}

impl<R: Planes> Forest<R> {
    /// One tree for each state.
    pub fn new(
        observer: Observer<R>,
        states: &[&State<R>],
        options: SearchOptions,
        seed: u64,
        threads: Option<usize>,
    ) -> Result<Self> {
        let each = size_of::<Node<R>>() + observer.num_actions() * size_of::<Edge>();
        let bytes = states.len() as u64 * (u64::from(options.simulations) + 1) * each as u64;
        if bytes > MAX_BYTES {
            let (needed, most) = (bytes >> 30, MAX_BYTES >> 30);
            return Err(Error::TooLarge(format!(
                "this search may need {needed} GiB, and the limit is {most}: use fewer states or simulations"
            )));
        }
        let plant = |(index, state)| {
            let mut tree = Tree::new(&observer.rules, state, options, Rng::new(seed, index))?;
            if tree.waiting().is_none() {
                tree.advance(&observer.rules, |_| 0.0, Default::default());
            }
            Ok(tree)
        };
        let trees = (0..).zip(states.iter().copied()).map(plant).collect::<Result<_>>()?;
        Ok(Self {
            trees,
            threads: Threads::new(threads, states.len() / TREES_PER_THREAD)?,
            observer,
        })
    }

    /// How many trees there are.
    pub fn trees(&self) -> usize {
        self.trees.len()
    }

    /// How many trees wait for an evaluation.
    pub fn waiting(&self) -> usize {
        self.trees.iter().filter_map(Tree::waiting).count()
    }

    /// Writes the observations and masks of the waiting positions.
    pub fn observe(&mut self, distances: bool, obs: Observations, masks: &mut [u8]) -> Result<()> {
        let (observer, waiting) =
            (&self.observer, self.trees.iter().filter_map(Tree::waiting).collect::<Vec<_>>());
        self.threads.run(
            waiting.len(),
            (&waiting[..], (obs, masks)),
            |_, (waiting, (obs, masks))| {
                observer.observe(
                    waiting.iter().map(|&(state, _)| (state, state.mover())),
                    distances,
                    obs,
                );
                observer.mask(
                    &waiting
                        .iter()
                        .map(|&(state, moves)| (moves, state.mover()))
                        .collect::<Vec<_>>(),
                    masks,
                );
                Ok(())
            },
        )
    }

    /// Takes the waiting positions' logits, and their values in turn order from the mover.
    pub fn advance(&mut self, logits: &[f32], values: &[f32]) -> Result<()> {
        let (observer, rules) = (&self.observer, &self.observer.rules);
        let (actions, players) = (observer.num_actions(), rules.players());
        let mut waiting: Vec<_> =
            self.trees.iter_mut().filter(|tree| tree.waiting().is_some()).collect();
        let rows = waiting.len();
        ensure!(
            logits.len() == rows * actions && values.len() == rows * players,
            "expected {rows} evaluations"
        );
        self.threads.run(
            rows,
            (&mut waiting[..], (logits, values)),
            |_, (trees, (logits, values))| {
                for ((tree, logits), values) in
                    trees.iter_mut().zip(logits.chunks(actions)).zip(values.chunks(players))
                {
                    let Some((&state, _)) = tree.waiting() else { continue };
                    let by_seat = std::array::from_fn(|seat| {
                        values[(seat + players - state.mover()) % players]
                    });
                    tree.advance(rules, |legal| logits[observer.encode(&state, legal)], by_seat);
                }
                Ok(())
            },
        )
    }

    /// Writes what the searches found.
    pub fn conclude(&mut self, out: Results) {
        let (observer, rules) = (&self.observer, &self.observer.rules);
        let (actions, players) = (observer.num_actions(), rules.players());
        out.policy.fill(0.0);
        out.visits.fill(0);
        for (row, tree) in self.trees.iter_mut().enumerate() {
            let best = tree.best_move(rules);
            let (state, values) = tree.root(rules);
            out.actions[row] = observer.encode(state, best) as i64;
            for (legal, share, visits) in tree.statistics(rules) {
                let cell = row * actions + observer.encode(state, legal);
                (out.policy[cell], out.visits[cell]) = (share, visits.into());
            }
            for turns in 0..players {
                out.values[row * players + turns] =
                    values[rules.table().later(state.mover(), turns)];
            }
        }
    }
}
