"""A PettingZoo loop: Pac-Man and three ghosts, each at random. Needs the `pettingzoo` extra."""

import quoridor_gym as qg

env = qg.pettingzoo.env("pacman", players=4, render_mode="ansi")
env.reset(seed=0)
for name in env.agent_iter():
    obs, reward, terminated, truncated, info = env.last()
    if terminated or truncated:
        print(f"{name}: {reward:+.0f}")
        env.step(None)
    else:
        env.step(env.action_space(name).sample(obs["action_mask"]))
print(env.render())
