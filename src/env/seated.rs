//! Batches in which the caller has one seat, and opponents play the rest.
//!
//! A step is [`Batch::accept`] and [`Seated::play`], then [`Seated::advance`] and
//! [`Seated::reply`] in turn until no env waits, then [`Seated::show`].

use super::batch::Batch;
use super::episode::{Episode, Referee};
use super::options::Autoreset;
use super::outputs::{Envs, Report, Views};
use crate::encode::Planes;
use crate::error::{Result, ensure};
use crate::memory::filled;
use crate::notation::check;
use crate::random::Rng;
use crate::rules::{Move, Moves, Rules};
use crate::search::Agent;
use crate::threads::Threads;
use crate::watch::Watch;

/// Games that end before the learner's first turn are dealt again, this many times at most.
const DEALS: u16 = 1000;

/// The caller's part in one env.
#[derive(Clone, Copy, Debug, Default)]
struct Learner {
    seat: u8,
    deals: u16,
    /// Whether it has acted in this step.
    acted: bool,
    /// What it has earned in this step.
    reward: f32,
    /// Its potential when it acted.
    potential: f32,
}

impl Learner {
    /// Plays any seat's move, and takes the learner's share of the rewards.
    fn play<R: Rules>(&mut self, referee: &Referee<R>, episode: &mut Episode<R>, any: Move) {
        let rewards = referee.play_unshaped(episode, any).unwrap_or_default();
        self.reward += rewards[usize::from(self.seat)];
    }
}

/// A batch seen from one seat in each env.
pub struct Seated<R: Planes> {
    /// The games.
    pub batch: Batch<R>,
    /// The learner's seat, unless each episode draws one.
    seat: Option<usize>,
    /// By the learner's seat and then the mover's, who plays. `None` stands for the caller.
    opponents: Vec<Vec<Option<Agent>>>,
    learners: Vec<Learner>,
    checkpoint: (Vec<Episode<R>>, Vec<Learner>),
}

impl<R: Planes> Seated<R> {
    /// A batch that has yet to be given its opponents and to be reset.
    pub fn new(batch: Batch<R>, seat: Option<usize>) -> Result<Self> {
        let players = batch.observer.rules.players();
        ensure!(seat.is_none_or(|seat| seat < players), "the game has only {players} seats");
        let learners = filled(Learner::default(), batch.episodes.len())?;
        batch.afford_copy()?;
        let checkpoint = (batch.episodes.clone(), learners.clone());
        Ok(Self {
            batch,
            seat,
            opponents: vec![vec![None; players]; players],
            learners,
            checkpoint,
        })
    }

    /// Replaces the opponents, from the next ply on.
    pub fn set_opponents(&mut self, opponents: Vec<Vec<Option<Agent>>>) -> Result<()> {
        let (players, options) = (self.opponents.len(), &self.batch.options);
        ensure!(
            opponents.len() == players && opponents.iter().all(|row| row.len() == players),
            "expected an opponent for each seat"
        );
        self.opponents = opponents;
        self.batch.threads =
            Threads::new(options.threads, options.num_envs / if self.thinks() { 2 } else { 512 })?;
        Ok(())
    }

    /// Whether any built-in opponent takes long over a move.
    pub fn thinks(&self) -> bool {
        self.opponents.iter().flatten().flatten().any(Agent::thinks)
    }

    /// By env, the learner's seat.
    pub fn seats(&self) -> Vec<u8> {
        self.learners.iter().map(|learner| learner.seat).collect()
    }

    /// Puts back seats that were saved with the batch.
    pub fn restore_seats(&mut self, seats: &[u8]) -> Result<()> {
        let known = seats.iter().all(|&seat| usize::from(seat) < self.opponents.len());
        ensure!(
            known && seats.len() == self.learners.len(),
            "the saved seats do not fit this batch"
        );
        self.learners = seats.iter().map(|&seat| Learner { seat, ..Default::default() }).collect();
        Ok(())
    }

    /// Remembers every env, in case an opponent fails in the middle of a step.
    pub fn checkpoint(&mut self) {
        self.checkpoint.0.clone_from(&self.batch.episodes);
        self.checkpoint.1.clone_from(&self.learners);
    }

    /// Goes back to the last checkpoint.
    pub fn roll_back(&mut self) {
        self.batch.episodes.clone_from(&self.checkpoint.0);
        self.learners.clone_from(&self.checkpoint.1);
    }

    /// Begins a new game in one env, on a new random stream if one is given.
    pub fn reset(&mut self, env: usize, stream: Option<Rng>) {
        self.batch.reset(env, stream);
        self.learners[env] =
            sit_down(&self.batch.observer.rules, &mut self.batch.episodes[env], self.seat);
    }

    /// Plays the learner's accepted actions.
    pub fn play(&mut self) {
        for env in 0..self.learners.len() {
            let Batch { referee, episodes, accepted, options, .. } = &mut self.batch;
            let (episode, learner) = (&mut episodes[env], &mut self.learners[env]);
            (learner.acted, learner.reward) = (!episode.ended(), 0.0);
            if learner.acted {
                learner.potential = referee.potential(episode)[usize::from(learner.seat)];
                learner.play(referee, episode, accepted[env]);
                episode.length = episode.length.saturating_add(1);
            } else if options.autoreset == Autoreset::NextStep {
                self.reset(env, None);
            }
        }
    }

    /// Lets the built-in opponents play. Returns the envs that then wait for [`Seated::reply`].
    pub fn advance(&mut self, watch: &Watch) -> Result<Vec<usize>> {
        let Self {
            batch: Batch { observer, referee, episodes, threads, .. },
            seat,
            opponents,
            learners,
            ..
        } = self;
        threads.run(
            episodes.len(),
            (&mut episodes[..], &mut learners[..]),
            |_, (episodes, learners)| {
                let mut envs = episodes.iter_mut().zip(learners);
                envs.try_for_each(|(episode, learner)| {
                    advance(&observer.rules, referee, episode, learner, *seat, opponents, watch)
                })
            },
        )?;
        let waits = |env: &usize| {
            !episodes[*env].ended() && episodes[*env].state.mover != learners[*env].seat
        };
        Ok((0..episodes.len()).filter(waits).collect())
    }

    /// Plays the caller's own opponents' actions.
    pub fn reply(&mut self, replies: impl IntoIterator<Item = (usize, i64)>) -> Result<()> {
        let Batch { observer, referee, episodes, .. } = &mut self.batch;
        for (env, action) in replies {
            ensure!(
                episodes.get(env).is_some_and(|episode| !episode.ended()),
                "env {env} awaits no reply"
            );
            let (episode, learner) = (&mut episodes[env], &mut self.learners[env]);
            let legal = observer
                .decode(&episode.state, action)
                .and_then(|any| check(&observer.rules, &episode.state, any));
            let legal = legal.map_err(|error| {
                error.at(format!("the opponent's action {action} in env {env}"))
            })?;
            learner.play(referee, episode, legal);
        }
        Ok(())
    }

    /// Writes what the learners see, and what came of the step, with one reward for each env.
    pub fn show(&mut self, views: Views, report: Report) -> Result<()> {
        let Batch { observer, referee, episodes, maps, threads, .. } = &mut self.batch;
        let (rows, inputs) = (episodes.len(), (Envs { episodes, maps }, &self.learners[..]));
        threads.run(
            rows,
            (inputs, (views, report)),
            |_, ((mut envs, learners), (mut views, mut report))| {
                for (row, (episode, learner)) in envs.episodes.iter_mut().zip(learners).enumerate()
                {
                    // The discount is for one of the learner's steps, so a whole round is shaped at once.
                    let progress = || {
                        referee.progress(
                            learner.potential,
                            referee.potential(episode)[usize::from(learner.seat)],
                        )
                    };
                    report.rewards[row] =
                        if learner.acted { learner.reward + progress() } else { 0.0 };
                    if episode.state.mover != learner.seat {
                        episode.moves = Moves::NONE;
                    }
                }
                report.write(0, &observer.rules, envs.episodes);
                envs.blocks().for_each(|rows| {
                    envs.show(observer, rows, &mut views, |row, _| learners[row].seat.into())
                });
                Ok(())
            },
        )
    }
}

fn sit_down<R: Rules>(rules: &R, episode: &mut Episode<R>, seat: Option<usize>) -> Learner {
    Learner {
        seat: seat.unwrap_or_else(|| episode.luck.below(rules.players())) as u8,
        ..Default::default()
    }
}

/// Plays built-in opponents in one env until it ends, or it is the caller's turn.
fn advance<R: Rules>(
    rules: &R,
    referee: &Referee<R>,
    episode: &mut Episode<R>,
    learner: &mut Learner,
    seat: Option<usize>,
    opponents: &[Vec<Option<Agent>>],
    watch: &Watch,
) -> Result<()> {
    loop {
        if episode.ended() && episode.length == 0 {
            ensure!(
                learner.deals < DEALS,
                "{DEALS} games in a row ended before the learner's first turn: raise max_plies"
            );
            referee.reset(episode);
            *learner = Learner { deals: learner.deals + 1, ..sit_down(rules, episode, seat) };
        }
        let (seat, mover) = (usize::from(learner.seat), episode.state.mover());
        let Some(agent) = opponents[seat][mover].filter(|_| mover != seat && !episode.ended())
        else {
            return Ok(());
        };
        let legal = agent.choose(rules, &episode.state, &mut episode.sampler, watch)?;
        learner.play(referee, episode, legal);
    }
}
