"""A hundred million random steps over all nine games, with spot checks and an eye on memory.

Sampled games are replayed by the tests' referee, which finds every path by flood fill.
"""

import sys
from pathlib import Path

import psutil
from timing import table

import quoridor_gym as qg

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from games import NINE, label
from referee import Referee, square

STEPS = 100_000_000
ENVS = 4096


def check(referee: Referee, state: qg.State, mask) -> None:
    assert {state.move_name(action) for action in mask.nonzero()[0]} == referee.legal_moves()
    for seat, pawn in enumerate(state.pawns):
        assert state.distances[seat] == referee.distances(referee.target(seat)).get(square(pawn))


def soak(game: qg.Game) -> list[str]:
    """Follow the first env with the referee, and compare its kept distance maps with fresh ones."""
    env, process = qg.BatchEnv(game, ENVS), psutil.Process()
    obs, info = env.reset(seed=0)
    calls, memory, ended = -(-STEPS // len(NINE) // ENVS), [], True
    for call in range(calls):
        if ended:
            state = game.initial_state(int(info["player"][0]))
            referee = Referee(game, state.player)
        check(referee, state, info["action_mask"][0])
        assert (obs[0] == state.observation()).all()
        actions = env.sample_actions()
        referee.play(state.move_name(actions[0]))
        state = state.play(actions[0])
        obs, _, terminated, truncated, info = env.step(actions)
        assert terminated[0] == (referee.winner is not None)
        ended = terminated[0] or truncated[0]
        if call in (calls // 2, calls - 1):
            memory.append(process.memory_info().rss / 2**20)
    return [label(game), f"{calls * ENVS:,}", f"{calls:,}", *(f"{mib:.0f}" for mib in memory)]


if __name__ == "__main__":
    header = ["game", "steps", "positions checked", "MiB halfway", "MiB at the end"]
    table("Soak", header, [soak(game) for game in NINE])
