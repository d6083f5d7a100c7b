"""RLlib on a local Ray cluster. `make test-all` runs this with the Gymnasium that RLlib pins."""

from pathlib import Path

from offline import python

RETURNS = """
import collections, itertools
import quoridor_gym as qg
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv

for variant, players in itertools.product(["classic", "junior", "pacman"], [2, 3, 4]):
    inner = qg.pettingzoo.env(variant, players=players, on_illegal="raise")
    env, totals, walker = PettingZooEnv(inner), collections.Counter(), qg.agent("greedy", seed=0)
    env.reset(seed=0)
    while inner.agents:
        totals.update(env.step({inner.agent_selection: walker.act([inner.position])[0]})[1])
    earned = [totals[name] for name in inner.possible_agents]
    print(inner.position.is_over and earned == inner.position.returns().tolist())
"""


def test_the_example_trains_on_two_env_runners_without_an_illegal_action():
    example = Path(__file__).parents[2] / "examples/rllib_ppo.py"
    assert "iteration 1: 2 env runners" in python(example, "--iterations", "2")


def test_each_seats_rewards_sum_to_its_return():
    assert python("-c", RETURNS).split() == ["True"] * 9
