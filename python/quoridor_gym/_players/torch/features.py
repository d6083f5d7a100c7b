"""A small network for feature observations."""

from functools import cache

import torch
from torch import Tensor, nn

from ..._core import PASS
from ..._games.game import Game
from ..._support import checks, pickles

_SCALES = Game(size=3).features()
_NAMES = list(_SCALES)
_STEPS = PASS + 1
# Where the features of the steps begin, and those of the squares, which the walls' follow.
_BY_STEP, _FIXED = _NAMES.index("step_legal_0"), _NAMES.index("pellet_0_0")
_WALL_SCALES = [scale for name, scale in _SCALES.items() if name.endswith("_h_0_0")]
_STEP_FEATURES = (_FIXED - _BY_STEP) // _STEPS
# A race turns on single steps, which a network sees best as "at least so many", for each number.
_OF_BOTH_PAWNS = {
    "distance": (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20),
    "few_walls_left": range(1, 11),
    "exits": (1, 2, 3),
    "longest_detour": (1, 2, 3, 4, 6),
    "row": range(1, 9),
    "column": range(1, 9),
}
_THRESHOLDS = {
    "lead": range(2, 15),
    "best_wall_gain": range(1, 5),
    "worst_wall_loss": range(1, 5),
    "mover": range(1, 4),
    "rival": range(2, 4),
    "rival_heading": range(1, 4),
    "territory": (2, 3, 5, 8, 12, 20),
    "room": (2, 3, 5, 8, 12, 20),
    "way_round_ghosts": (2, 3, 5, 32),
    **{f"{pawn}_{name}": own for name, own in _OF_BOTH_PAWNS.items() for pawn in ("own", "rival")},
    **{f"next_{turns}_distance": (2, 3, 4) for turns in (1, 2, 3)},
    **{f"next_{turns}_few_walls_left": (1,) for turns in (1, 2, 3)},
}
# The classes of a wall's place beside a pawn: its axis, and six offsets each way.
_PLACES = 2 * 6 * 6
# The outputs: for a wall's place beside each of two pawns, for its effects on those, and for its
# other effects; for a step's direction, its progress and its other features; and the values.
_OUTPUTS = [_PLACES, _PLACES, 7 * 4 * 3, 4 * 4, _STEPS, 5, _STEP_FEATURES, 4]


@pickles.stored("train.FeatureNetwork")
class FeatureNetwork(nn.Module):
    """Scores each action by what it does, from `observation="features"`.

    Two hidden layers read the position's summary, and the walls around the viewer and its rival.
    They give a weight to each *class* of action, such as "a wall that costs the rival two steps and
    me none", and an action's logit is the sum over its classes. So what is learnt of one wall holds
    for its like, and one set of weights plays every game on every size of board.

    Args:
        width: That of the hidden layers.
        players: How many values it returns. The weights are the same for any number.

    Examples:
        >>> import torch
        >>> network = qg.train.FeatureNetwork()
        >>> obs, info = qg.BatchEnv("junior", 5, observation="features").reset(seed=0)
        >>> logits, values = network(torch.from_numpy(obs))
        >>> logits.shape, values.shape
        (torch.Size([5, 81]), torch.Size([5, 4]))
    """

    scales: Tensor
    wall_scales: Tensor
    compared: Tensor
    thresholds: Tensor

    def __init__(self, width: int = 128, players: int = 4) -> None:
        super().__init__()
        checks.integer("width", width, 1, 4096)
        self.players = checks.integer("players", players, 1, 4)
        pairs = [(_NAMES.index(name), least) for name, own in _THRESHOLDS.items() for least in own]
        constants = {
            "scales": torch.tensor([*_SCALES.values()][:_FIXED], dtype=torch.uint8),
            "wall_scales": torch.tensor(_WALL_SCALES, dtype=torch.uint8)[:, None],
            "compared": torch.tensor([index for index, _ in pairs]),
            "thresholds": torch.tensor([least for _, least in pairs], dtype=torch.uint8),
        }
        for name, constant in constants.items():
            self.register_buffer(name, constant, persistent=False)
        inputs = _FIXED + len(pairs) + 2 * _PLACES
        self.first = nn.Sequential(nn.Linear(inputs, width), nn.LayerNorm(width))
        self.second, self.last = nn.Linear(width, width), nn.Linear(width, sum(_OUTPUTS))
        with torch.no_grad():
            self.last.weight *= 0.1
            # At first it steps about as often as it places a wall, of which there are far more.
            torch.split(self.last.bias.zero_(), _OUTPUTS)[4].fill_(3.5)

    def forward(self, obs: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Score a batch.

        Args:
            obs: `(n, features)`, float32 or uint8, as the env gives them. uint8 is faster.
            mask: `(n, num_actions)`, bool or int8. If given, illegal actions get a logit of -1e9.

        Returns:
            The logits, `(n, num_actions)`, and the values, `(n, players)`, in turn order from the
            viewer.
        """
        count = _walls_in(obs.shape[1:])
        fixed = obs[:, :_FIXED]
        walls = torch.unflatten(obs[:, -len(_WALL_SCALES) * count :], 1, (-1, count))
        if obs.is_floating_point():
            if ((fixed < 0) | (fixed > 1)).any():
                raise ValueError(
                    "features as floats lie from 0 to 1: give them as the env does, neither"
                    " normalised nor converted from uint8"
                )
            fixed = (fixed * self.scales + 0.5).to(torch.uint8)
            walls = (walls * self.wall_scales + 0.5).to(torch.uint8)
        classes, scaled = _wall_classes(walls, fixed), fixed / self.scales
        placed = walls[:, 0].float().repeat(1, 2)
        around = placed.new_zeros(len(obs), 2 * _PLACES)
        around.scatter_add_(1, classes[:, :2].flatten(1), placed)
        passed = fixed.index_select(1, self.compared) >= self.thresholds
        hidden = self.first(torch.cat([scaled, passed, around], 1)).relu()
        outputs = self.last(hidden + self.second(hidden).relu())
        by_wall, by_direction, by_progress, weights, values = outputs.split(
            [sum(_OUTPUTS[:4]), *_OUTPUTS[4:]], 1
        )
        steps = torch.unflatten(scaled[:, _BY_STEP:], 1, (-1, _STEPS))
        progress = fixed[:, _BY_STEP + _STEPS :][:, :_STEPS].long()
        logits = torch.cat(
            [
                by_direction
                + by_progress.gather(1, progress)
                + (weights[..., None] * steps).sum(1),
                by_wall.gather(1, classes.flatten(1)).view_as(classes).sum(1),
            ],
            1,
        )
        if mask is not None:
            logits = logits.where(mask.bool(), -1e9)
        return logits, values[:, : self.players]


def _wall_classes(walls: Tensor, fixed: Tensor) -> Tensor:
    """Return the four outputs that make up each wall's logit, `(n, 4, walls)`."""
    _, contacts, own, rival, others, prevents, *_ = walls.unbind(1)
    ahead, right = torch.unflatten(walls[:, 6:].clamp(1, 6) - 1, 1, (2, 2)).unbind(2)
    is_vertical = torch.arange(walls.shape[2], device=walls.device) >= walls.shape[2] // 2
    turned = fixed[:, [_NAMES.index("own_heading"), _NAMES.index("rival_heading")], None] & 1
    places = (turned ^ is_vertical) * 36 + ahead * 6 + right
    effects = rival.clamp(max=6) * 12 + own.clamp(max=3) * 3 + contacts.clamp(max=2)
    rest = prevents.clamp(max=3) * 4 + others.clamp(max=3)
    firsts = [sum(_OUTPUTS[:group]) for group in range(4)]
    groups = zip([*places.unbind(1), effects, rest], firsts, strict=True)
    return torch.stack([classes + first for classes, first in groups], 1).long()


@cache
def _walls_in(shape: tuple[int, ...]) -> int:
    """Return how many walls a board has whose observations have this shape. No two boards clash."""
    for width in range(3, 26):
        for height in range(width, 26):
            walls = 2 * (width - 1) * (height - 1)
            if shape == (_FIXED + width * height + len(_WALL_SCALES) * walls,):
                return walls
    raise ValueError(
        f'FeatureNetwork takes a batch of observation="features", and no board gives those the'
        f" shape {tuple(shape)}"
    )
