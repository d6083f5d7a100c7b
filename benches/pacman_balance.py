"""How Pac-Man's set-ups fare between equal agents. It takes about ten minutes on two cores."""

from timing import table

import quoridor_gym as qg

POOLS = [0, 3, 6, 10, 20, 40, 50]
SETUPS = [
    *[("i9", "a9"), ("i9", "i8"), ("e9", "d9")],
    *[("i9", "a9 i1"), ("e9", "a1 i1"), ("e9", "a9 i9")],
    *[("i9", "a9 i1 a1"), ("e9", "a9 i9 a1"), ("e9", "a1 i1 e1")],
]


def play(game: qg.Game, agent: str, games: int) -> str:
    match = qg.arena(game, [agent, agent], games, seed=0, rotate=False)
    return " / ".join(f"{100 * count / games:.0f}" for count in (*match.wins, match.truncated))


def main() -> None:
    rows = []
    for exit_square, names in SETUPS:
        ghosts = names.split()
        options = {"players": len(ghosts) + 1, "exit": exit_square, "ghosts": ghosts}
        results = [
            play(qg.Game("pacman", walls=pool, **options), "alphabeta:depth=4", 50)
            for pool in POOLS
        ]
        rows.append([str(len(ghosts) + 1), exit_square, names, *results])
    header = ["players", "exit", "ghosts", *(f"{pool} walls" for pool in POOLS)]
    table("Per cent of 50 games: Pac-Man wins / the ghosts win / truncated", header, rows)

    agents = ["alphabeta:depth=2", "alphabeta:depth=4", "mcts:simulations=400"]
    games = [qg.Game("pacman", players=players) for players in (2, 3, 4)]
    table(
        "The defaults, 100 games",
        ["players", *agents],
        [[str(game.players), *(play(game, agent, 100) for agent in agents)] for game in games],
    )


if __name__ == "__main__":
    main()
