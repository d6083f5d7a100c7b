//! Choosing a move with a sparse network: from a solved ending, the policy alone, or a search.

use std::sync::Arc;
use std::time::Instant;

use super::calibration::Calibration;
use super::descent::{GraphSearch, soften};
use super::progress::{StallingPenalties, urgency};
use super::store::{Edge, Graph};
use crate::error::Result;
use crate::net::{Evaluator, EvaluatorBuffers, Features, Network};
use crate::random::Rng;
use crate::recycle::with_recycled;
use crate::rules::{Move, State};
use crate::search::evaluation::win_in_one;
use crate::search::{Detail, Effort, Endgames, Outcome, SearchLimits, SearchResult};
use crate::softmax::{argmax, sample};
use crate::watch::Watch;

/// A line may run round a cycle, so it ends here.
const LONGEST_LINE: usize = 24;

/// Its move depends only on the position, the ply and, with a temperature, the random stream.
#[derive(Clone, Debug)]
pub struct SparseAgent {
    pub network: Arc<Network>,
    pub limits: SearchLimits,
    /// At 0 it plays its best move. Otherwise it samples from its policy to the power of 1 over this.
    pub temperature: f32,
}

impl SparseAgent {
    /// The game must be running.
    pub fn search<R: Endgames + Features>(
        &self,
        rules: &R,
        state: &State<R>,
        detail: Detail,
        rng: &mut Rng,
        watch: &Watch,
    ) -> Result<SearchResult> {
        let urgency = urgency(rules, state);
        let effort = match self.limits.simulations {
            // A learner cannot get started against a perfect runner, so a sampled policy errs in
            // endings too, until the game has dragged on.
            0 if self.temperature > 0.0 && urgency < 1.0 => None,
            0 if urgency == 0.0 => Some(Effort::Least),
            _ => Some(Effort::Full),
        };
        let deadline = self.limits.time.map(|time| Instant::now() + time);
        watch.check()?;
        if let Some(result) = solved(rules, state, effort, detail) {
            return Ok(result);
        }
        with_recycled(|(buffers, graph): &mut (EvaluatorBuffers<R::Word>, Graph<R>)| {
            let (mut evaluator, mover) =
                (Evaluator::new(rules, &self.network, buffers)?, state.mover());
            let calibration =
                (detail == Detail::Analysis).then(|| Calibration::new(&mut evaluator, state));
            let values = evaluator.evaluate(state, mover);
            let penalties = StallingPenalties::new(rules, state, urgency, values[mover]);
            penalties.apply(evaluator.logits());
            if self.limits.simulations == 0 {
                let (moves, logits) = evaluator.logits();
                let mut result = SearchResult::from(moves[sample(logits, self.temperature, rng)]);
                if let Some(calibration) = calibration {
                    let (moves, priors) = evaluator.priors();
                    result.policy = moves.iter().copied().zip(priors.iter().copied()).collect();
                    result.values = Some(calibration.apply(rules, values));
                }
                return Ok(result);
            }
            soften(&mut evaluator);
            let mut search = GraphSearch::new(&mut evaluator, graph, state, values, penalties)?;
            for done in 1..=self.limits.simulations {
                search.simulate(None)?;
                if search.root().proof.is_some() {
                    break;
                }
                if done % 16 == 0 {
                    watch.check()?;
                    if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                        break;
                    }
                }
            }
            Ok(search.conclude(self.temperature, calibration, rng))
        })
    }
}

/// The result of a position that needs no network. With no effort, only a win in one is found.
fn solved<R: Endgames>(
    rules: &R,
    state: &State<R>,
    effort: Option<Effort>,
    detail: Detail,
) -> Option<SearchResult> {
    let solve = |state: &State<R>| {
        let in_one = win_in_one(rules, state, &rules.moves(state));
        in_one.map(|(best, win)| (best, Outcome::Win(win))).or_else(|| rules.solve(state, effort?))
    };
    let (best, outcome) = solve(state)?;
    let values = outcome.values(rules, 1.0);
    let mut result = SearchResult { values: Some(values), ..best.into() };
    if detail == Detail::Analysis {
        let onward = |(state, legal): &(State<R>, Move)| {
            let next = Some(rules.after(state, *legal)).filter(|next| next.winner.is_none())?;
            Some((next, solve(&next)?.0))
        };
        let line = std::iter::successors(Some((*state, best)), onward).skip(1);
        result.line = line.take(LONGEST_LINE).map(|(_, legal)| legal).collect();
        let value_of = |legal: Move| {
            let next = rules.after(state, legal);
            let values = match next.winner {
                _ if legal == best => values,
                Some(side) => rules.setup().returns(side.into()),
                None => solve(&next)?.1.values(rules, 1.0),
            };
            Some((legal, values))
        };
        let steps = rules
            .moves(state)
            .only_steps()
            .iter()
            .filter(|&step| step != best && step != Move::Pass);
        result.action_values = steps.chain([best]).filter_map(value_of).collect();
    }
    Some(result)
}

impl<R: Endgames + Features> GraphSearch<'_, '_, R> {
    /// With no calibration, it gives only the move.
    fn conclude(
        &self,
        temperature: f32,
        calibration: Option<Calibration>,
        rng: &mut Rng,
    ) -> SearchResult {
        let (rules, edges) = (self.evaluator.rules, self.root_edges());
        let (best, counts) = self.best_edge();
        let chosen = if temperature > 0.0 {
            sample(&Vec::from_iter(edges.iter().map(|edge| counts(edge).ln())), temperature, rng)
        } else {
            best
        };
        let Some(calibration) = calibration else { return edges[chosen].legal.into() };
        let values = |edge: &Edge| match edge.proof {
            Some(win) => win.values(rules, 1.0),
            None if edge.visits == 0 => calibration.apply(rules, self.root().values),
            None => calibration.apply(rules, edge.values),
        };
        let total: f32 = edges.iter().map(&counts).sum();
        let tried = edges.iter().filter(|edge| edge.visits > 0);
        let line = std::iter::successors(Some(&edges[chosen]), |edge| self.reply(edge));
        SearchResult {
            best: edges[chosen].legal,
            policy: edges.iter().map(|edge| (edge.legal, counts(edge) / total)).collect(),
            values: Some(values(&edges[best])),
            action_values: tried.map(|edge| (edge.legal, values(edge))).collect(),
            line: line.skip(1).take(LONGEST_LINE).map(|edge| edge.legal).collect(),
        }
    }

    /// The best of the root's edges, and each edge's weight in the improved policy.
    ///
    /// Short of a proven win, it is the well visited move whose value, less its doubt, is highest.
    /// A refuted move is played only when all are.
    fn best_edge(&self) -> (usize, impl Fn(&Edge) -> f32) {
        let (edges, mover, proof) = (self.root_edges(), self.start.mover(), self.root().proof);
        let value = |edge: &Edge| edge.values[mover] - self.penalties.of(edge.legal);
        let open = || (0..edges.len()).filter(|&edge| !edges[edge].is_refuted);
        let most = open().map(|edge| edges[edge].visits).max().unwrap_or(0);
        let best = match proof {
            _ if open().next().is_none() => argmax(0..edges.len(), |edge| value(&edges[edge])),
            Some(_) => edges.iter().position(|edge| edge.proof == proof),
            None if most == 0 => argmax(open(), |edge| edges[edge].prior),
            None => argmax(open().filter(|&edge| edges[edge].visits >= most.div_ceil(4)), |edge| {
                value(&edges[edge]) - 0.5 / (edges[edge].visits as f32).sqrt()
            }),
        };
        let best = best.unwrap_or(0);
        let only = (proof.is_some() || most == 0).then_some(edges[best].legal);
        (best, move |edge: &Edge| match only {
            Some(legal) => f32::from(edge.legal == legal),
            None => edge.visits as f32 * f32::from(!edge.is_refuted),
        })
    }

    /// The move that is expected after an edge's.
    fn reply(&self, edge: &Edge) -> Option<&Edge> {
        let node = self.graph.nodes.get(edge.child as usize)?;
        let tried = self.graph.edges[node.edges()].iter().rev().filter(|edge| edge.visits > 0);
        tried.max_by_key(|edge| {
            (edge.proof.is_some() && edge.proof == node.proof, !edge.is_refuted, edge.visits)
        })
    }
}
