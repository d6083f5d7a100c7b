"""Calibrates the benchmark's levels, and checks them and the benchmark. Name a study."""

import json
import time
from argparse import Namespace
from itertools import pairwise
from typing import Any

import numpy as np
from studies import even_starts, named_games, sides, study_parser, versus
from timing import rates, table

import quoridor_gym as qg
from quoridor_gym._matches.benchmark.estimate import log_odds
from quoridor_gym._players.expert import FOLDER

# From level 1 to level 10 runs one line of agents: the policy cools, and then a search grows.
# Luck counts for most in Pac-Man for four, so there the line must begin nearer to random play.
HOTTEST, HOTTEST_BY_GAME = 8, {qg.Game("pacman", players=4): 24}
COOLEST, SIMULATIONS, SEARCH_TEMPERATURES = 0.6, (2, 400), (0.7, 0.25)
AGENT = "expert:simulations={simulations},temperature={temperature}"
# For each round of calibration: its share of `--games`, and how far it moves the levels.
ROUNDS = [(1 / 4, 1), (1 / 2, 1), (1, 1 / 2)]


def settings(game: qg.Game, place: float) -> dict[str, Any]:
    """Return the agent at a place on the line. Below 1 it does not search, and 2 is the top."""

    def between(first: float, last: float, share: float) -> float:
        return float(first * (last / first) ** share)

    if place < 1:
        temperature = between(HOTTEST_BY_GAME.get(game, HOTTEST), COOLEST, place)
        return {"simulations": 0, "temperature": round(temperature, 2)}
    return {
        "simulations": round(between(*SIMULATIONS, place - 1)),
        "temperature": round(between(*SEARCH_TEMPERATURES, place - 1), 2),
    }


def calibrate(options: Namespace) -> None:
    """Space levels 1 to 10 evenly, and write `levels.json`. Then raise the protocol's number."""
    path = FOLDER / "levels.json"
    for name, game in named_games(options):
        places = np.linspace(0, 2, 10)
        for share, damping in ROUNDS:
            games = int(share * (options.games or 480))
            starts = even_starts(game, games)
            names = [AGENT.format(**settings(game, at)) for at in places]
            matches = [versus(game, high, low, games, **starts) for low, high in pairwise(names)]
            scores = np.clip([match.scores[0] for match in matches], 0.02, 0.98)
            print(name, places.round(2), (sides(game) * scores).round(2), flush=True)
            heights = np.cumsum([0, *(log_odds(scores) - log_odds(1 / sides(game))).clip(0.02)])
            even = np.interp(np.linspace(0, heights[-1], len(places)), heights, places)
            places += damping * (even - places)
        levels = json.loads(path.read_bytes()) | {name: [settings(game, at) for at in places]}
        path.write_text(json.dumps(levels, indent=1) + "\n")


def steps(options: Namespace) -> None:
    """Play each level against the one below, and the top one against `expert`."""
    rows, games = [], options.games or 600
    pairs = [*pairwise(f"level:{level}" for level in range(11)), ("expert", "level:10")]
    for name, game in named_games(options):
        starts = even_starts(game, games)
        matches = [versus(game, high, low, games, **starts) for low, high in pairs]
        capped = max(match.truncated for match in matches[1:]) / games
        multiples = [f"{sides(game) * match.scores[0]:.2f}" for match in matches]
        rows.append([name, *multiples, f"{capped:.2f}"])
    header = ["game", *map(str, range(1, 11)), "10 against `expert`", "most capped"]
    table(f"Multiples of an even share, in {games} games", header, rows)


def accuracy(options: Namespace) -> None:
    """Benchmark each level, which should come out as itself."""
    rows = []
    for name, game in named_games(options):
        found = [qg.benchmark(f"level:{n}", game, progress=None).mean for n in range(11)]
        rows.append([name, *(f"{level:.2f}" for level in found)])
    table("The level that is found", ["game", *map(str, range(11))], rows)


def coverage(options: Namespace) -> None:
    """Benchmark level 3 with 100 seeds, and count the intervals that hold 3."""
    rows = []
    for name, game in named_games(options):
        results = [qg.benchmark("level:3", game, seed=n, progress=False) for n in range(100)]
        low, high = np.array([result.mean_interval for result in results]).T
        rows.append([name, str(np.sum((low <= 3) & (high >= 3)))])
    table("Of 100 intervals", ["game", "hold the truth"], rows)


def speed(options: Namespace) -> None:
    """Time the benchmark on all cores, and on one the steps of `Classic-v1`."""
    from peers import vector_env

    rows = []
    for name, game in named_games(options):
        start = time.perf_counter()
        qg.benchmark("level:4", game, progress=False)
        rows.append([name, f"{time.perf_counter() - start:.1f}"])
    table("Benchmarking level 4", ["game", "seconds"], rows)

    expert = "expert:simulations=0"
    envs = [("Classic-v0", expert), ("Classic-v1", expert), ("Classic-v1", "level:4")]
    measured = rates({f"{name}, {one}": vector_env(name, opponent=one) for name, one in envs})
    table("One thread", ["env", "steps/s"], [[k, f"{v:,.0f}"] for k, v in measured.items()])


class Memory:
    """Plays the expert's move in the positions that it has seen, and else as `greedy` does."""

    def __init__(self) -> None:
        self.moves: dict[str, int] = {}
        self.is_learning, self._greedy, self._expert = True, qg.agent("greedy"), qg.agent("expert")

    def act(self, states: list[qg.State]) -> list[int]:
        keys = [state.fen() for state in states]
        if self.is_learning:
            self.moves |= zip(keys, self._expert.act(states), strict=True)
        return list(map(self.moves.get, keys, self._greedy.act(states)))


def env_score(game: qg.Game, act: Any, games: int, seed: int, **options: Any) -> float:
    """Return the share of games won in a `-v1` env, each env's first. The cap counts as even."""
    envs = qg.gym.QuoridorVectorEnv(game, games, **options)
    envs.reset(seed=seed)
    points, running = np.zeros(games), np.ones(games, bool)
    while running.any():
        states, actions = envs.states(), np.zeros(games, np.int64)
        actions[running] = act([states[row] for row in np.flatnonzero(running)])
        _, rewards, terminated, truncated, _ = envs.step(actions)
        points += running * ((rewards > 0) + truncated / sides(game))
        running &= ~(terminated | truncated)
    return float(points.mean())


def shortcuts(options: Namespace) -> None:
    """Try to win by rote: with a table of the expert's moves, or with one action."""
    rows = []
    for name, game in named_games(options):
        memory, games = Memory(), options.games or 400
        env_score(game, memory.act, 400, 0, opponent="level:6")
        memory.is_learning = False
        acts = memory.act, qg.agent("greedy").act
        scores = [env_score(game, act, games, 1, opponent="level:6") for act in acts]
        repeated = [lambda obs, mask, n=n: np.full(len(obs), n) for n in (0, 1, 2, 3, 8, 9)]
        levels = [qg.benchmark(one, game, progress=False).mean for one in (*repeated, "greedy")]
        rows.append([name, *(f"{one:.2f}" for one in (*scores, max(levels[:-1]), levels[-1]))])
    header = ["game", "the table's score", "`greedy`'s", "best level of one action", "`greedy`'s"]
    table("Scores against level 6, and levels", header, rows)


def first_steps(options: Namespace) -> None:
    """Train MaskablePPO with its defaults for 200,000 steps of one default env."""
    from sb3_contrib import MaskablePPO

    rows = []
    for name, game in named_games(options):
        model = MaskablePPO("MlpPolicy", qg.gym.QuoridorEnv(game), seed=0).learn(200_000)
        act = qg.sb3.opponent(model, deterministic=True).act
        rows.append([name, f"{env_score(game, act, options.games or 1000, 1):.2f}"])
    table("After 200,000 steps", ["game", "score"], rows)


if __name__ == "__main__":
    studies = [calibrate, steps, accuracy, coverage, speed, shortcuts, first_steps]
    options = study_parser(__doc__, studies).parse_args()
    globals()[options.study](options)
