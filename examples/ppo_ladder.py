"""PPO climbs the levels of any of the nine games from random weights, and is then benchmarked.

It needs the `train` extra, and one core. Copy this file and make it your own: only
`--observation planes` needs another, network.py.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import quoridor_gym as qg

NUM_ENVS, HORIZON, MINIBATCH, EPOCHS = 512, 16, 512, 1
GAMMA, LAMBDA, SHAPING = 0.98, 0.9, 1.0
LEARNING_RATE, CLIP, ENTROPY = 2e-3, 0.2, 0.015
OBSERVATIONS = {
    "features": {"observation": "features", "dtype": "uint8"},
    "planes": {"paths": True},
}


class SelfPlay:
    """A vector env in which the learner plays both sides of a race, one ply at each step."""

    def __init__(self, game: qg.Game, num_envs: int, **options: Any) -> None:
        # Long random openings show it walls that its own style would never place.
        self.batch = qg.BatchEnv(game, num_envs, opening_plies=12, **options)
        self.num_envs = num_envs

    def reset(self, seed: int) -> tuple[np.ndarray, dict[str, Any]]:
        obs, self.info = self.batch.reset(seed=seed)
        return obs, self.info

    def action_masks(self) -> np.ndarray:
        return self.info["action_mask"]

    def step(self, actions: Tensor) -> tuple[Any, ...]:
        mover = self.info["player"]
        obs, rewards, terminated, truncated, self.info = self.batch.step(actions)
        return obs, qg.from_mover(rewards, mover)[:, 0], terminated, truncated, self.info


def make_envs(game: qg.Game, observation: str) -> list[Any]:
    """Return a vector env for each kind of opponent or seat, with NUM_ENVS games in all."""
    options = {"shaping": SHAPING, "gamma": GAMMA, "threads": 1, **OBSERVATIONS[observation]}

    def against(opponent: str, num_envs: int, seat: str = "random") -> qg.gym.QuoridorVectorEnv:
        return qg.gym.QuoridorVectorEnv(
            game, num_envs, opponent=opponent, seat=seat, autoreset_mode="same_step", **options
        )

    if game.variant == "pacman":
        return [against("level:adaptive", NUM_ENVS // 2, seat) for seat in ("pacman", "ghosts")]
    if game.players > 2:
        # Among levels alone it learns to leave the leader to their walls, and loses to walkers.
        return [against(opponent, NUM_ENVS // 2) for opponent in ("level:adaptive", "greedy")]
    # In a race of two, self-play teaches more than the levels do, and costs less.
    few = NUM_ENVS // 8
    return [against("level:adaptive", few), SelfPlay(game, NUM_ENVS - few, **options)]


def join(arrays: Sequence[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.concatenate(arrays))


def sample(policy: Tensor) -> Tensor:
    """Draw an action from each row. This is several times faster than `torch.multinomial`."""
    sums = policy.cumsum(1)
    return torch.searchsorted(sums, (1 - torch.rand(len(sums), 1)) * sums[:, -1:])


def train(
    network: nn.Module, envs: Sequence[Any], spent: Callable[[int], float], seed: int
) -> Iterator[tuple[int, float]]:
    """Learn until `spent(steps)` reaches 1. Yield the steps and the level after each update."""
    optimizer, steps = torch.optim.Adam(network.parameters(), fused=True), 0
    obs = join([env.reset(seed=len(envs) * seed + n)[0] for n, env in enumerate(envs)])
    sizes = [env.num_envs for env in envs]
    # In self-play the next position is the opponent's, so its value counts against the mover.
    signs = [np.full(env.num_envs, -1 if isinstance(env, SelfPlay) else 1) for env in envs]
    discount = GAMMA * join(signs)
    while (share := spent(steps)) < 1:
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - share)

        # Play HORIZON steps in each env.
        rollout = []
        with torch.no_grad():
            for _ in range(HORIZON):
                mask = join([env.action_masks() for env in envs])
                logits, values = network(obs, mask)
                actions = sample(logits.softmax(1))
                old = logits.log_softmax(1).gather(1, actions)
                parts = actions[:, 0].split(sizes)
                results = [env.step(part) for env, part in zip(envs, parts, strict=True)]
                seen, rewards, terminated, truncated, infos = zip(*results, strict=True)
                goes_on = ~(join(terminated) | join(truncated))
                rollout.append((obs, mask, actions, old, values[:, 0], join(rewards), goes_on))
                obs = join(seen)
            following = network(obs)[1][:, 0]
        *samples, values, rewards, goes_on = map(torch.stack, zip(*rollout, strict=True))

        # Estimate the advantages (GAE). The cap ends a game as a draw, as it does in the benchmark.
        advantages, later = torch.zeros_like(values), 0
        for t in reversed(range(HORIZON)):
            later = rewards[t] + discount * goes_on[t] * (following + LAMBDA * later) - values[t]
            advantages[t], following = later, values[t]
        samples = [one.flatten(0, 1) for one in (*samples, advantages, advantages + values)]

        for _ in range(EPOCHS):
            for rows in torch.randperm(NUM_ENVS * HORIZON).split(MINIBATCH):
                learn(network, optimizer, *(column.index_select(0, rows) for column in samples))
        steps += NUM_ENVS * HORIZON
        levels = join([info["level"] for info in infos if "level" in info])
        yield steps, levels[levels >= 0].float().mean().item()


def learn(network: nn.Module, optimizer: torch.optim.Optimizer, *minibatch: Tensor) -> None:
    """Take one step on PPO's clipped objective."""
    obs, mask, actions, old, advantages, returns = minibatch
    logits, values = network(obs, mask)
    log_policy = logits.log_softmax(1)
    ratio = (log_policy.gather(1, actions) - old)[:, 0].exp()
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    gain = torch.minimum(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
    entropy = -(logits.softmax(1) * log_policy).sum(1)
    loss = (values[:, 0] - returns).square() - gain - ENTROPY * entropy
    optimizer.zero_grad()
    loss.mean().backward()
    nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    optimizer.step()


def as_agent(network: nn.Module, observation: str = "features") -> qg.Agent:
    """Return an agent that plays the network's best move."""

    @torch.no_grad()
    def ppo(obs: np.ndarray, mask: np.ndarray) -> Tensor:
        return network(torch.from_numpy(obs), torch.from_numpy(mask))[0].argmax(1)

    return qg.agent(ppo, **OBSERVATIONS[observation])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variant", default="classic")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--observation", choices=OBSERVATIONS, default="features")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float, default=10, help="of the processor's time")
    budget.add_argument("--steps", type=int, help="of the learner, in place of --minutes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="a new folder for the weights and the curve")
    parser.add_argument("--json", type=Path, help="a new file for the benchmark")
    args = parser.parse_args()
    game = qg.Game(args.variant, players=args.players)
    if args.json:
        folder = args.json.resolve().parent
        will_exist = folder.is_dir() or (args.out and args.out.resolve().is_relative_to(folder))
        if args.json.exists() or not will_exist:
            parser.error("--json must name a new file, in --out or in a folder that exists")
    if args.out:
        args.out.mkdir(parents=True)

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(args.seed)
    if args.observation == "features":
        network = qg.train.FeatureNetwork()
    else:
        from network import Network

        network = Network(tuple(game.planes(paths=True)), game.players)
    start, curve = time.process_time(), []

    def spent(steps: int) -> float:
        minutes = (time.process_time() - start) / 60
        return minutes / args.minutes if args.steps is None else steps / args.steps

    for steps, level in train(network, make_envs(game, args.observation), spent, args.seed):
        curve.append((steps, level, seconds := time.process_time() - start))
        if len(curve) % 25 == 1:
            print(f"{steps:>12,} steps, {steps / seconds:,.0f} a second, at level {level:.2f}")
    if args.out:
        torch.save(network.state_dict(), args.out / "weights.pt")
        np.savetxt(args.out / "curve.csv", curve, "%.10g", ",", header="steps,level,seconds")

    result = qg.benchmark(as_agent(network, args.observation), game, seed=args.seed, threads=1)
    print(result)
    if args.json:
        args.json.write_text(result.to_json())


if __name__ == "__main__":
    main()
