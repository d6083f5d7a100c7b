"""The benchmark's opponents: they are pinned, they vary their play, and they finish their games."""

import hashlib
import subprocess
import sys

import numpy as np
import pytest
from games import NINE, on_nine_games, random_states

import quoridor_gym as qg
from quoridor_gym._players import levels
from quoridor_gym._players.expert import FOLDER

# By protocol: the networks with the levels' settings, and then the games that are played.
# Never change an entry. Whatever changes a level, or the openings, raises the protocol's number.
PINNED = {1: ("202b64f4f7309476", "2ac034fed123c8f4")}


def digest(parts):
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def test_the_protocol_pins_the_levels():
    files = [path.read_bytes().replace(b"\r\n", b"\n") for path in sorted(FOLDER.iterdir())]
    moves = []
    for game in NINE:
        envs = qg.gym.QuoridorVectorEnv(game, 4, seat="random")
        envs.reset(seed=0)
        late = [state for state in random_states(game, 300)[40::20] if not state.is_over]
        for level in levels.LEVELS:
            moves.append(bytes(qg.agent(level, seed=0).act(late).tolist()))
            envs.opponent = level
            for _ in range(2):
                envs.step(envs.action_masks().argmax(axis=1))
                moves += [state.fen().encode() for state in envs.states()]
    assert (digest(files), digest(moves)) == PINNED[levels.PROTOCOL]


@on_nine_games
@pytest.mark.parametrize("level", [1, 4, 7, 10])
def test_a_level_varies_its_play(game, level):
    # From whole games, since a strong level's first moves are all alike.
    records = qg.arena(game, ["level:4"] * len(set(game.sides)), 6, seed=0).records
    states = [state for record in records for state in record.states()[4:24:2] if not state.is_over]
    actions = qg.agent(f"level:{level}", seed=0).act(states * 4).reshape(4, -1)
    assert np.ptp(actions, axis=0).any()


@on_nine_games
def test_level_zero_is_random(game):
    states = [state for state in random_states(game) if not state.is_over]
    zero, random = (qg.agent(name, seed=3).act(states) for name in ("level:0", "random"))
    assert np.array_equal(zero, random)


@on_nine_games
def test_higher_levels_win_and_few_games_reach_the_cap(game):
    sides = len(set(game.sides))
    for high, low in [(2, 0), (5, 1)]:
        match = qg.arena(game, [f"level:{high}", *[f"level:{low}"] * (sides - 1)], 120, seed=0)
        assert match.intervals[0, 0] > 1 / sides and match.truncated <= 12


@pytest.mark.parametrize("name", ["level:11", "level:-1", "level:2.5", "level:", "level:top"])
def test_an_unknown_level_is_refused(name):
    with pytest.raises(ValueError, match="from 0 to 10"):
        qg.agent(name)


def test_a_game_with_no_network_has_no_levels():
    game = qg.Game(size=5)
    for level in ("level:0", "level:3"):
        with pytest.raises(ValueError, match="no levels for"):
            qg.arena(game, [level, "greedy"], 2)


def test_only_an_env_can_adapt():
    with pytest.raises(ValueError, match="only an env's opponent"):
        qg.agent("level:adaptive")


def test_a_benchmark_imports_no_torch():
    code = (
        "import sys, quoridor_gym as qg; qg.benchmark('level:1', 'junior', precision=2);"
        " assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
