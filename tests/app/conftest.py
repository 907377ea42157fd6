import os
import shutil
import sys

import pytest

from aspect_sentiment.app import cli


@pytest.fixture
def command(monkeypatch, capsys, trained, tmp_path):
    """Run the command in a scratch folder, with the tiny trained model by default. Returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def command(name, *arguments):
        model = [] if "--model" in arguments or name in ("train", "push") else ["--model", trained]
        monkeypatch.setattr(sys, "argv", ["aspect-sentiment", name, *map(str, arguments), *model])
        try:
            cli.main()
        except SystemExit as stop:
            if stop.code:
                raise
        return capsys.readouterr().out

    return command


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        assert not os.environ.get("CI"), "CI has to install Chromium"
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """A page that reaches only local addresses, and fails the test on a script error."""
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.route(lambda url: not url.startswith(("file:", "http://127.0.0.1:")), lambda route: route.abort())
    yield page
    page.close()
    assert not errors
