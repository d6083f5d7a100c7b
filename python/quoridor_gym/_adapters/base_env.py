"""What Gymnasium's single env and vector env share: the defaults, seeding and `info`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils import seeding
from numpy.typing import ArrayLike, NDArray

from .._batches.batch import encoding_of
from .._batches.fixed import FixedOptions
from .._batches.stepping import reset_arguments
from .._games.game import Game
from .._games.spaces import board_space, with_mask
from .._players.levels import has_levels
from .._support import checks
from . import common
from .opponents import OpponentsLike
from .registration import DEFAULTS_BY_ID, plain_spec
from .single_agent import SingleAgentBatch, TimeStep

T = TypeVar("T")
Info = dict[str, Any]

# Low enough for a convolution to start on. Weaker ghosts let Pac-Man walk straight out.
_RACE_LEVEL, _PACMAN_LEVELS = 1, {2: 1, 3: 3, 4: 3}
_OPPONENT_WITHOUT_LEVELS = "greedy:epsilon=0.7"
INFO_KEYS = "seat", "winner", "level", "illegal"


class BaseEnv(FixedOptions):
    """Games in which a learner has one side, and opponents have the others."""

    _np_random: np.random.Generator | None
    _np_random_seed: Any
    render: Callable[[], Any]

    def __init__(
        self,
        game: Game | str,
        opponent: OpponentsLike | None,
        seat: int | str | None,
        mask_in_obs: bool,
        render_mode: str | None,
        options: dict[str, Any],
        **fixed: Any,
    ) -> None:
        self.game, options = common.split_options(game, options)
        self.render_mode = common.checked_render_mode(render_mode)
        is_race = all(self.game.goals)
        if opponent is None:
            level = _RACE_LEVEL if is_race else _PACMAN_LEVELS[self.game.players]
            opponent = f"level:{level}" if has_levels(self.game) else _OPPONENT_WITHOUT_LEVELS
        if seat is None:
            seat = "random" if is_race else 0
        options.setdefault("on_illegal", "random")
        self._batch = SingleAgentBatch(self.game, opponent, seat, **options, **fixed)
        self._mask_in_obs = checks.flag("mask_in_obs", mask_in_obs)
        self._timestep: TimeStep | None = None
        self._has_warned = options["on_illegal"] != "forfeit"
        board = board_space(self.game, encoding_of(self._batch.options))
        self._space = with_mask(board, self.game) if mask_in_obs else board

    @property
    def opponent(self) -> OpponentsLike:
        """Who plays the other seats. Assigning to it is `set_opponent`."""
        return self._batch.opponent

    @opponent.setter
    def opponent(self, opponent: OpponentsLike) -> None:
        self.set_opponent(opponent)

    def set_opponent(self, opponent: OpponentsLike) -> None:
        """Replace the opponents from the next ply on, as for self-play against past versions.

        Args:
            opponent: As in the constructor. A new league takes over the games that are running.
        """
        self._batch.set_opponent(opponent)
        if self.spec:
            self.spec = replace(self.spec, kwargs=self.spec.kwargs | {"opponent": opponent})

    @property
    def spec(self) -> EnvSpec | None:
        """How `gymnasium.make` or `make_vec` can make this env again."""
        return vars(self).get("spec")

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        if spec and not (defaults := DEFAULTS_BY_ID.get(spec.id, {})).keys() <= spec.kwargs.keys():
            # A spec from 0.1.0 leaves its id's defaults out, so this env was made with others.
            spec = replace(spec, kwargs=defaults | spec.kwargs)
            if self.spec is None:
                kwargs = {
                    key: spec.kwargs[key] for key in spec.kwargs if key != "vectorization_mode"
                }
                vars(self).update(vars(type(self)(**kwargs)))
        vars(self)["spec"] = spec and plain_spec(spec, self.game, self._batch.options)

    def _current(self) -> TimeStep:
        if self._timestep is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._timestep

    def _atomically(self, work: Callable[..., T], *arguments: Any, owner: object = None) -> T:
        """Reset or step, wholly or not at all. `work` may assign our attributes and `owner`'s."""
        result = self._batch.atomically((self, owner) if owner else (self,), work, *arguments)
        if self.render_mode == "human":
            self.render()
        return result

    def _reset(self, seed: Any, mask: ArrayLike | None = None) -> TimeStep:
        count, is_first = self._batch.options["num_envs"], self._timestep is None
        if is_first and mask is not None:
            raise gymnasium.error.ResetNeeded("reset every env before resetting some")
        options = None if mask is None else {"reset_mask": mask}
        shared, seeds, chosen = reset_arguments(count, seed, options)
        if shared is not None:
            self._np_random, self._np_random_seed = seeding.np_random(operator.index(seed))
        elif seeds and None not in seeds and chosen is None:
            self._np_random_seed = tuple(map(operator.index, seed))
            self._np_random = np.random.default_rng(self._np_random_seed)
        elif self._np_random and self._np_random_seed == -1:
            # The user has assigned `np_random`.
            shared = int(self._np_random.integers(2**63))
        elif is_first:
            if self._np_random_seed is None:
                self._np_random, self._np_random_seed = seeding.np_random()
            shared = checks.seed(self._np_random_seed)
        self._timestep = self._batch.reset(shared, seeds, chosen)
        return self._timestep

    def _play(self, actions: NDArray[np.int64], restart: bool = False) -> TimeStep:
        last, self._timestep = self._batch.step(actions, restart)
        if not self._has_warned and np.count_nonzero(last.illegal):
            self._has_warned = True
            common.warn_of_forfeit()
        return last

    def _infos(self, timestep: TimeStep, rows: Any = slice(None)) -> list[Info]:
        """Return the own `info` of each env, or of some."""
        numbers = (getattr(timestep, key)[rows].tolist() for key in INFO_KEYS)
        return [
            {
                "action_mask": mask,
                "seat": seat,
                "winner": winner,
                "level": level,
                "illegal": illegal,
            }
            for mask, seat, winner, level, illegal in zip(
                timestep.mask[rows].astype(np.int8), *numbers, strict=True
            )
        ]

    def _finals(self, last: TimeStep, ended: NDArray[np.bool_]) -> list[Any]:
        """Return the last observation of each game that a step ended and began again."""
        finals = last._replace(mask=last.mask[ended])
        return [self._observation(finals, row) for row in range(len(finals.obs))]

    def _observation(self, timestep: TimeStep, rows: int | slice) -> Any:
        if not self._mask_in_obs:
            return timestep.obs[rows]
        return {
            "observation": timestep.obs[rows],
            "action_mask": timestep.mask[rows].astype(np.int8),
        }
