"""The examples in the README and the docs run, and the reference is complete."""

import contextlib
import io
import re
import shlex
import sys
from pathlib import Path
from types import FunctionType

import pytest

import quoridor_gym as qg
from quoridor_gym._cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
# tests/frameworks runs these.
NEED_TORCH = [ROOT / "docs/frameworks.md", ROOT / "docs/training.md"]


def run_examples(page):
    """Run a page's Python, and its commands that start with `$`. Return how many there were."""
    blocks, names = (
        re.findall(
            r"^```(python|console)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S
        ),
        {},
    )
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        for command in re.findall(r"^\$ quoridor-gym (.*)", code, re.M):
            assert main(shlex.split(command, comments=True)) == 0, command
    return len(blocks)


@pytest.mark.parametrize(
    "page",
    [
        p
        for p in PAGES
        if p not in NEED_TORCH and re.search("```(python|console)", p.read_text(encoding="utf-8"))
    ],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    with contextlib.chdir(tmp_path):
        assert run_examples(page) > 0


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def undocumented(*modules):
    """The public names and members that lack a docstring, or a place in the docs."""
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    public = [(name, getattr(module, name)) for module in modules for name in module.__all__]
    public += [
        (name, getattr(kind, name))
        for _, kind in public
        if isinstance(kind, type)
        for name, member in vars(kind).items()
        if isinstance(member, property | classmethod | FunctionType)
        # What a framework's base class defines is for its own docs.
        and not hasattr(kind.__bases__[-1], name)
    ]
    return [
        name
        for name, value in public
        if name[0] != "_" and not (value.__doc__ and re.search(rf"\b{name}\b", text))
    ]


def test_every_public_name_is_documented():
    assert undocumented(qg, qg.drawing, qg.widget, qg.gym, qg.pettingzoo) == []
