"""The command in a process of its own, on the loopback address."""

import json
import re
import subprocess
import sys
import threading
from http.client import HTTPConnection

import pytest

from support.checks import assert_same
from support.tiny import SENTENCE

PATIENCE = 120  # seconds, after which a server that hangs is killed


def read_until(process, pattern):
    seen = ""
    for line in process.stderr:
        if match := re.search(pattern, line):
            return match
        seen += line
    pytest.fail(seen)


def test_it_serves_on_loopback_and_sigterm_finishes_what_is_in_flight(trained, trained_pipe):
    arguments = [sys.executable, "-m", "aspect_sentiment", "serve", "--model", trained, "--port", "0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        try:
            port = int(read_until(process, r"http://127\.0\.0\.1:(\d+)")[1])
            body = json.dumps({"inputs": SENTENCE, "parameters": {"explain": True}}).encode()
            client = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
            client.request("POST", "/", headers={"Content-Length": len(body), "Expect": "100-continue"})
            assert b" 100 " in client.sock.recv(1000)  # the server has taken the request up
            process.terminate()
            read_until(process, "Waiting for connections")
            with pytest.raises(ConnectionRefusedError):
                HTTPConnection("127.0.0.1", port, timeout=PATIENCE).connect()
            client.send(body)
            assert_same(json.load(client.getresponse()), trained_pipe(SENTENCE, explain=True))
            read_until(process, "Finished server process")
            process.wait(PATIENCE)
        finally:
            watchdog.cancel()
            process.kill()


def test_a_missing_extra_is_named(command, monkeypatch):
    monkeypatch.delitem(sys.modules, "aspect_sentiment.server.app", raising=False)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(SystemExit, match=r"pip install '\.\[serve\]'"):
        command("serve")
