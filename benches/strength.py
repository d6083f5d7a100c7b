"""How strong the agents are. It needs the `train` extra, and a quarter of an hour on two cores."""

from timing import table

import quoridor_gym as qg

AGENTS = ["random", "greedy", "alphabeta:depth=2", "mcts:simulations=800", "alphabeta:ms=10"]


def against_greedy(game: qg.Game, agent: str, side: int | None = None) -> str:
    agents = ["greedy"] * len(set(game.sides))
    agents[side or 0] = agent
    match = qg.arena(game, agents, 120, seed=0, rotate=side is None)
    return f"{match.scores[side or 0]:.2f}"


def main() -> None:
    for variant in ("classic", "junior"):
        ratings = qg.round_robin(variant, [*AGENTS, "pretrained"], 200, seed=0)
        print(f"\n{variant}\n\n{ratings}", flush=True)
    races = [(qg.Game(name, players=n), None) for name in ("classic", "junior") for n in (3, 4)]
    mazes = [(qg.Game("pacman", players=n), side) for n in (2, 3, 4) for side in (0, 1)]
    rows = []
    for game, side in races + mazes:
        playing = {None: "every seat", 0: "Pac-Man", 1: "the ghosts"}[side]
        rows.append(
            [
                game.variant,
                str(game.players),
                playing,
                *(against_greedy(game, agent, side) for agent in AGENTS[1:]),
            ]
        )
    table("Scores against greedy, 120 games", ["game", "players", "playing", *AGENTS[1:]], rows)


if __name__ == "__main__":
    main()
