"""Masked PPO by self-play on `BatchEnv`, in plain torch. One network plays every seat."""

import argparse
import time

import numpy as np
import torch
from torch import nn

import quoridor_gym as qg

NUM_ENVS, HORIZON, MINIBATCH, EPOCHS = 256, 32, 512, 2
GAMMA, LAMBDA, CLIP, ENTROPY, LEARNING_RATE = 0.98, 0.85, 0.2, 0.01, 2e-3


class Network(nn.Module):
    """Gives masked logits, and a value for each seat in turn order from the mover."""

    def __init__(self, game: qg.Game, channels: int = 32) -> None:
        super().__init__()
        planes, self.players = game.observation_shape[0], game.players
        layers: list[nn.Module] = []
        for inputs in (planes, channels, channels):
            layers += [nn.Conv2d(inputs, channels, 3, padding=1), nn.ReLU()]
        self.trunk = nn.Sequential(*layers)
        # A wall touches 2×2 squares, so this gives the wall logits in the order of their ids.
        self.walls = nn.Conv2d(channels, 2, 2)
        self.rest = nn.Sequential(
            nn.Linear(2 * channels, 64), nn.ReLU(), nn.Linear(64, 9 + game.players)
        )
        self.mover = game.plane_names.index("mover")

    def forward(self, obs: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        features = self.trunk(obs.contiguous(memory_format=torch.channels_last))
        at_pawn = (features * obs[:, self.mover, None]).sum((2, 3))
        steps, values = self.rest(torch.cat([at_pawn, features.mean((2, 3))], 1)).split(
            [9, self.players], 1
        )
        logits = torch.cat([steps, self.walls(features).flatten(1)], 1)
        return logits.masked_fill(~mask, -1e9).log_softmax(1), values


def turn_order(player: np.ndarray, players: int) -> torch.Tensor:
    """Return the seats in turn order from each env's mover."""
    return (torch.from_numpy(player)[:, None] + torch.arange(players)) % players


def by_seat(values: torch.Tensor, player: np.ndarray) -> torch.Tensor:
    return torch.empty_like(values).scatter_(1, turn_order(player, values.shape[1]), values)


@torch.no_grad()
def collect(env: qg.BatchEnv, network: Network, obs: np.ndarray, info: dict) -> tuple:
    """Play HORIZON plies in each env. Returns the samples, and where the envs now stand."""
    plies = []
    for _ in range(HORIZON):
        seen, mask, player = (
            torch.from_numpy(obs),
            torch.from_numpy(info["action_mask"]),
            info["player"],
        )
        log_policy, values = network(seen, mask)
        actions = torch.multinomial(log_policy.exp(), 1)
        obs, rewards, terminated, truncated, info = env.step(actions[:, 0])
        rewards, ended = torch.from_numpy(rewards), terminated | truncated
        if truncated.any():
            # The game would have gone on, so what it was still worth counts as a reward.
            cut = truncated[ended]
            worth = network(torch.from_numpy(info["final_obs"][cut]), mask[truncated])[1]
            rewards[truncated] += GAMMA * by_seat(worth, info["final_player"][cut])
        sample = seen, mask, actions, log_policy.gather(1, actions)
        plies.append((sample, player, by_seat(values, player), rewards, torch.from_numpy(~ended)))

    # Every seat's advantage is carried back through every ply, whoever played it.
    following = network(torch.from_numpy(obs), torch.from_numpy(info["action_mask"]))[1]
    following, advantages, samples = by_seat(following, info["player"]), 0, []
    for sample, player, values, rewards, goes_on in reversed(plies):
        advantages = rewards + GAMMA * goes_on[:, None] * (following + LAMBDA * advantages) - values
        following, order = values, turn_order(player, network.players)
        samples.append(
            (*sample, advantages.gather(1, order[:, :1]), (values + advantages).gather(1, order))
        )
    return [torch.cat(column) for column in zip(*samples, strict=True)], obs, info


def update(network: Network, optimizer: torch.optim.Optimizer, samples: list[torch.Tensor]) -> None:
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(samples[0])).split(MINIBATCH):
            obs, mask, actions, old, advantages, returns = (column[rows] for column in samples)
            log_policy, values = network(obs, mask)
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            ratio = (log_policy.gather(1, actions) - old).exp()
            gain = torch.minimum(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
            entropy = -(log_policy.exp() * log_policy).sum(1)
            loss = (values - returns).square().mean() - gain.mean() - ENTROPY * entropy.mean()
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variant", default="junior")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    game = qg.Game(args.variant, players=args.players)
    env = qg.BatchEnv(game, NUM_ENVS, opening_plies=4, shaping=1.0, gamma=GAMMA)
    network = Network(game)
    optimizer = torch.optim.Adam(network.parameters())

    @torch.no_grad()
    def ppo(obs: np.ndarray, mask: np.ndarray) -> torch.Tensor:
        return network(torch.from_numpy(obs), torch.from_numpy(mask))[0].argmax(1)

    agents = [ppo] + ["greedy"] * max(game.sides)
    (obs, info), start, updates = env.reset(seed=args.seed), time.monotonic(), 0
    while (spent := (time.monotonic() - start) / 60) < args.minutes:
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - spent / args.minutes)
        samples, obs, info = collect(env, network, obs, info)
        update(network, optimizer, samples)
        if (updates := updates + 1) % 25 == 0:
            score = qg.arena(game, agents, games=120, progress=False).scores[0]
            print(
                f"{spent:4.1f} minutes: {score:.2f} against greedy",
                flush=True,
            )
    print(qg.arena(game, agents, games=1000, seed=args.seed))


if __name__ == "__main__":
    main()
