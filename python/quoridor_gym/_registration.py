"""The Gymnasium ids."""

import gymnasium


def register() -> None:
    """Register one id for each variant."""
    for name in ("Classic", "Junior", "PacMan"):
        gymnasium.register(
            f"quoridor_gym/{name}-v0",
            entry_point="quoridor_gym.gym:QuoridorEnv",
            vector_entry_point="quoridor_gym.gym:QuoridorVectorEnv",
            kwargs={"game": name.lower()},
        )
