"""RLlib on a local Ray cluster. `make test-all` runs this with the Gymnasium that RLlib pins."""

import subprocess
import sys
from pathlib import Path

# Ray may probe outside addresses as it starts, so on Linux it gets a network with only loopback.
OFFLINE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def test_the_example_trains_on_two_env_runners_without_an_illegal_action():
    example = Path(__file__).parents[2] / "examples/rllib_ppo.py"
    command = [
        *(OFFLINE if sys.platform == "linux" else []),
        sys.executable,
        example,
        "--iterations",
        "2",
    ]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    assert "iteration 1: 2 env runners" in result.stdout
