"""Chromium, drawing in software, with no way out to the network."""

import io
import re

import numpy as np
import pytest
from peers import require_module, require_program

# Every wait is for a condition, so only a failing test waits this long.
PATIENCE_MS = 120_000

_NOT_LOOPBACK = re.compile(r"^https?://(?!127\.0\.0\.1:)")


class Tab:
    """A Playwright `page`, its `errors`, and the addresses that it was `refused`."""

    def __init__(self, context):
        self.errors, self.refused = [], []
        context.set_default_timeout(PATIENCE_MS)
        context.route(_NOT_LOOPBACK, self._refuse)
        self.page = context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._note)

    def open(self, address):
        self.page.goto(address)
        return self.page

    def pixels(self, locator):
        """Photograph an element, as (height, width, 3) integers, less its blurred edges."""
        picture = require_module("PIL.Image").open(io.BytesIO(locator.screenshot()))
        return np.asarray(picture.convert("RGB"))[2:-2, 2:-2].astype(int)

    def _refuse(self, route):
        self.refused.append(route.request.url)
        route.abort()

    def _note(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} ({message.location['url']})")


# Playwright keeps an event loop running, which must end before other tests start their own.
@pytest.fixture(scope="module")
def browser():
    api = require_module("playwright.sync_api")
    program = require_program("chromium")
    flags = [
        "--use-angle=swiftshader",
        "--enable-unsafe-swiftshader",
        "--disable-gpu-compositing",  # Only WebGL need pay for the emulated GPU.
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        yield browser
        browser.close()


def _new_tab(browser):
    context = browser.new_context(viewport={"width": 1100, "height": 700})
    yield Tab(context)
    context.close()


@pytest.fixture
def tab(browser):
    yield from _new_tab(browser)


@pytest.fixture(scope="module")
def shared_tab(browser):
    yield from _new_tab(browser)
