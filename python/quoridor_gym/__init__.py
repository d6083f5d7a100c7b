"""Fast, exact Quoridor environments: classic, Junior and Pac-Man, for two to four players."""

from ._batch import BatchEnv
from ._core import IllegalMoveError, TooLargeError, __version__
from ._game import Game
from ._state import State

__all__ = ["BatchEnv", "Game", "IllegalMoveError", "State", "TooLargeError", "__version__"]
