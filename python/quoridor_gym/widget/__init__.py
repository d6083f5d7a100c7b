"""Boards to click on in a notebook. They need the `notebook` extra."""

from ._play import Play
from ._replay import Replay

__all__ = ["Play", "Replay"]
