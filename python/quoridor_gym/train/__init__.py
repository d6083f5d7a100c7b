"""Gumbel AlphaZero for every variant, and the agents that it makes. Needs the `train` extra."""

from .. import _extras

with _extras.needs("train"):
    from ._agent import NetworkAgent
    from ._loop import train
    from ._network import Network
    from ._pretrained import load_pretrained
    from ._run import Run
    from ._settings import Settings

__all__ = ["Network", "NetworkAgent", "Run", "Settings", "load_pretrained", "train"]
