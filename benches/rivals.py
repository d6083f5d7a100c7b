"""The headline workload on other engines: random play, with an observation and a mask each ply."""

import random

import pyspiel
from open_spiel.python.observation import make_observation
from quoridor_rl.env import QuoridorEnv
from timing import Work


def openspiel(max_plies: int) -> Work:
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


def quoridor_rl(max_plies: int) -> Work:
    # The bare env, without PettingZoo's checking wrappers.
    env, rng = QuoridorEnv(max_plies=max_plies), random.Random(0)

    def work() -> int:
        env.reset()
        for plies in range(max_plies):
            seen, _, terminated, _, _ = env.last()
            if terminated:
                return plies
            env.step(int(rng.choice(seen["action_mask"].nonzero()[0])))
        return max_plies

    return work
