"""A view in a real JupyterLab, served on the loopback interface."""

import importlib.util
import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time

import pytest
from peers import missing

CELL = """\
import octcollide as oc
cube = oc.Mesh(*oc.shapes.box(0, 2))
oc.check(cube.at(oc.transform([1.5, 0.5, 0.5])), cube).show()"""

NOTEBOOK = {
    "nbformat": 4,
    "nbformat_minor": 4,
    "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    "cells": [
        {
            "cell_type": "code",
            "source": CELL,
            "metadata": {},
            "outputs": [],
            "execution_count": None,
        }
    ],
}

PATIENCE_SECONDS = 120


def wait_for(condition, explain):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.2)
    return result


def configure(folder):
    """Turn off what is slow to start or covers the notebook, and has no part in drawing."""
    unused = ["apputils-extension:announcements", "apputils-extension:splash"]
    settings = {
        "labconfig/page_config.json": {
            "disabledExtensions": {f"@jupyterlab/{name}": True for name in unused},
            "buildAvailable": False,
            "buildCheck": False,
        },
        "jupyter_server_config.json": {"ServerApp": {"terminals_enabled": False}},
    }
    (folder / "labconfig").mkdir(parents=True)
    for name, content in settings.items():
        (folder / name).write_text(json.dumps(content))


@pytest.fixture
def notebook_address(browser, tmp_path):
    """Serve the notebook from a JupyterLab that has none of the user's settings or kernels."""
    for name in "jupyterlab", "k3d":
        if not importlib.util.find_spec(name):  # Importing them here would take seconds.
            missing(f"needs the module {name}")
    (tmp_path / "view.ipynb").write_text(json.dumps(NOTEBOOK))
    folders = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    environment = os.environ | {name: str(tmp_path / name) for name in folders}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    configure(tmp_path / "JUPYTER_CONFIG_DIR")
    token, log = secrets.token_hex(16), tmp_path / "server.log"
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
        f"--IdentityProvider.token={token}",
        # The server would ask the internet for news, updates and extensions.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )

    def open_port():
        """The server logs its address some time before it listens there."""
        text = log.read_text(errors="replace")
        assert server.poll() is None, text
        if found := re.search(r"http://127\.0\.0\.1:([1-9]\d*)/lab", text):
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", int(found[1]))) == 0 and found[1]
        return None

    try:
        port = wait_for(open_port, log.read_text)
        yield f"http://127.0.0.1:{port}/doc/tree/view.ipynb?token={token}"
    finally:
        server.terminate()
        try:
            server.wait(30)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


def test_a_view_draws_in_jupyterlab(notebook_address, tab):
    page = tab.open(notebook_address)
    page.wait_for_function(
        """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel
            ?.connectionStatus === "connected" """
    )
    page.evaluate(
        """async () => {
            await jupyterapp.restored;
            await jupyterapp.shell.currentWidget.context.ready;
            jupyterapp.commands.execute("notebook:run-all-cells");
        }"""
    )
    output = page.locator(".jp-OutputArea")
    canvas = output.locator("canvas").first
    traceback = output.locator("[data-mime-type$='stderr']", has_text="Traceback")
    canvas.or_(traceback).first.wait_for()
    assert not traceback.count(), output.inner_text()

    def coloured_share():
        pixels = tab.pixels(canvas)
        return (pixels.max(axis=2) - pixels.min(axis=2) > 60).mean()

    # The axes and the menu have some colour too, but on far less of the canvas.
    wait_for(lambda: coloured_share() > 0.02, lambda: f"Nothing was drawn. {tab.errors}")
    assert tab.refused == []
