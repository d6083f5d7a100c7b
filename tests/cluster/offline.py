"""Running Ray where it can reach nothing."""

import subprocess
import sys

# Ray may probe outside addresses as it starts, so on Linux it gets a network with only loopback.
OFFLINE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def python(*arguments):
    command = [*(OFFLINE if sys.platform == "linux" else []), sys.executable, *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout
