//! Many games stepped together.

use std::iter::zip;

use super::episode::{Episode, Referee};
use super::options::{Autoreset, BatchOptions, OnIllegal};
use super::outputs::{Envs, Finals, Flagged, Report, Views};
use crate::board::DistanceMap;
use crate::cpu::with_bit_instructions;
use crate::encode::{Observer, Planes};
use crate::error::{Result, ensure};
use crate::memory::{afford, filled};
use crate::notation::check;
use crate::random::Rng;
use crate::rules::{Move, State};
use crate::threads::Threads;

/// With fewer envs than this each, threads cost more than they save.
const ENVS_PER_THREAD: usize = 1024;

/// Many games of one kind. A step is [`Batch::accept`], [`Batch::step`] and [`Batch::autoreset`].
#[derive(Debug)]
pub struct Batch<R: Planes> {
    /// The game and its encoding.
    pub observer: Observer<R>,
    /// The settings.
    pub options: BatchOptions,
    pub(super) referee: Referee<R>,
    pub(super) episodes: Vec<Episode<R>>,
    pub(super) maps: Vec<DistanceMap<R::Word>>,
    /// By env, the move that the coming step plays.
    pub(super) accepted: Vec<Move>,
    /// By env, whether it awaits a same-step reset.
    pub(super) ended: Vec<bool>,
    pub(super) threads: Threads,
}

impl<R: Planes> Batch<R> {
    /// A batch that has yet to be reset.
    pub fn new(observer: Observer<R>, options: BatchOptions) -> Result<Self> {
        let (rules, envs) = (&observer.rules, options.num_envs);
        let maps_each = if options.distances { rules.table().sides } else { 0 };
        let cells: usize = observer.shape(options.distances).iter().product();
        // Every game may end in one step, and then a same-step reset needs their last views too.
        let views = 1 + usize::from(options.autoreset == Autoreset::SameStep);
        let outputs = views * cells * options.dtype.bytes() + observer.num_actions();
        let each = size_of::<Episode<R>>() + maps_each * size_of::<DistanceMap<R::Word>>();
        afford(&format!("a batch of {envs} envs"), envs as u64 * (each + outputs) as u64)?;
        Ok(Self {
            referee: Referee::new(
                rules.clone(),
                options.max_plies,
                options.opening_plies,
                options.shaping,
                options.gamma,
            ),
            episodes: filled(Episode::new(rules, rules.initial_state(0), Rng::new(0, 0)), envs)?,
            maps: filled(DistanceMap::BLANK, envs * maps_each)?,
            accepted: filled(Move::Pass, envs)?,
            ended: filled(false, envs)?,
            threads: Threads::new(options.threads, envs / ENVS_PER_THREAD)?,
            observer,
            options,
        })
    }

    /// The envs.
    pub fn episodes(&self) -> &[Episode<R>] {
        &self.episodes
    }

    /// Refuses to go on unless there is memory for a copy of the games, in any form.
    pub fn afford_copy(&self) -> Result<()> {
        let each = 3 * size_of::<Episode<R>>() as u64;
        afford("a copy of the games", self.episodes.len() as u64 * each)
    }

    /// Begins a new game in one env, on a new random stream if one is given.
    pub fn reset(&mut self, env: usize, stream: Option<Rng>) {
        let episode = &mut self.episodes[env];
        if let Some(stream) = stream {
            *episode = Episode::new(&self.observer.rules, episode.state, stream);
        }
        self.referee.reset(episode);
    }

    /// Puts each state into its env.
    pub fn set_states(&mut self, states: &[(usize, &State<R>)]) -> Result<()> {
        for &(env, state) in states {
            ensure!(
                env < self.episodes.len(),
                "there is no env {env} in a batch of {}",
                self.episodes.len()
            );
            ensure!(
                state.winner.is_none() || self.options.autoreset != Autoreset::SameStep,
                "env {env}: the game is over, and a batch with same-step reset holds running games only"
            );
        }
        for &(env, state) in states {
            self.episodes[env].restart(&self.observer.rules, state);
        }
        Ok(())
    }

    /// Writes what the seats to move see.
    pub fn show(&mut self, views: Views) -> Result<()> {
        let Self { observer, episodes, maps, threads, .. } = self;
        threads.run(episodes.len(), (Envs { episodes, maps }, views), |_, (mut envs, mut views)| {
            envs.blocks().for_each(|rows| envs.show(observer, rows, &mut views, mover));
            Ok(())
        })
    }

    /// Writes a uniformly random legal action for each env.
    pub fn sample(&mut self, actions: &mut [i64]) -> Result<()> {
        let Self { observer, episodes, threads, .. } = self;
        threads.run(episodes.len(), (&mut episodes[..], actions), |_, (episodes, actions)| {
            with_bit_instructions(
                observer.level,
                #[inline(always)]
                || {
                    for (episode, action) in episodes.iter_mut().zip(actions) {
                        *action = observer
                            .encode(&episode.state, episode.moves.sample(&mut episode.sampler))
                            as i64;
                    }
                },
            );
            Ok(())
        })
    }

    /// Checks the actions of the coming step, and changes no env. Ended envs ignore theirs.
    pub fn accept(&mut self, actions: &[i64]) -> Result<()> {
        let Self { observer, options, episodes, accepted, threads, .. } = self;
        ensure!(
            actions.len() == episodes.len(),
            "expected {} actions, one for each env, not {}",
            episodes.len(),
            actions.len()
        );
        let data = ((&episodes[..], actions), &mut accepted[..]);
        threads.run(actions.len(), data, |first, ((episodes, actions), accepted)| {
            for (row, ((episode, &action), accepted)) in
                zip(zip(episodes, actions), accepted).enumerate()
            {
                *accepted = match observer.frame(&episode.state).decode(action) {
                    Some(legal) if episode.moves.contains(legal) => legal,
                    _ if episode.ended() => Move::Pass,
                    _ => judge(observer, options, &episode.state, first + row, action)?,
                };
            }
            Ok(())
        })
    }

    /// Plays the accepted actions. Returns how many games await [`Batch::autoreset`].
    pub fn step(&mut self, views: Views, report: Report) -> Result<usize> {
        let Self { observer, options, referee, episodes, maps, accepted, ended, threads } = self;
        let (rows, players) = (episodes.len(), observer.rules.players());
        let data = ((Envs { episodes, maps }, (&accepted[..], &mut ended[..])), (views, report));
        threads.run(
            rows,
            data,
            |_, ((mut envs, (accepted, ended)), (mut views, mut report))| {
                for rows in envs.blocks() {
                    let episodes = &mut envs.episodes[rows.clone()];
                    let rewards = &mut report.rewards[rows.start * players..rows.end * players];
                    with_bit_instructions(
                        observer.level,
                        #[inline(always)]
                        || play(referee, options, episodes, &accepted[rows.clone()], rewards),
                    );
                    report.write(rows.start, &observer.rules, episodes);
                    envs.show(observer, rows, &mut views, mover);
                }
                let resets = options.autoreset == Autoreset::SameStep;
                for (ended, flags) in zip(ended, zip(report.terminated, report.truncated)) {
                    *ended = resets & (*flags.0 | *flags.1 != 0);
                }
                Ok(())
            },
        )?;
        Ok(ended.iter().filter(|&&ended| ended).count())
    }

    /// Moves the last views of ended games from `views` to `finals`, and begins new games.
    pub fn autoreset(&mut self, views: Views, finals: Finals) -> Result<()> {
        let Self { observer, options, referee, episodes, maps, ended, threads, .. } = self;
        let size = observer.shape(options.distances).iter().product();
        let (rows, data) =
            (episodes.len(), (Envs { episodes, maps }, (views, Flagged { ended, finals })));
        threads.run(rows, data, |_, (mut envs, (mut views, Flagged { ended, mut finals }))| {
            let mut kept = 0;
            for block in envs.blocks() {
                // Neighbours that ended together are handled together.
                let mut start = block.start;
                for run in ended[block].chunk_by(|a, b| a == b) {
                    let rows = start..start + run.len();
                    start = rows.end;
                    if run[0] {
                        finals
                            .obs
                            .rows(kept..kept + rows.len(), size)
                            .copy_from(views.obs.rows(rows.clone(), size));
                        finals.player[kept..kept + rows.len()]
                            .copy_from_slice(&views.player[rows.clone()]);
                        kept += rows.len();
                        envs.episodes[rows.clone()]
                            .iter_mut()
                            .for_each(|episode| referee.reset(episode));
                        envs.show(observer, rows, &mut views, mover);
                    }
                }
            }
            Ok(())
        })
    }
}

/// The move that an illegal action forfeits with, or the reason for refusing it.
#[cold]
fn judge<R: Planes>(
    observer: &Observer<R>,
    options: &BatchOptions,
    state: &State<R>,
    env: usize,
    action: i64,
) -> Result<Move> {
    let any = observer.decode(state, action).map_err(|error| error.at(format!("env {env}")))?;
    if options.on_illegal == OnIllegal::Forfeit {
        return Ok(any);
    }
    check(&observer.rules, state, any)
        .map_err(|error| error.at(format!("env {env}, action {action}")))
}

/// Plays one move in each running episode, and writes its rewards by seat.
#[inline(always)]
fn play<R: Planes>(
    referee: &Referee<R>,
    options: &BatchOptions,
    episodes: &mut [Episode<R>],
    moves: &[Move],
    rewards: &mut [f32],
) {
    let players = rewards.len() / episodes.len();
    rewards.fill(0.0);
    for (row, (episode, &any)) in episodes.iter_mut().zip(moves).enumerate() {
        if !episode.ended() {
            episode.length = episode.length.saturating_add(1);
            if let Some(earned) = referee.play(episode, any) {
                rewards[row * players..][..players].copy_from_slice(&earned[..players]);
            }
        } else if options.autoreset == Autoreset::NextStep {
            referee.reset(episode);
        }
    }
}

fn mover<R: Planes>(_: usize, episode: &Episode<R>) -> usize {
    episode.state.mover()
}
