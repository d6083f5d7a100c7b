"""The tables of `docs/benchmark.md`. Results are kept in `--out`, so a study can be resumed."""

import shutil
import subprocess
import sys
from argparse import Namespace
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from studies import PRETRAINED, named_games, study_parser
from timing import table

import quoridor_gym as qg

AGENTS = [
    *["random", "greedy", "alphabeta:depth=2", "alphabeta:depth=4", "mcts"],
    *["pretrained", "expert:simulations=0", "expert"],
]
EXAMPLE = Path(__file__).parents[1] / "examples/ppo_ladder.py"
OBSERVATIONS, SEEDS = ["features", "planes"], range(3)


def cell(result: qg.Benchmark) -> str:
    return f"{result.mean:.1f} ± {np.ptp(result.mean_interval) / 2:.1f}"


def cells(result: qg.Benchmark) -> list[str]:
    """Return the level of one game, and the scores against the agents of other styles."""
    return [cell(result), *(f"{score:.2f}" for [score] in result.others.values())]


def agents(options: Namespace) -> None:
    """Benchmark the agents that come with the package. It needs the `train` extra."""
    options.out.mkdir(parents=True, exist_ok=True)
    rows = []
    for name, game in named_games(options):
        rows.append([name])
        for agent in AGENTS:
            if agent == "pretrained" and name not in PRETRAINED:
                rows[-1].append("")
                continue
            path = options.out / f"{name}-{agent.replace(':', '-')}.json"
            if not path.exists():
                result = qg.benchmark(agent, game, precision=0.5, progress=None)
                path.write_text(result.to_json())
            rows[-1].append(cell(qg.Benchmark.from_json(path.read_text())))
    table("Levels", ["game", *(f"`{agent}`" for agent in AGENTS)], rows)


def trained(folder: Path, name: str, *arguments: str) -> tuple[qg.Benchmark, np.ndarray]:
    """Run the PPO example, unless it has finished there before. Return its result and its curve."""
    if not (folder / "benchmark.json").exists():
        shutil.rmtree(folder, ignore_errors=True)
        variant, players = name.split("-")
        command = [sys.executable, EXAMPLE, "--variant", variant, "--players", players]
        files = ["--out", folder, "--json", folder / "benchmark.json"]
        subprocess.run([*command, *files, *arguments], check=True, stdout=sys.stderr)
    result = qg.Benchmark.from_json((folder / "benchmark.json").read_text())
    return result, np.loadtxt(folder / "curve.csv", delimiter=",")


def ppo(options: Namespace) -> None:
    """Train the PPO example for a million steps, with three seeds, and plot `ppo.png`."""
    figure, rows = Figure(figsize=(8, 6.5), layout="constrained"), []
    panels = figure.subplots(3, 3, sharex=True, sharey=True).flat
    for (name, _), axes in zip(named_games(options), panels, strict=False):
        results = {observation: [] for observation in OBSERVATIONS}
        for (colour, observation), seed in product(enumerate(OBSERVATIONS), SEEDS):
            arguments = f"--steps 1000000 --observation {observation} --seed {seed}".split()
            result, curve = trained(options.out / f"{name}-{observation}-{seed}", name, *arguments)
            results[observation].append(result)
            label = None if seed else observation
            axes.plot(curve[:, 0] / 1e6, curve[:, 1], f"C{colour}", linewidth=1, label=label)
        for observation, seeds in results.items():
            rows.append([name, observation, *cells(qg.Benchmark.combine(seeds))])
        axes.set(title=name, xlabel="million steps", ylabel="level in training")
        axes.label_outer()
    figure.axes[0].legend()
    figure.savefig(options.out / "ppo.png", dpi=100)
    table("After a million steps", ["game", "observation", "level", *result.others], rows)


def ten_minutes(options: Namespace) -> None:
    """Train the PPO example on features for ten minutes of one core, with one seed."""
    rows = []
    for name, _ in named_games(options):
        result, curve = trained(options.out / f"{name}-ten-minutes", name)
        steps, _, seconds = curve[-1]
        rows.append([name, f"{steps / 1e6:.1f}", f"{steps / seconds:,.0f}", *cells(result)])
    table("After ten minutes", ["game", "million steps", "a second", "level", *result.others], rows)


if __name__ == "__main__":
    options = study_parser(__doc__, [agents, ppo, ten_minutes]).parse_args()
    globals()[options.study](options)
