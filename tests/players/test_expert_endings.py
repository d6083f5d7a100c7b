"""The expert solves endings, and wins against an opponent who stalls."""

import gymnasium
import numpy as np
import pytest

import quoridor_gym as qg

NAMES = ["expert:simulations=0", "expert:simulations=1", "expert:simulations=32"]
on_all_strengths = pytest.mark.parametrize("name", NAMES)


def stall(obs, mask):
    """Step from side to side where it can."""
    order = np.array([1, 3, 2, 5, 6, 0, 4, 7, 8, *range(9, mask.shape[1])])
    return order[mask[:, order].argmax(axis=1)]


def without_walls(game, count):
    """Running games in which random play has used up the walls."""
    env = qg.BatchEnv(game, count, opening_plies=60)
    env.reset(seed=0)
    return [state for state in env.states() if not any(state.walls_left)]


@pytest.mark.parametrize("name", [*NAMES, "expert", "expert:temperature=5"])
def test_a_jump_can_make_up_a_long_lead(name):
    state = qg.Game("junior").state_from_fen(
        "b1f2d3c4c5c6f6 / c1d1f1b3a4d4f4b6e6 / g5 g6 / 0 0 / 1"
    )
    seen = qg.analyse([state], name)
    assert (seen.lines[0][0], seen.values[0].tolist()) == ("g4", [1, -1])
    assert seen.action_values[0, state.action_id("f6")] == -1
    [mistake] = qg.review(qg.Record(state.game, "f6", start=state), name).mistakes
    assert (mistake.better, mistake.cost) == ("g4", 2)


@on_all_strengths
def test_the_pawn_that_seems_behind_wins_in_15_plies(name):
    state = qg.Game().state_from_fen("a2c2f5h5a6c6e6h6f7g8 / e4d5d7e7 / h6 i6 / 0 0 / 2")
    assert qg.analyse([state], name).values[0].tolist() == [1, -1]
    options = {"starts": [state], "opening_plies": 0, "rotate": False}
    [record] = qg.arena(state.game, [qg.solve(state), name], 1, **options).records
    assert (record.result, len(record.moves)) == (1, 15)


@on_all_strengths
def test_no_won_race_is_thrown_away(name):
    states = without_walls(qg.Game("junior"), 30)
    assert len(states) > 20
    for state, action in zip(states, qg.agent(name).act(states), strict=True):
        solution = qg.solve(state)
        assert solution.at(state.play(action)).winner == solution.winner


def test_a_sampled_policy_errs_in_an_ending_but_takes_a_win_in_one():
    agent, game = qg.agent("expert:simulations=0,temperature=8", seed=0), qg.Game()
    far, near = (game.state_from_fen(f" / / {at} a9 / 0 0 / 1") for at in ("e4", "e8"))
    assert len(set(agent.act([far] * 50))) > 1
    assert set(agent.act([near] * 50)) == {0}


@pytest.mark.parametrize("name", [*NAMES, "expert", "level:1"])
def test_a_learner_that_stalls_in_an_env_loses(name):
    start = qg.Game().state_from_fen("f6h6 / e1 / h2 f3 / 10 7 / 1")
    env = gymnasium.make("quoridor_gym/Classic-v0", opponent=name, starts=[start])
    (obs, info), is_over = env.reset(seed=0), False
    while not is_over:
        [action] = stall(obs, np.array([info["action_mask"]], bool))
        obs, reward, terminated, truncated, info = env.step(action)
        is_over = terminated or truncated
    assert reward == -1


@on_all_strengths
@pytest.mark.parametrize("variant", ["classic", "junior"])
@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_race_against_stalling_never_reaches_the_cap(variant, players, name):
    game, agents = qg.Game(variant, players=players), [name, *[stall] * (players - 1)]
    assert qg.arena(game, agents, 12, seed=0, opening_plies=10).truncated == 0


@on_all_strengths
@pytest.mark.parametrize(
    "position",
    [
        "g4e5e8 / a5e7d8 / e5 b7 g9",
        "b3d3g3b4c5d7f7d8f8 / h2c4e4f4a5d6a7c7g7h7e8 / e4 c9 g6",
    ],
)
def test_two_ghosts_win_an_ending_in_which_a_search_alone_goes_in_circles(position, name):
    game = qg.Game("pacman", players=3)
    start = game.state_from_fen(f"{position} / 0 / 2 / a1e9")
    assert qg.analyse([start]).values[0].tolist() == [1, 1, -1]
    options = {"starts": [start], "opening_plies": 0, "rotate": False}
    assert qg.arena(game, ["expert:simulations=32", name], 1, **options).wins.tolist() == [0, 1]
