"""Draws the README's picture."""

from pathlib import Path

import quoridor_gym as qg

SCENES = [
    (qg.Game("classic"), 28),
    (qg.Game("junior", players=4), 21),
    (qg.Game("pacman", players=3), 22),
]

states = []
for game, ply in SCENES:
    match = qg.arena(game, ["mcts"] * len(set(game.sides)), games=1, seed=1)
    states.append(match.records[0].states()[ply])
qg.drawing.save(qg.drawing.grid(states, width=1600), Path(__file__).with_suffix(".png"))
