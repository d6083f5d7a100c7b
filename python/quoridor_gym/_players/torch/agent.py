"""A network as an agent, and its checkpoint."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike, DTypeLike, NDArray
from torch import nn

from ... import _core
from ..._games.encoding import Encoding, Kind, encoding
from ..._games.game import Game, as_game
from ..._games.state import State
from ..._support import checks, pickles
from ..._support.files import PathLike, write_atomically
from ..base import BaseAgent, SearchArrays
from ..checkpoints import newest, same_rules
from ..mcts import MAX_SIMULATIONS, checked_evaluation, searched
from .evaluator import Device, Evaluator, pick_device
from .features import FeatureNetwork
from .network import Network
from .tensors import pack, set_weights, uncompiled, unpacked, weights_of
from .walkers import assuming_walkers

MAX_CHECKPOINT_MIB = 4096
# Below 1, so that a winner gets on with it.
DISCOUNT = 0.99
SIMULATIONS = 64
_SEARCH = {
    "selection": "gumbel",
    "noise": False,
    "candidates": 16,
    "c_puct": 0,
    "discount": DISCOUNT,
}


@pickles.stored("train.NetworkAgent")
class NetworkAgent(BaseAgent):
    """Plays one game with a network. Its choices use no randomness.

    Args:
        game: A `Game`, or a variant's name.
        network: Maps observations to logits, `(b, num_actions)`, and values, `(b, players)`.
        simulations: Of Gumbel search, for each move. With 0 it plays the likeliest move.
        device: By default the accelerator, if there is one. The network is moved there.
        observation: Whether the network takes `"planes"` or `"features"`.
        dtype: That of the observations.
        distances: Whether those have the distance maps.
        paths: Whether they have the planes of shortest paths.
        expects_walkers: In a race of three or four, plan as if the rivals had no walls, until one
            of them has placed two. That does better against `greedy`, and worse against a rival who
            saves its walls.

    Attributes:
        game: As given, like `network`.
        expects_walkers: As given. You may change it.
        name: What tables and records call it.

    Examples:
        >>> network = qg.train.FeatureNetwork(players=2)
        >>> agent = qg.train.NetworkAgent("junior", network, simulations=8, observation="features")
        >>> agent.act([agent.game.initial_state()]).shape
        (1,)
    """

    def __init__(
        self,
        game: Game | str,
        network: nn.Module,
        simulations: int = SIMULATIONS,
        *,
        device: Device = None,
        observation: Kind = "planes",
        dtype: DTypeLike = "float32",
        distances: bool = True,
        paths: bool = False,
        expects_walkers: bool = False,
    ) -> None:
        self.game, self.network = as_game(game), checks.instance("network", network, nn.Module)
        self.name = type(plain := uncompiled(network)).__name__
        self.expects_walkers = checks.flag("expects_walkers", expects_walkers)
        self._simulations = checks.integer("simulations", simulations, 0, MAX_SIMULATIONS)
        self._encoding = encoding(dtype, distances, paths, observation)
        device = pick_device(device)
        if isinstance(plain, Network):
            if observation != "planes":
                raise ValueError("a Network reads planes: for features, give a FeatureNetwork")
            fitted = plain._reading(self.game, distances, paths, device)
            self.network = network if fitted is plain else fitted
        if isinstance(plain, FeatureNetwork) and (
            observation != "features" or plain.players != self.game.players
        ):
            raise ValueError(
                f"for this game give FeatureNetwork(players={self.game.players}), with"
                ' observation="features"'
            )
        self._evaluator = Evaluator(self.network, device)

    @classmethod
    def load(
        cls,
        path: PathLike,
        simulations: int = SIMULATIONS,
        *,
        network: nn.Module | None = None,
        device: Device = None,
    ) -> Self:
        """Read a checkpoint.

        Args:
            path: Its file, or a run's folder for the newest there.
            simulations: For each move.
            network: For a checkpoint of your own `nn.Module`, one like it to fill, since a
                checkpoint holds no code. Either may be wrapped in `torch.compile`.
            device: By default the accelerator, if there is one. A copy or a pickle keeps it, unless
                the machine lacks it.
        """
        file = newest(path)
        _check_size(str(file), file.stat().st_size)
        agent = cls.__new__(cls)
        agent._read(file.read_bytes(), str(file), simulations, network, device)
        agent.name = os.fspath(path)
        return agent

    def save(self, path: PathLike) -> None:
        """Write a checkpoint, atomically: safetensors, with the game and the planes inside.

        Args:
            path: The file, which is replaced if it exists.
        """
        data = self._checkpoint()
        _check_size("the checkpoint", len(data))
        write_atomically(path, [data])

    def _act(self, states: list[State]) -> ArrayLike:
        if self._simulations:
            return self._search(states).conclude()[0]
        return np.asarray(self._predict(states)[0].argmax(axis=1))

    def _searches(self) -> bool:
        return True

    def _analyse(self, states: list[State]) -> SearchArrays:
        if self._simulations:
            return SearchArrays(*self._search(states).analysis())
        logits, values = self._predict(states)
        actions, policy = logits.argmax(axis=1), torch.from_numpy(logits).softmax(1).numpy()
        lines = [[state.move_name(best)] for state, best in zip(states, actions, strict=True)]
        return SearchArrays(actions, policy, values, np.full_like(policy, np.nan), lines)

    def _search(self, states: list[State]) -> _core.BatchedSearch:
        options = {"simulations": self._simulations, **_SEARCH}
        return searched(self._as_seen(states), self._evaluator, options, self._encoding)

    def _predict(self, states: list[State]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return the logits, which are -inf only where a move is illegal, and the values."""
        game, states = states[0].game, self._as_seen(states)
        obs, mask = game.observe(states, **self._encoding._asdict()), game.action_masks(states)
        logits, values = checked_evaluation(self._evaluator, obs, mask, game.players)
        return np.where(mask, logits.clip(min=-1e38), -np.inf), values

    def _as_seen(self, states: list[State]) -> list[State]:
        return [*map(assuming_walkers, states)] if self.expects_walkers else states

    def evaluate(
        self, obs: NDArray[Any], mask: NDArray[np.bool_]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return the network's logits and values. This is an evaluator for `qg.mcts`.

        Args:
            obs: A batch of observations, with the options that the agent was given.
            mask: bool `(b, num_actions)`.
        """
        dtype, distances, paths, observation = self._encoding
        obs, shape = np.asarray(obs), self.game._shape(self._encoding)
        reads_either_dtype = isinstance(uncompiled(self.network), Network)
        if obs.shape[1:] != shape or not (obs.dtype == dtype or reads_either_dtype):
            raise ValueError(
                f"{self.name} takes the {observation} of {self.game!r} with {dtype=}, {distances=},"
                f" {paths=}, each of shape {shape}, not {obs.dtype} {obs.shape[1:]}"
            )
        return self._evaluator(obs, mask)

    def _check_game(self, game: Game) -> None:
        if game != self.game and not same_rules(game, self.game):
            raise ValueError(f"{self.name} was trained for {self.game!r}, not {game!r}")

    def _planes(self) -> list[tuple[str, int]]:
        return self.game._core.planes(self._encoding)

    def _architecture(self) -> dict[str, int] | str:
        """Return the arguments that make the network again or, if none do, its class's name."""
        plain = uncompiled(self.network)
        shape = None
        if type(plain) is Network:
            shape = {"channels": plain.channels, "blocks": plain.blocks}
        elif type(plain) is FeatureNetwork:
            shape = {"width": plain.second.out_features}
        if shape:
            # Its owner may have changed its layers.
            with suppress(ValueError):
                set_weights(_new_network(self.game, shape, self._encoding), weights_of(plain))
                return shape
        return type(plain).__qualname__

    def _checkpoint(self) -> bytes:
        header = {
            "planes": self._planes(),
            **self._encoding._asdict(),
            "network": self._architecture(),
        }
        return pack(
            self.game, header | {"expects_walkers": self.expects_walkers}, weights_of(self.network)
        )

    def _read(
        self, data: bytes, name: str, simulations: int, network: nn.Module | None, device: Device
    ) -> None:
        with unpacked(data, name) as (game, header, weights):
            if "metrics" in header:
                raise ValueError("it is for resuming a run: to play, give the run's folder")
            shape, options = header["network"], {key: header[key] for key in Encoding._fields}
            if network is None and isinstance(shape, str):
                raise ValueError(
                    f"it holds the weights of a {shape!r}, and no code:"
                    " give qg.train.NetworkAgent.load such a network to fill"
                )
            if network is None:
                network = _new_network(game, shape, Encoding(**options))
            NetworkAgent.__init__(self, game, network, simulations, device=device, **options)
            self.expects_walkers = header["expects_walkers"]
            if [tuple(plane) for plane in header["planes"]] != self._planes():
                raise ValueError(f"its planes are not those of {game!r}")
            set_weights(network, weights)

    def __getstate__(self) -> dict[str, Any]:
        return {
            "checkpoint": self._checkpoint(),
            "network": self.network if isinstance(self._architecture(), str) else None,
            "simulations": self._simulations,
            "name": self.name,
            "device": str(self._evaluator.device),
        }

    def __setstate__(self, stored: dict[str, Any]) -> None:
        checkpoint, network, device = stored["checkpoint"], stored["network"], None
        # This machine may lack the device.
        with suppress(ValueError):
            device = pick_device(stored["device"])
        self._read(checkpoint, "a pickle", stored["simulations"], network, device)
        self.name = stored["name"]

    def __repr__(self) -> str:
        return f"<{self.name} for {self.game!r}, with {self._simulations} simulations>"


def _new_network(game: Game, shape: dict[str, Any], planes: Encoding) -> nn.Module:
    with torch.random.fork_rng(devices=[], device_type="cpu"):
        if planes.observation == "features":
            return FeatureNetwork(**shape, players=game.players)
        return Network(game, **shape, distances=planes.distances, paths=planes.paths)


def _check_size(name: str, size: int) -> None:
    if size > MAX_CHECKPOINT_MIB << 20:
        raise ValueError(f"{name} is larger than the limit of {MAX_CHECKPOINT_MIB} MiB")
