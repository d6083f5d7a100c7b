"""Masked self-play PPO in RLlib, on two env runners. Needs the `rllib` extra."""

import argparse
import os

import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env
from torch import nn

import quoridor_gym as qg


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        inputs = torch.Size(self.observation_space["observation"].shape).numel()
        self.trunk = nn.Sequential(nn.Flatten(), nn.Linear(inputs, 128), nn.ReLU())
        self.policy, self.value = nn.Linear(128, int(self.action_space.n)), nn.Linear(128, 1)

    def _forward(self, batch: dict, **kwargs: object) -> dict:
        obs = batch[Columns.OBS]
        logits = self.policy(self.trunk(obs["observation"]))
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(obs["action_mask"] == 0, -1e9)}

    def compute_values(self, batch: dict, embeddings: object = None) -> torch.Tensor:
        return self.value(self.trunk(batch[Columns.OBS]["observation"]))[:, 0]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--iterations", type=int, default=100)
parser.add_argument(
    "--address", default="local", help="of a Ray cluster, to use in place of this machine"
)
args = parser.parse_args()

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
ray.init(args.address, include_dashboard=False)
register_env("quoridor", lambda options: PettingZooEnv(qg.pettingzoo.env("junior", **options)))
algorithm = (
    PPOConfig()
    .environment(
        "quoridor", env_config={"players": 3, "on_illegal": "raise"}, disable_env_checking=True
    )
    .env_runners(num_env_runners=2)
    # Every seat sees the board from its own side, so one policy plays them all.
    .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
    .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedModule))
    .training(train_batch_size_per_learner=2048, minibatch_size=256, num_epochs=2, lr=1e-3)
    .fault_tolerance(restart_failed_env_runners=False)
    .build_algo()
)
for iteration in range(args.iterations):
    result = algorithm.train()
    runners = algorithm.env_runner_group.num_healthy_remote_env_runners()
    plies = result["env_runners"]["episode_len_mean"]
    print(f"iteration {iteration}: {runners} env runners, {plies:.0f} plies a game")
algorithm.stop()
ray.shutdown()
