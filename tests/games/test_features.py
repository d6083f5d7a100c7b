"""Feature observations agree with the rules, hold the whole position, and keep their layout."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pytest
from games import NINE, on_all_games, on_nine_games, random_states

import quoridor_gym as qg

FEATURES = {"observation": "features", "dtype": "uint8"}


def running(game, count=60):
    return [state for state in random_states(game, count) if not state.is_over]


def named(state):
    return dict(zip(state.game.features(), state.observation(**FEATURES).tolist(), strict=True))


def by_wall(features, kind):
    """In the order of the wall actions."""
    return np.array([value for name, value in features.items() if name.startswith(f"{kind}_")])


def test_version_1_of_the_layout_never_changes():
    digest = hashlib.sha256()
    for game in NINE:
        digest.update(repr(game.features()).encode())
        digest.update(game.observe(game.pack(running(game)), **FEATURES).tobytes())
    assert digest.hexdigest()[:16] == "941271b1e47e869d"


def test_the_docs_name_every_feature():
    page = (Path(__file__).parents[2] / "docs/features.md").read_text(encoding="utf-8")
    groups = r"^(own|rival|next_\d|step|wall)_|(_[hv])?(_\d+)+$"
    stems = {re.sub(groups, "", name) for name in qg.Game(size=3).features()}
    assert stems - set(re.findall(r"`(\w+)`", page)) == {"pellet"}


@on_all_games
def test_floats_are_counts_over_scales_that_no_board_changes(game):
    packed, scales = game.pack(random_states(game)), game.features()
    counts = game.observe(packed, **FEATURES)
    floats = game.observe(packed, observation="features")
    assert np.allclose(floats, counts / np.array([*scales.values()])) and floats.max() == 1
    assert qg.Game(size=3).features().items() <= scales.items()


@on_all_games
def test_they_agree_with_the_rules(game):
    for state in running(game, 30):
        features, mover = named(state), state.player
        for turns in range(game.players):
            pawn, seat = f"next_{turns}" if turns else "own", (mover + turns) % game.players
            assert features[f"{pawn}_walls_left"] == state.walls_left[seat]
            assert features[f"{pawn}_distance"] == min(state.distances[seat], 32)
        legal = [features[f"step_legal_{action}"] for action in range(9)]
        assert legal == state.action_mask()[:9].tolist()
        assert by_wall(features, "wall_placed").sum() == len(state.walls)


@pytest.mark.parametrize("game", NINE[:6], ids=str)
def test_a_walls_delays_are_what_placing_it_does(game):
    for state in running(game, 25):
        features = named(state)
        rival = (state.player + features["rival"]) % game.players
        for pawn, seat in [("own", state.player), ("rival", rival)]:
            delays = by_wall(features, f"wall_{pawn}_delay")
            for action in (one for one in state.legal_actions() if one > 8):
                added = state.play(action).distances[seat] - state.distances[seat]
                assert max(delays[action - 9] - 1, 0) == min(added, 15)


@pytest.mark.parametrize("game", NINE[:6], ids=str)
def test_a_wall_prevents_the_delays_of_those_that_it_crosses_or_overlaps(game):
    for state in running(game, 25):
        features = named(state)
        for name in (name for name in features if name.startswith("wall_prevents_")):
            axis, row, column = name.split("_")[2:]
            row, column, (down, across) = int(row), int(column), (axis == "v", axis == "h")
            conflicts = [
                f"{'v' if across else 'h'}_{row}_{column}",
                f"{axis}_{row - down}_{column - across}",
                f"{axis}_{row + down}_{column + across}",
            ]
            delays = [features.get(f"wall_own_delay_{wall}", 0) for wall in conflicts]
            assert min(features[name], 15) == max(*delays, 1) - 1


@on_all_games
def test_different_positions_have_different_features(game):
    states = {state.fen(): state for state in running(game, 400)}
    rows = game.observe(game.pack(states.values()), **FEATURES)
    assert len(np.unique(rows, axis=0)) == len(states)


@on_nine_games
def test_every_env_and_function_gives_the_same(game):
    def expected(states):
        return [state.observation(**FEATURES) for state in states]

    for envs in (qg.BatchEnv(game, 5, **FEATURES), qg.gym.QuoridorVectorEnv(game, 5, **FEATURES)):
        _, info = envs.reset(seed=0)
        for _ in range(4):
            obs, *_, info = envs.step(info["action_mask"].argmax(axis=1))
            seats = zip(envs.states(), info.get("seat", [None] * 5), strict=True)
            assert np.array_equal(obs, [one.observation(seat, **FEATURES) for one, seat in seats])
    zoo = qg.pettingzoo.env(game, **FEATURES)
    zoo.reset(seed=0)
    assert np.array_equal(zoo.last()[0]["observation"], expected([zoo.unwrapped.position])[0])
    assert zoo.state_space.contains(zoo.state())

    seen, states = [], running(game, 8)

    def evaluate(obs, mask):
        seen.append(obs.copy())
        return np.zeros(mask.shape), np.zeros((len(obs), game.players))

    qg.agent(lambda obs, mask: evaluate(obs, mask) and mask.argmax(1), **FEATURES).act(states)
    qg.mcts(states, evaluate, simulations=2, **FEATURES)
    assert np.array_equal(seen[0], expected(states)) and np.array_equal(seen[0], seen[1])
    record = qg.Record(game, [game.initial_state().legal_moves()[0]])
    samples = qg.training_arrays(record, **FEATURES)
    assert np.array_equal(samples.observations, expected(record.states()[:1]))


def test_options_of_planes_do_not_go_with_them():
    with pytest.raises(ValueError, match="choose among the planes"):
        qg.BatchEnv(observation="features", paths=True)
    with pytest.raises(ValueError, match="observation must be"):
        qg.BatchEnv(observation="feature")
