"""One network plays every game from features: alone, in Stable-Baselines3 and in the trainer."""

import pickle

import numpy as np
import pytest
import safetensors.torch
import torch
from games import NINE, ODD, random_states
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.logger import configure
from stored import FIXTURES
from tiny import ANY_MODULE, TINY

import quoridor_gym as qg


def scores(network, game, dtype="float32"):
    states = [state for state in random_states(game, 20) if not state.is_over]
    obs = torch.from_numpy(game.observe(states, observation="features", dtype=dtype))
    mask = torch.from_numpy(game.action_masks(states))
    return *network(obs, mask), mask


def test_one_set_of_weights_serves_every_game_and_both_dtypes():
    network = qg.train.FeatureNetwork(16)
    for game in NINE + ODD:
        logits, values, mask = scores(network, game)
        assert ((logits > -1e8) == mask).all() and values.shape == (len(mask), 4)
        assert torch.equal(logits, scores(network, game, "uint8")[0])


def test_it_refuses_planes():
    with pytest.raises(ValueError, match='observation="features"'):
        qg.train.FeatureNetwork()(torch.zeros(2, 11, 9, 9))


def test_it_refuses_features_that_were_changed_and_takes_the_envs_mask():
    envs = qg.gym.QuoridorVectorEnv("junior", 2, observation="features", dtype="uint8")
    (obs, info), network = envs.reset(seed=0), qg.train.FeatureNetwork(4)
    obs, mask = torch.from_numpy(obs), torch.from_numpy(info["action_mask"])
    assert ((network(obs, mask)[0] > -1e8) == mask).all()
    for changed in (obs.float(), obs / 255 - 0.1):
        with pytest.raises(ValueError, match="from 0 to 1"):
            network(changed)
    with pytest.raises(ValueError, match="players=2"):
        qg.train.NetworkAgent("junior", network, observation="features")


def test_a_model_passes_its_weights_to_one_for_another_board():
    small, large = (
        MaskablePPO(qg.sb3.FeaturePolicy, qg.sb3.make_vec_env(game, 2, observation="features"))
        for game in ("junior", "classic")
    )
    large.set_parameters(small.get_parameters())
    assert all(map(torch.equal, small.policy.parameters(), large.policy.parameters()))


def test_the_logged_level_leaves_out_opponents_that_are_none():
    env = qg.sb3.make_vec_env("junior", 16, opponent=qg.League(["greedy", "level:4"]))
    model = MaskablePPO("MlpPolicy", env, n_steps=4, n_epochs=1, seed=0)
    model.learn(64, callback=qg.sb3.LevelCallback(), log_interval=None)
    assert model.logger.name_to_value["rollout/level"] == 4


def test_a_pickle_gives_the_same_scores():
    stored = pickle.loads((FIXTURES / "feature-network-v1.pkl").read_bytes())
    logits = scores(stored["FeatureNetwork"], NINE[2])[0].detach()
    assert np.allclose(logits, stored["its logits"], atol=1e-5)
    assert stored["classes"] == [qg.sb3.FeaturePolicy, qg.sb3.LevelCallback]


def test_stored_weights_give_the_same_scores():
    stored = safetensors.torch.load_file(FIXTURES / "feature-weights-v1.safetensors")
    expected, network = stored.pop("its logits"), qg.train.FeatureNetwork(4)
    network.load_state_dict(stored)
    assert torch.allclose(scores(network, NINE[2])[0], expected, atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"dtype": "uint8", "mask_in_obs": True}])
def test_maskable_ppo_climbs_is_saved_and_is_benchmarked(options, tmp_path):
    env = qg.sb3.make_vec_env(
        "junior", 32, opponent="level:adaptive", observation="features", shaping=1.0, **options
    )
    model = MaskablePPO(
        qg.sb3.FeaturePolicy, env, 3e-3, n_steps=16, batch_size=256, n_epochs=2, gamma=1, seed=0
    )
    model.set_logger(configure(str(tmp_path), ["csv"]))
    model.learn(16_000, callback=qg.sb3.LevelCallback()).save(tmp_path / "model")
    levels = np.genfromtxt(tmp_path / "progress.csv", delimiter=",", names=True)["rolloutlevel"]
    assert levels[0] < 0.5 and levels[-1] > 1.5
    first, again = (
        qg.benchmark(one, "junior", precision=2, progress=False)
        for one in (model, MaskablePPO.load(tmp_path / "model"))
    )
    assert first.mean == again.mean > 1 and first.illegal[0] == 0


def test_a_model_without_masks_is_benchmarked_with_its_illegal_actions():
    model = PPO("MlpPolicy", qg.sb3.make_vec_env("junior", 2), seed=0)
    result = qg.benchmark(model, "junior", precision=2, progress=False)
    assert result.illegal[0] > 0.2 and result.mean < 2


def test_a_model_or_its_file_in_the_wrong_place_is_told_where_to_go(tmp_path):
    model = PPO("MlpPolicy", qg.sb3.make_vec_env("junior", 2))
    model.save(tmp_path / "model")
    with pytest.raises(ValueError, match="Stable-Baselines3 saved it"):
        qg.benchmark(tmp_path / "model.zip", "junior")
    with pytest.raises(TypeError, match="wrap a Stable-Baselines3 model"):
        qg.arena("junior", [model, "greedy"])
    with pytest.raises(ValueError, match="Unless you name a game"):
        qg.benchmark(model)


def test_the_trainer_takes_it(tmp_path):
    network = qg.train.FeatureNetwork(8, players=2)
    options = ANY_MODULE | {"observation": "features", "progress": False}
    run = qg.train.train(TINY, tmp_path, network=network, games=16, seed=0, **options)
    state = TINY.initial_state()
    assert qg.agent(tmp_path).act([state]) == run.agent(network=network).act([state])
