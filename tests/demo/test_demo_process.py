"""The demo in a process of its own, on the loopback address."""

import os
import socket
import stat
import subprocess
import sys
import time

import httpx
import pytest

PATIENCE = 180  # seconds, after which a test that hangs fails


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def answers(url):
    try:
        return httpx.get(url).status_code == 200
    except httpx.TransportError:
        return False


@pytest.fixture
def demo(topical, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (tmp_path / "temp").mkdir()
    arguments = [sys.executable, "-m", "aspect_sentiment", "demo", "--model", topical, "--port", str(port)]
    with subprocess.Popen(arguments, env=os.environ | {"TMPDIR": str(tmp_path / "temp")}) as process:
        try:
            process.url = f"http://127.0.0.1:{port}"
            until(lambda: process.poll() is not None or answers(process.url))
            yield process
        finally:
            process.kill()


def test_the_demo_keeps_its_visitors_files_to_itself(demo, page, tmp_path):
    def kept(pattern):
        return list((tmp_path / "temp").rglob(pattern))

    def upload(content):
        return httpx.post(f"{demo.url}/gradio_api/upload", files={"files": ("secret.csv", content)}, timeout=PATIENCE)

    assert httpx.get(demo.url, headers={"Host": "rebound.example"}).status_code == 403
    assert upload(b"a" * 21_000_000).status_code == 413

    (tmp_path / "visit.csv").write_text("text\nThe pasta was great.\nThe service was slow.\n")
    page.goto(demo.url)
    page.get_by_role("tab", name="File").click()
    page.set_input_files("input[type=file]", tmp_path / "visit.csv")
    page.locator("#topics textarea").fill("pasta, service")
    page.get_by_role("button", name="Make the report").click()
    page.wait_for_selector("#downloads a[download='visit-report.html']", timeout=1000 * PATIENCE)
    page.wait_for_load_state("load")
    assert len(kept("visit*")) >= 3
    page.wait_for_timeout(1000)  # the page reports its downloads to the server
    page.goto("about:blank")
    until(lambda: not kept("visit*"))

    assert upload(b"text\nsoup\n").status_code == 200
    (secret,) = kept("secret.csv")
    folder = tmp_path / "temp" / secret.relative_to(tmp_path / "temp").parts[0]
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    demo.terminate()
    demo.wait(PATIENCE)
    assert not folder.exists()
