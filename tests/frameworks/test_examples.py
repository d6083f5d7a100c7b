"""Every example and notebook runs."""

import contextlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import manual
import nbformat
import pytest
import torch
from nbclient import NotebookClient

import quoridor_gym as qg

ROOT = Path(__file__).parents[2]
RUNS = [
    ("self_play.py", "steps a second"),
    ("benchmark.py", "alphabeta:depth=2, under protocol"),
    ("gymnasium_loop.py", "mean return against level:3"),
    ("pettingzoo_loop.py", "inky: "),
    ("openspiel_bot.py --games 4 --simulations 50", "4 games, 0 truncated"),
    ("sb3_maskable_ppo.py --steps 8000", "junior for 2"),
    ("ppo_ladder.py --variant pacman --players 3 --minutes 0.02", "as the ghosts"),
    ("ppo_ladder.py --variant junior --observation planes --steps 1", "junior for 2"),
    ("distil_expert.py --positions 3000 --epochs 1 --games 10", "against expert"),
    ("mctx_search.py --games 4 --simulations 8", "4 games"),
    ("torchrl_ppo.py --iterations 2", "iteration 1: mean reward"),
]


@pytest.mark.parametrize(("command", "expected"), RUNS)
def test_example(command, expected):
    result = subprocess.run(
        [sys.executable, *command.split()], cwd=ROOT / "examples", capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert expected in result.stdout


@pytest.mark.parametrize("name", ["old.json", "missing/new.json"])
def test_ppo_refuses_a_json_path_before_it_trains(name, tmp_path):
    (old := tmp_path / "old.json").write_text("kept")
    command = [sys.executable, ROOT / "examples/ppo_ladder.py", "--out", "run", "--json", name]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "--json must name a new file" in result.stderr
    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "kept"


def test_ppo_learns_a_race_of_two(monkeypatch):
    """If self-play counted the opponent's value for the mover, it would score about a half."""
    monkeypatch.syspath_prepend(ROOT / "examples")
    from ppo_ladder import as_agent, make_envs, train

    torch.manual_seed(0)
    game, network = qg.Game("junior"), qg.train.FeatureNetwork()
    list(train(network, make_envs(game, "features"), lambda steps: steps / 2e5, 0))
    result = qg.arena(game, [as_agent(network), "greedy"], 400, seed=0, opening_plies=4)
    assert result.scores[0] > 0.9


def test_no_example_is_left_out():
    covered = {command.split()[0] for command, _ in RUNS} | {"rllib_ppo.py", "network.py"}
    assert {path.name for path in ROOT.glob("examples/*.py")} == covered


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebook(path, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (folder := tmp_path / "notebooks").mkdir()
    text = path.read_text(encoding="utf-8").replace("UPDATES = 300", "UPDATES = 5")
    notebook = nbformat.reads(text, 4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    shown = {
        kind
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        for kind in output.get("data", {})
    }
    assert {"image/svg+xml", "image/png"} <= shown
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    if any("Nearly half of their games reach" in cell.source for cell in notebook.cells):
        assert re.search(r"\b4\d% of the games that ended reached the cap", str(outputs))


@pytest.mark.parametrize("page", manual.NEED_TORCH, ids=lambda page: page.name)
def test_pages_that_need_torch(page, tmp_path):
    with contextlib.chdir(tmp_path):
        assert manual.run_examples(page) > 0


def test_public_names_that_need_an_extra(tmp_path):
    manual.check_reference(qg.sb3, qg.train, qg.jax)
    with contextlib.chdir(tmp_path):
        failed, tried = manual.run_docstrings(qg.sb3, qg.train, qg.jax)
    assert failed == 0 < tried
