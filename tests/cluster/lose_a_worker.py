"""Train on a local cluster, kill a worker once the run is under way, and print the metrics."""

import json
import os
import subprocess
import sys

import psutil
import ray

import quoridor_gym as qg

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
address = ray.init("local", num_cpus=2, include_dashboard=False).address_info["address"]
folder = sys.argv[1]
flags = (
    f"--size 4 --walls 1 --games 3000 --workers 2 --set channels=12 --set blocks=1 --ray {address}"
)
command = [sys.executable, "-m", "quoridor_gym", "train", "--out", folder, *flags.split()]
with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as trainer:
    killed_at = None
    for line in trainer.stderr:
        print(line, end="", file=sys.stderr)
        if killed_at is None and "policy loss" in line:
            row = qg.train.Run(folder).metrics[-1]
            if row["worker_starts"] == 2:
                ours = psutil.Process().children(recursive=True)
                next(one for one in ours if "ray::SelfPlay" in "".join(one.cmdline())).kill()
                killed_at = row["games"]
print(json.dumps({"killed_at": killed_at, "metrics": qg.train.Run(folder).metrics}))
ray.shutdown()
sys.exit(trainer.returncode)
