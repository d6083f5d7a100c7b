"""Batched self-play on every variant, with a uniformly random policy."""

import time

import quoridor_gym as qg

NUM_ENVS, STEPS = 1024, 1000

for variant in ("classic", "junior", "pacman"):
    env = qg.BatchEnv(qg.Game(variant), NUM_ENVS)
    obs, info = env.reset(seed=0)
    games, start = 0, time.perf_counter()
    for _ in range(STEPS):
        # A learner would choose its actions from obs and info["action_mask"].
        obs, rewards, terminated, truncated, info = env.step(env.sample_actions())
        games += (terminated | truncated).sum()
    rate = NUM_ENVS * STEPS / (time.perf_counter() - start)
    print(f"{env.states()[0]}\n{variant}: {games:,} games, {rate:,.0f} steps a second\n")
