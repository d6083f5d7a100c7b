"""Steps a second of `BatchEnv` beside OpenSpiel, and its memory. `make bench` runs this."""

import multiprocessing
import random
from typing import Any

import numpy as np
import psutil
import pyspiel
from open_spiel.python.observation import make_observation
from timing import Work, rates, table

import quoridor_gym as qg

WALLS_IN_HAND = 20
LEAN = {"dtype": "uint8", "distances": False, "copy": False}


def ours(game: qg.Game, num_envs: int = 1024, threads: int = 1, **options: Any) -> Work:
    options.setdefault("max_plies", WALLS_IN_HAND)
    env = qg.BatchEnv(game, num_envs, threads=threads, **options)
    env.reset(seed=0)

    def work() -> int:
        for _ in range(WALLS_IN_HAND):
            # As in a training loop, a step's arrays are held until the next has been made.
            stepped = env.step(env.sample_actions())
        return WALLS_IN_HAND * len(stepped[0])

    return work


def openspiel(max_plies: int = WALLS_IN_HAND) -> Work:
    game, rng = pyspiel.load_game("quoridor"), random.Random(0)
    # OpenSpiel's fastest route to an array: three times as fast as `observation_tensor()`.
    observation = make_observation(game)

    def work() -> int:
        state, plies = game.new_initial_state(), 0
        while plies < max_plies and not state.is_terminal():
            # The legal actions stand in for the mask, which spares OpenSpiel a second search.
            observation.set_from(state, state.current_player())
            state.apply_action(rng.choice(state.legal_actions()))
            plies += 1
        return plies

    return work


def constant_fill(game: qg.Game, **options: Any) -> Work:
    obs, info = qg.BatchEnv(game, 1024, **options).reset()

    def work() -> int:
        obs.view(np.uint8).fill(1)
        info["action_mask"].fill(True)
        return len(obs)

    return work


def against_openspiel(title: str, plies: int) -> None:
    game = qg.Game()
    measured = rates(
        {
            "OpenSpiel": openspiel(plies),
            "lean": ours(game, max_plies=plies, **LEAN),
            "defaults": ours(game, max_plies=plies),
            "constant fill of the lean arrays": constant_fill(game, **LEAN),
            "constant fill of the default arrays": constant_fill(game),
        }
    )
    rows = [
        [name, f"{rate:,.0f}", f"{rate / measured['OpenSpiel']:.1f}"]
        for name, rate in measured.items()
    ]
    table(title, ["", "steps/s", "× OpenSpiel"], rows)


def lean_and_defaults(game: qg.Game, **options: Any) -> list[str]:
    works = {"lean": ours(game, **options, **LEAN), "defaults": ours(game, **options)}
    return [f"{rate / 1e6:.2f}" for rate in rates(works, rounds=3).values()]


def two_threads(options: dict[str, Any]) -> str:
    one, two = rates({str(n): ours(qg.Game(), 8192, n, **options) for n in (1, 2)}).values()
    return f"{two / one:.2f}"


def memory(players: int) -> list[str]:
    """Measure resident memory. Run it in a fresh process, which has no freed memory to reuse."""
    game, num_envs, process = qg.Game(players=players), 50_000, psutil.Process()
    qg.BatchEnv(game).reset()
    before = process.memory_info().rss
    env = qg.BatchEnv(game, num_envs, threads=1, dtype="uint8", copy=False, autoreset="next_step")
    each = (process.memory_info().rss - before) / num_envs
    for _ in range(3):
        env.step(env.sample_actions())
    warm = process.memory_info().rss
    for _ in range(10_000_000 // num_envs):
        env.step(env.sample_actions())
    return [str(players), f"{each:.0f}", f"{(process.memory_info().rss - warm) / 1024:.0f}"]


def main() -> None:
    against_openspiel("Walls in hand: classic, 1,024 envs, one thread", WALLS_IN_HAND)
    against_openspiel("Whole games", qg.BatchEnv().max_plies)
    columns = ["lean, M steps/s", "defaults, M steps/s"]
    games = [
        qg.Game(name, players=n) for name in ("classic", "junior", "pacman") for n in (2, 3, 4)
    ]
    rows = [[game.variant, str(game.players), *lean_and_defaults(game)] for game in games]
    table("Variants, walls in hand", ["variant", "players", *columns], rows)
    sizes = [1, 16, 256, 1024, 8192, 65536]
    rows = [[f"{size:,}", *lean_and_defaults(qg.Game(), num_envs=size)] for size in sizes]
    table("Batch sizes, walls in hand", ["envs", *columns], rows)
    table(
        "Two threads against one, 8,192 envs",
        ["lean", "defaults"],
        [[two_threads(LEAN), two_threads({})]],
    )
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rows = pool.map(memory, [2, 4], chunksize=1)
    table("Memory on 9×9", ["players", "bytes a game", "KiB gained in 10M steps"], rows)


if __name__ == "__main__":
    main()
