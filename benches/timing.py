"""Timing that shrugs off a noisy machine: short turns, taken in rotation, and their median."""

import statistics
import time
from collections.abc import Callable, Mapping

Work = Callable[[], int]
"""Does a little of a workload, and returns how many steps that was."""


def rates(works: Mapping[str, Work], rounds: int = 9, seconds: float = 0.15) -> dict[str, float]:
    """Return each workload's median steps a second."""
    samples: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(rounds):
        for name, work in works.items():
            work()
            steps, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < seconds:
                steps += work()
            samples[name].append(steps / elapsed)
    return {name: statistics.median(values) for name, values in samples.items()}


def table(title: str, header: list[str], rows: list[list[str]]) -> None:
    """Print a Markdown table."""
    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |", flush=True)
