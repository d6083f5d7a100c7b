"""TorchRL, through its own wrappers."""

import gymnasium
import numpy as np
import torch
from games import on_nine_games
from tensordict.nn import TensorDictModule
from torchrl.envs import GymWrapper, PettingZooWrapper
from torchrl.modules import MaskedCategorical

import quoridor_gym as qg


@on_nine_games
def test_the_pettingzoo_wrapper_honours_masks_and_loses_no_reward(game):
    inner = qg.pettingzoo.env(game.variant, players=game.players, size=5, on_illegal="raise")
    env = PettingZooWrapper(inner, use_mask=True, categorical_actions=True, seed=0)
    torch.manual_seed(0)
    rollout = env.rollout(1000)
    totals = [rollout["next", seat, "reward"].sum().item() for seat in game.seat_names]
    assert np.allclose(totals, inner.position.returns())
    for seat in game.seat_names:
        masks = rollout["next", seat, "action_mask"]
        assert MaskedCategorical(torch.zeros(masks.shape), mask=masks).entropy().isfinite().all()


def test_the_gymnasium_wrapper_takes_the_native_vector_env():
    envs = gymnasium.make_vec(
        "quoridor_gym/Junior-v0",
        4,
        mask_in_obs=True,
        on_illegal="raise",
        autoreset_mode="disabled",
    )
    env = GymWrapper(envs, categorical_action_encoding=True)
    env.set_seed(0)
    policy = TensorDictModule(lambda mask: mask.int().argmax(-1), ["action_mask"], ["action"])
    rollout = env.rollout(30, policy, break_when_any_done=False)
    assert torch.equal(rollout["next", "reward"] != 0, rollout["next", "done"])
    assert rollout["next", "done"].sum() >= 12
