"""The app in this process. A gate holds the model still, so that no test depends on how long anything takes."""

import asyncio
import inspect
import json
import re
import threading
from contextlib import contextmanager

import httpx
import pytest
import torch
from transformers import pipeline

from aspect_sentiment.cli.serve import serve
from aspect_sentiment.server import app as app_module
from aspect_sentiment.server.app import build_app
from aspect_sentiment.server.openapi import Parameters
from support.checks import assert_same
from support.tiny import SENTENCE, THINGS, reviews

pytestmark = pytest.mark.anyio
PATIENCE = 60  # seconds, after which a test that hangs fails
LIMITS = {name: each.default for name, each in inspect.signature(serve).parameters.items() if name.startswith("max_")}


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Served:
    def __init__(self, pipe, **limits):
        self.pipe, self.app = pipe, build_app(pipe, **LIMITS | limits)
        transport = httpx.ASGITransport(self.app, raise_app_exceptions=False)
        self.client = httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1")

    def post(self, inputs, **parameters):
        return self.send(json.dumps({"inputs": inputs, "parameters": parameters}))

    def send(self, content, **headers):
        sending = self.client.post("/", content=content, headers=headers)
        return asyncio.create_task(asyncio.wait_for(sending, PATIENCE))

    @contextmanager
    def held(self, kind):
        """Within the block, a lane's thread stops before the model. Yields the sizes of the batches it has taken."""
        lane, gate, sizes = self.app.state.lanes[kind], threading.Event(), []
        work = lane.work
        lane.work = lambda calls: (sizes.append(len(calls)), gate.wait(PATIENCE), work(calls))[-1]
        try:
            yield sizes
        finally:
            gate.set()

    def waiting(self, kind):
        return len(self.app.state.lanes[kind].waiting)


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.002)


async def test_waiting_requests_share_a_batch_and_each_gets_its_own_answer(topical_pipe):
    served = Served(topical_pipe, max_batch=20)
    kinds = [
        {},
        {"aspects": ["pasta"], "all_scores": True},
        {"opinions": True},
        {"topics": THINGS},
        {"topics": "staff"},
    ]
    asked = [(row["text"], kinds[index % 5]) for index, row in enumerate(reviews()[:32])]
    asked[3] = ([SENTENCE, None, {"text": "caf\xe9 \ud83d pasta", "aspects": ["pasta", "\ud83d"]}], {})
    with served.held("short") as sizes:
        first = served.post(SENTENCE)
        await until(lambda: sizes)
        answers = [served.post(inputs, **parameters) for inputs, parameters in asked]
        await until(lambda: served.waiting("short") == 32)
    for answer, (inputs, parameters) in zip([first, *answers], [(SENTENCE, {}), *asked], strict=True):
        assert_same((await answer).json(), topical_pipe(inputs, **parameters))
    assert sizes == [1, 20, 12]


async def test_requests_with_different_topics_share_an_encoder_pass(topical):
    served, passes = Served(pipeline("aspect-sentiment", model=topical)), []
    for thing in THINGS:
        served.pipe("", topics=thing)
    served.pipe.model.encoder.register_forward_hook(lambda _, __, output: passes.append(len(output[0])))
    with served.held("short") as sizes:
        answers = [served.post("")]
        await until(lambda: sizes)
        answers += [served.post(f"The {thing} was great.", topics=thing) for thing in THINGS]
        await until(lambda: served.waiting("short") == len(THINGS))
    await asyncio.gather(*answers)
    assert passes == [len(THINGS)]


def body(inputs=SENTENCE, **parameters):
    return json.dumps({"inputs": inputs, "parameters": parameters})


BAD_REQUESTS = [
    ("", 400, "not JSON"),
    (b'{"inputs": "\xff"}', 400, "not JSON"),
    ("[" * 100_000, 400, "not JSON"),
    ("[]", 400, '"inputs"'),
    ('{"inputs": "a", "parameters": []}', 400, '"parameters"'),
    (body([SENTENCE, 5]), 400, "Item 1: a text must be a string"),
    (body({"review": SENTENCE}), 400, "'text' key"),
    (body(aspects=[{"start": 3, "end": 900}]), 400, "not a span"),
    (body(top_k=0), 400, "`top_k` must be"),
    (body(candidate_labels=5), 400, "`candidate_labels` must be"),
    (body(self=1), 400, "Unknown argument `self`"),
    (body(threshold="low"), 400, "`threshold` must be a number"),
    (body(batch_size=1.5), 400, "`batch_size` must be an integer"),
    (body(explain="false"), 400, "`explain` must be True or False"),
    (body(topics=["food"]), 400, "no head for topics"),
    (body("a" * 1_000_000), 413, "1,000,000 bytes"),
    (body([""] * 1001), 413, "1,000 texts"),
    (body([""] * 100_000, aspects=["a"] * 10_000), 413, "10,000 aspects"),
    (body("a " * 101, aspects=["a"] * 100), 413, "10,000 aspects"),
    (body(["a" * 2501] * 2, explain=True), 413, "5,000 characters with `explain`"),
    (body("a " * 101, aspects="a", explain=True), 413, "100 aspects with `explain`"),
]


@pytest.mark.parametrize(("content", "status", "cause"), BAD_REQUESTS, ids=[cause for *_, cause in BAD_REQUESTS])
async def test_a_bad_request_is_refused_without_waiting_and_harms_no_other(trained_pipe, content, status, cause):
    served = Served(trained_pipe)
    with served.held("short"), served.held("long"), served.held("explain"):
        good, refused = served.post(SENTENCE), await served.send(content)
        assert refused.status_code == status and cause in refused.json()["error"]
    assert_same((await good).json(), trained_pipe(SENTENCE))


async def test_a_body_is_read_no_further_than_its_limits(trained_pipe, monkeypatch):
    served, drawn = Served(trained_pipe, max_body=100), []

    async def chunks(count, then_stall=False):
        for _ in range(count):
            drawn.append(1)
            yield b" " * 60
        if then_stall:
            await asyncio.Event().wait()

    assert (await served.send(body().ljust(100))).status_code == 200
    assert (await served.send(chunks(9), **{"Content-Length": "540"})).status_code == 413 and not drawn
    assert (await served.send(chunks(9))).status_code == 413 and len(drawn) == 2
    monkeypatch.setattr(app_module, "BODY_SECONDS", 0)
    assert (await served.send(chunks(1, then_stall=True))).status_code == 408


@pytest.mark.parametrize("busy", ["short", "long", "explain"])
async def test_a_full_queue_refuses_at_once_and_other_kinds_go_on(trained_pipe, busy):
    served = Served(trained_pipe, max_queue=2)
    kinds = {"short": (SENTENCE, {}), "long": ([SENTENCE] * 100, {}), "explain": (SENTENCE, {"explain": True})}
    inputs, parameters = kinds.pop(busy)
    with served.held(busy) as sizes:
        accepted = [served.post(inputs, **parameters)]
        await until(lambda: sizes)
        accepted += [served.post(inputs, **parameters) for _ in range(2)]
        await until(lambda: served.waiting(busy) == 2)
        refused = await served.post(inputs, **parameters)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert "limit of 2" in refused.json()["error"]
        assert (await served.client.get("/health")).json() == {"status": "ok"}
        for other, arguments in kinds.values():
            assert_same((await served.post(other, **arguments)).json(), trained_pipe(other, **arguments))
    for answer in (*await asyncio.gather(*accepted), await served.post(inputs, **parameters)):
        assert_same(answer.json(), trained_pipe(inputs, **parameters))


async def test_a_failure_of_the_model_reaches_only_the_request_that_caused_it(trained):
    served = Served(pipeline("aspect-sentiment", model=trained))

    def run_out_of_memory(_, __, output):
        if output[0].shape[1] > 30:
            raise RuntimeError("out of memory in /private/folder")

    served.pipe.model.encoder.register_forward_hook(run_out_of_memory)
    with served.held("short") as sizes:
        answers = [served.post(SENTENCE)]
        await until(lambda: sizes)
        answers += [served.post(text) for text in (SENTENCE, SENTENCE * 5, SENTENCE)]
        await until(lambda: served.waiting("short") == 3)
    answers = await asyncio.gather(*answers)
    assert [answer.status_code for answer in answers] == [200, 200, 500, 200] and sizes[1] == 3
    assert "private" not in answers[2].json()["error"]


async def test_the_openapi_page_describes_what_the_pipeline_takes_and_gives(topical_pipe):
    served = Served(topical_pipe)
    page = (await served.client.get("/docs")).text
    assert all(f"<code>{name}</code>" in page for name in Parameters.model_fields) and "topic_score" in page
    assert "<script" not in page and "//" not in page
    schema = (await served.client.get("/openapi.json")).json()
    example = schema["paths"]["/"]["post"]["requestBody"]["content"]["application/json"]["example"]
    assert (await served.send(json.dumps(example))).status_code == 200
    taken = (await served.post("", unknown=1)).json()["error"].partition("takes ")[2].rstrip(".")
    assert set(taken.split(", ")) == Parameters.model_fields.keys()
    models = schema["components"]["schemas"]
    with_parents = {name: {"parent": "All"} for name in THINGS}
    answer = (await served.post(SENTENCE, topics=with_parents, explain=True, all_scores=True)).json()
    assert models["Result"]["properties"].keys() == {*answer[0], "mentions"}
    assert "question" in models["Record"]["properties"]
    assert set(re.findall(r'"#/components/schemas/(.+?)"', json.dumps(schema))) == models.keys()


@pytest.mark.parametrize(("examples", "cause"), [(["soup"] * 50, "2,000 names"), (["a" * 600], "100,000 characters")])
async def test_topics_that_would_hold_the_queue_are_refused(topical_pipe, examples, cause):
    refused = await Served(topical_pipe).post(SENTENCE, topics={f"topic {n}": examples for n in range(200)})
    assert refused.status_code == 413 and cause in refused.json()["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]:8000", "Origin": "http://[::1]:8000"}, 200),
        ({"Host": "proxy.example", "Origin": "https://proxy.example"}, 200),
        ({"Host": "rebound.example:8000"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Host": "[oops"}, 403),
        ({"Origin": "http://page.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
async def test_only_its_own_names_and_pages_are_answered(trained_pipe, headers, status):
    served = Served(trained_pipe, hosts=["Proxy.example"])
    assert (await served.send(body(), **headers)).status_code == status


async def test_on_mps_one_thread_runs_the_model(trained_pipe, monkeypatch):
    monkeypatch.setattr(type(trained_pipe.model), "device", torch.device("mps"))
    assert len({lane.thread for lane in Served(trained_pipe).app.state.lanes.values()}) == 1
