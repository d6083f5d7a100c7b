"""Self-play in Ray actors, on a real local cluster."""

import json
from pathlib import Path

from offline import python


def test_a_killed_worker_is_replaced_and_the_run_goes_on(tmp_path):
    printed = python(Path(__file__).with_name("lose_a_worker.py"), tmp_path)
    report = json.loads(printed.splitlines()[-1])
    first, *_, last = report["metrics"]
    assert report["killed_at"] < 3000 <= last["games"]
    assert last["worker_starts"] == 3 and last["score"] > first["score"]
