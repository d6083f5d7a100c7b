"""The widgets in a real JupyterLab, clicked in headless Chromium."""

import json
import os
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

CELLS = [
    """import quoridor_gym as qg
names = ['<img src=x onerror="window.hacked=1">', "Bo & 'co'"]
qg.widget.Play("classic", ["human", "greedy"], names=names, hint="greedy")""",
    """qg.widget.Replay(qg.Record("junior", "d2 d6 c3h d5", result=names[0]))""",
]
# JupyterLab would otherwise look for news, updates and extensions on the internet.
OFFLINE_LAB = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
OFFLINE_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture
def lab(tmp_path):
    nbformat.write(
        nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS],
            metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        ),
        tmp_path / "test.ipynb",
    )
    folders = ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR")
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
        *OFFLINE_LAB,
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | dict.fromkeys(folders, str(tmp_path / "jupyter"))
    ) as server:
        try:
            while not any(tmp_path.glob("jupyter/jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.2)
            details = json.loads(next(tmp_path.glob("jupyter/jpserver-*.json")).read_text())
            yield f"{details['url']}lab/tree/test.ipynb?token={details['token']}"
        finally:
            server.terminate()


@pytest.fixture
def page(lab):
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert chromium, "install Chromium, or set CHROMIUM to its path"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE_CHROMIUM)
        page = browser.new_page(viewport={"width": 1400, "height": 1600})
        expect.set_options(timeout=60_000)
        page.goto(lab)
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        yield page
        browser.close()


def test_playing_and_replaying(page, tmp_path):
    play, replay = page.locator(".qg-play"), page.locator(".qg-replay")
    moves = play.locator(".qg-moves span")

    def slot(wall):
        # Off centre, since a crossing wall's slot shares the centre.
        return play.locator(f"[data-move={wall}] rect:last-child"), {"position": {"x": 8, "y": 8}}

    play.locator("[data-move=e2]").click()
    expect(moves).to_have_text(["e2", "e8"])
    area, spot = slot("c3h")
    area.hover(**spot)
    expect(play.locator("[data-move=c3h] .preview")).to_have_css("opacity", "0.85")
    area.click(**spot)
    expect(moves).to_have_text(["e2", "e8", "c3h", "e7"])
    area, spot = slot("c3v")
    area.click(**spot)
    expect(play.get_by_role("status")).to_have_text("c3v crosses c3h")
    page.screenshot(path=tmp_path / "widgets.png")
    play.get_by_role("button", name="Hint").click()
    expect(play.get_by_role("status")).to_have_text("Try e3.")
    play.get_by_role("button", name="Undo").click()
    expect(moves).to_have_text(["e2", "e8"])
    expect(play.locator("svg")).to_contain_text("Bo & 'co'")

    replay.get_by_role("slider").fill("3")
    expect(replay.locator("svg")).to_contain_text("ply 3 · c3h")
    replay.locator("svg").click()
    page.keyboard.press("ArrowLeft")
    expect(replay.locator("svg")).to_contain_text("ply 2 · d6")
    page.keyboard.press("End")
    expect(replay.get_by_role("status")).to_contain_text("<img src=x")
    assert page.evaluate("window.hacked") is None
