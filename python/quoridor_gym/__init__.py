"""Fast, exact Quoridor environments: classic, Junior and Pac-Man, for two to four players."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from . import _registration
from ._agents import Agent, agent
from ._arena import Match, arena
from ._batch import BatchEnv
from ._core import IllegalMoveError, TooLargeError, __version__
from ._elo import Ratings, round_robin
from ._game import Game
from ._mcts import SearchResult, mcts
from ._record import Record, load_records, save_records
from ._samples import Samples, training_arrays
from ._solve import Solution, solve
from ._state import State

__all__ = [
    "Agent",
    "BatchEnv",
    "Game",
    "IllegalMoveError",
    "Match",
    "Ratings",
    "Record",
    "Samples",
    "SearchResult",
    "Solution",
    "State",
    "TooLargeError",
    "__version__",
    "agent",
    "arena",
    "load_records",
    "mcts",
    "round_robin",
    "save_records",
    "solve",
    "training_arrays",
]

_registration.register()

if _TYPE_CHECKING:
    from . import drawing as drawing
    from . import gym as gym
    from . import pettingzoo as pettingzoo
    from . import sb3 as sb3
    from . import train as train
    from . import widget as widget
else:

    def __getattr__(name: str) -> object:
        # Imported on first use, since some need an extra.
        if name in ("drawing", "gym", "pettingzoo", "sb3", "train", "widget"):
            return _import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
