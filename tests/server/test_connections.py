"""The server on a loopback port of this process, with real sockets and the Hub's own client."""

import json
import runpy
import socket
import threading
import time
from contextlib import contextmanager
from http.client import HTTPConnection

import pytest
import uvicorn
from huggingface_hub import InferenceClient
from transformers import pipeline

from aspect_sentiment.server import running
from aspect_sentiment.server.app import build_app
from support.checks import ROOT
from support.snippets import code_blocks, printed_by
from support.tiny import SENTENCE

PATIENCE = 60  # seconds, after which a test that hangs fails


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@contextmanager
def serving(app):
    server = uvicorn.Server(running.server_config(app, "127.0.0.1", 0))
    server.thread = threading.Thread(target=server.run, daemon=True)
    server.thread.start()
    until(lambda: server.started)
    server.address = server.servers[0].sockets[0].getsockname()
    try:
        yield server
    finally:
        server.should_exit = True
        server.thread.join(PATIENCE)


def app_of(pipe):
    return build_app(pipe, 1_000_000, 8, 8)


@pytest.mark.parametrize("sent", [b"", b"POST / HTTP/1.1\r\nHost: localhost\r\n"])
def test_a_connection_without_a_whole_request_is_closed(trained_pipe, monkeypatch, sent):
    monkeypatch.setattr(running, "HEADER_SECONDS", 0.05)
    with serving(app_of(trained_pipe)) as server, socket.create_connection(server.address, PATIENCE) as client:
        client.sendall(sent)
        assert client.recv(100) == b""


@pytest.mark.parametrize("reason", ["the client leaves", "the server stops"])
def test_work_that_nobody_waits_for_stops(trained, monkeypatch, reason):
    monkeypatch.setattr(running, "SHUTDOWN_SECONDS", 0)
    pipe, gate, passes = pipeline("aspect-sentiment", model=trained), threading.Event(), []
    pipe.model.encoder.register_forward_hook(
        lambda *_: passes.append(gate.wait(PATIENCE)) if not entered.set() else None
    )
    app, entered = app_of(pipe), threading.Event()
    lane = app.state.lanes["long"]
    body = json.dumps({"inputs": [f"{n} {SENTENCE}" for n in range(500)]})
    with serving(app) as server:
        clients = [HTTPConnection(*server.address) for _ in range(2)]
        for client in clients:
            client.request("POST", "/", body)
        until(lambda: entered.is_set() and lane.waiting)
        if reason == "the server stops":
            server.should_exit = True
            until(lambda: not server.thread.is_alive())
        for client in clients:
            client.close()
        until(lambda: not lane.waiting and not server.server_state.tasks)
        gate.set()
        lane.thread.submit(int).result(PATIENCE)
    assert len(passes) == 1


def handler_app(folder):
    """`handler.py` behind one route, as the endpoint toolkit has it."""
    from fastapi import FastAPI

    app, handler = FastAPI(), runpy.run_path(f"{folder}/handler.py")["EndpointHandler"](folder)

    @app.post("/")
    def answer(data: dict):
        return handler(data)

    return app


@pytest.fixture(scope="module", params=["serve", "handler"])
def client(request, topical, topical_pipe):
    with serving(app_of(topical_pipe) if request.param == "serve" else handler_app(topical)) as server:
        yield InferenceClient("http://{}:{}".format(*server.address), token="unused")


def test_text_classification_puts_a_complaint_first(client):
    labels = client.text_classification(SENTENCE)
    assert labels[0].label == "negative" and sum(each.score for each in labels) == pytest.approx(1) and len(labels) == 3
    assert [each.label for each in client.text_classification("The pasta was great.", top_k=1)] == ["positive"]
    assert client.text_classification("We came on a Tuesday.")[0].label == "neutral"
    assert client.text_classification({"text": SENTENCE, "text_pair": "pasta"})[0].label == "positive"


def test_token_classification_gives_the_aspects(client):
    found = client.token_classification(SENTENCE, aggregation_strategy="simple")
    assert [(e.word, e.entity_group, e.start) for e in found] == [("pasta", "positive", 4), ("service", "negative", 28)]
    assert [each.word for each in client.token_classification(SENTENCE, ignore_labels=["positive"])] == ["service"]


def test_candidate_labels_are_topics(client):
    ranked = client.zero_shot_classification(SENTENCE, ["screen", "pasta", "service"], multi_label=True)
    assert {each.label for each in ranked if each.score > 0.5} == {"pasta", "service"} and ranked[2].label == "screen"
    assert sum(each.score for each in client.zero_shot_classification(SENTENCE, ["pasta", "service"])) == pytest.approx(
        1
    )


def test_the_snippet_of_the_docs_prints_what_it_says(client, capsys):
    (snippet,) = [code for code in code_blocks(ROOT / "docs/deployment.md", "python") if "InferenceClient" in code]
    exec(snippet.replace('"http://127.0.0.1:8000"', f'"{client.model}", token="unused"'))
    assert capsys.readouterr().out.splitlines() == printed_by(snippet)


def test_a_path_names_the_task_that_a_bare_call_cannot(topical_pipe):
    with serving(app_of(topical_pipe)) as server:
        client = InferenceClient("http://{}:{}/token-classification".format(*server.address), token="unused")
        assert [each.word for each in client.token_classification(SENTENCE)] == ["pasta", "service"]
