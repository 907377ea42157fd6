import json
import pickle
import shutil
import sys
from types import ModuleType

import pytest
import torch
from transformers import AutoModel, pipeline

from aspect_sentiment import Analysis, analyse, fast_model, ready_model
from aspect_sentiment.analysis import coding, loading
from aspect_sentiment.analysis.analyser import Analyser
from aspect_sentiment.analysis.loading import LightPipeline, takes_int8
from aspect_sentiment.ready import cache, resolve
from aspect_sentiment.runtime.export import export_onnx
from aspect_sentiment.runtime.graph_network import GraphNetwork
from support.checks import assert_same, run_python, write_jsonl
from support.tiny import SENTENCE, reviews

TEXTS = [*(row["text"] for row in reviews()[::5]), f"Slow. {SENTENCE * 20}", "Slow", "", "great 😀 [SEP]"]
TOPICS = ["pasta", "service"]


@pytest.fixture(scope="module")
def own_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def tiny_default(topical, own_cache, tmp_path, monkeypatch):
    """The tiny model stands in for `small`, on a machine without a GPU."""
    shutil.copytree(topical, tmp_path / "ready/small")
    monkeypatch.setattr(resolve, "HERE", tmp_path / "ready")
    monkeypatch.setattr(cache, "cache_root", lambda: own_cache)
    monkeypatch.setattr(loading, "has_gpu", lambda: False)
    monkeypatch.setattr(loading, "INT8_BY_DEFAULT", ("small", "base"))


@pytest.mark.parametrize(
    ("encoder", "settings"),
    [
        ("bert", {"tagger": True, "opinions": True, "topics": True, "codes": True, "normalise": True}),
        ("mpnet", {"tagger": True, "opinions": True, "topics": True, "edge_size": 8, "scale_edges": True}),
        ("xlm-roberta", {"tagger": True, "opinions": True, "lowercase": True}),
        ("bert", {"encoding": "pair"}),
    ],
)
def test_the_traced_heads_and_the_light_pipeline_agree_with_pytorch(build, tmp_path, monkeypatch, encoder, settings):
    export_onnx(build(encoder=encoder, **settings), tmp_path, int8=True)
    traced, exact = (pipeline("aspect-sentiment", model=str(tmp_path), device="cpu") for _ in range(2))
    assert isinstance(traced.model.network(), GraphNetwork)
    exact.model.encoder.network = None
    monkeypatch.setattr(GraphNetwork, "workers", 3)
    calls = [{"aspects": ["service", "pasta"]}]
    if settings.get("opinions"):
        calls += [{}, {"opinions": True, "threshold": 0.3, "topics": TOPICS if settings.get("topics") else None}]
    for arguments in calls:
        expected = exact(TEXTS, all_scores=True, **arguments)
        assert any(expected)
        assert_same(traced(TEXTS, all_scores=True, **arguments), expected)
        assert_same(LightPipeline(tmp_path)(TEXTS, all_scores=True, batch_size=1, **arguments), expected)


def test_an_export_does_without_the_tracer(trained_pipe, tmp_path, monkeypatch, caplog):
    monkeypatch.delattr(torch.onnx, "register_custom_op_symbolic")
    export_onnx(trained_pipe.model, tmp_path, int8=True)
    assert_same(pipeline("aspect-sentiment", model=str(tmp_path))(SENTENCE), trained_pipe(SENTENCE), 0.05)
    assert "stay in PyTorch" in caplog.text


def test_evaluate_scores_int8_on_request(command, own_cache, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: own_cache)
    data = write_jsonl(tmp_path / "labelled.jsonl", reviews())
    exact, fast = (json.loads(command("evaluate", data, "--extract", "--json", *flag)) for flag in ([], ["--fast"]))
    assert fast != exact and fast["accuracy"] == pytest.approx(exact["accuracy"], abs=0.05)


def test_only_ready_models_on_a_cpu_take_int8_unasked(topical, monkeypatch):
    monkeypatch.setattr(loading, "has_gpu", lambda: False)
    assert takes_int8("small", None, None) and takes_int8(ready_model(), "cpu", None)
    assert not (takes_int8(topical, None, None) or takes_int8("small", "cuda:1", None))
    assert not takes_int8("small", None, "float32")
    monkeypatch.setattr(loading, "has_gpu", lambda: True)
    assert takes_int8("small", "cpu", None) and not takes_int8("small", None, None)
    monkeypatch.setattr(loading, "INT8_BY_DEFAULT", ())
    assert not takes_int8("small", "cpu", None)


def test_the_default_explains_and_can_be_turned_off(tiny_default, topical_pipe):
    fast, exact = Analyser(), Analyser(fast=False)
    assert isinstance(fast.pipe, LightPipeline) and fast.identity == exact.identity
    assert exact.pipe(TEXTS) == topical_pipe(TEXTS)
    (explained, *_), (plain, *_) = fast.pipe(SENTENCE, explain=True), fast.pipe(SENTENCE)
    assert explained["tree"] and plain.items() <= explained.items()
    assert next(fast.torch_model().encoder.parameters()).dtype == torch.float32


def test_a_store_and_its_taught_topics_serve_on_every_path(tiny_default, topical_pipe, tmp_path, monkeypatch):
    texts = [row["text"] for row in reviews()]
    with analyse(texts, TOPICS, store=tmp_path / "a.db") as analysis:
        analysis.teach([{"text": text, "topic": "pasta" if "great" in text else None} for text in texts])
        taught = analysis.topics
    assert taught["pasta"]["taught"]
    export_onnx(topical_pipe.model, tmp_path / "export")
    for pipe in (topical_pipe, Analyser().pipe, pipeline("aspect-sentiment", model=str(tmp_path / "export"))):
        assert pipe(SENTENCE, topics=taught)

    read, judge = [], Analyser.judge
    monkeypatch.setattr(Analyser, "judge", lambda self, new: judge(self, (read.append(each) or each for each in new)))
    with Analysis.open(tmp_path / "a.db", topical_pipe) as analysis:
        analysis.add(["The soup was new."])
        assert len(read) == 1 and analysis.topics == taught

    other = AutoModel.from_pretrained(tmp_path / "ready/small")
    next(other.encoder.parameters()).data[5] += 1
    export_onnx(other, tmp_path / "other")
    with pytest.raises(ValueError, match="another model"):
        pipeline("aspect-sentiment", model=str(tmp_path / "other"))(SENTENCE, topics=taught)


def test_a_store_runs_its_model_as_it_was_last_told_to(tiny_default, topical_pipe, tmp_path):
    def next_pipe(**chosen):
        analyse([SENTENCE], store=tmp_path / "a.db", **chosen).close()
        with Analysis.open(tmp_path / "a.db") as analysis:
            return analysis._coder.analyser.pipe

    analyse([SENTENCE], TOPICS, store=tmp_path / "a.db").close()
    assert not isinstance(next_pipe(fast=False), LightPipeline)
    assert isinstance(next_pipe(fast=True), LightPipeline)
    export_onnx(topical_pipe.model, tmp_path / "export")
    assert next_pipe(model=tmp_path / "export").model.name_or_path == str(tmp_path / "export")


def test_fast_takes_the_cpu_as_accelerate_names_it(tiny_default):
    assert isinstance(Analyser(device="cpu:0", fast=True).pipe, LightPipeline)


def test_the_light_pipeline_answers_while_another_thread_imports_torch(tiny_default, monkeypatch):
    """A server's first explanation does that."""
    pipe = Analyser().pipe
    expected = pipe(TEXTS)
    with monkeypatch.context() as patch:
        for name in ("torch", "torch.utils.data"):
            patch.setitem(sys.modules, name, ModuleType(name))
        answered = pipe(TEXTS)
    assert answered == expected


def test_the_export_runs_as_a_pipeline_that_can_be_sent_to_workers(tiny_default):
    sent = pickle.loads(pickle.dumps(pipeline("aspect-sentiment", model=fast_model(), device="cpu")))
    assert isinstance(sent.model.network(), GraphNetwork)
    assert sent(TEXTS, topics=TOPICS) == Analyser().pipe(TEXTS, topics=TOPICS)


def test_batches_of_reviews_that_are_read_side_by_side_keep_their_order(tiny_default, monkeypatch):
    texts = [row["text"] for row in reviews()]
    expected = analyse(texts, TOPICS).findings()
    monkeypatch.setattr(GraphNetwork, "workers", 2)
    monkeypatch.setattr(coding, "BATCH_REVIEWS", 5)
    found, exact = analyse(texts, TOPICS).findings(), ["review", "aspect", "opinion", "label", "topic"]
    assert len(found) > len(texts) / 2 and found[exact].equals(expected[exact])


def test_a_rilgnet_takes_int8_under_its_own_layers(tiny_default, build, tmp_path):
    model = build("rilgnet", "roberta", guidance=False, tagger=True, opinions=True)
    model.save_pretrained(tmp_path / "ready/base")
    fast, exact = Analyser("base"), Analyser("base", fast=False)
    assert fast.config.encoder_config.int8 and fast.identity == exact.identity
    assert_same(*(each.pipe(SENTENCE, TOPICS, all_scores=True)[0]["scores"] for each in (fast, exact)), 0.1)
    assert len(analyse(TEXTS, model="base").findings())


def test_a_cache_that_cannot_be_written_changes_no_result(tiny_default, tmp_path, monkeypatch, caplog):
    expected = Analyser().pipe(TEXTS)
    (tmp_path / "file").touch()
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path / "file/cache")
    assert Analyser().pipe(TEXTS) == expected and "HF_HOME" in caplog.text


def test_the_commands_import_no_torch_once_the_export_is_cached(tmp_path):
    Analyser(device="cpu").pipe(SENTENCE)
    (tmp_path / "reviews.txt").write_text("\n".join(row["text"] for row in reviews()))
    commands = [
        ["predict", SENTENCE, "--topic", "food", "--device", "cpu"],
        ["predict", "-i", f"{tmp_path}/reviews.txt", "-o", f"{tmp_path}/out.csv", "--device", "cpu"],
        ["analyse", f"{tmp_path}/reviews.txt", "--store", f"{tmp_path}/a.db", "--topic", "food", "--device", "cpu"],
        ["sample", f"{tmp_path}/a.db", "--size", "5", "-o", f"{tmp_path}/check.xlsx"],
        ["report", f"{tmp_path}/a.db", "-o", f"{tmp_path}/report.html"],
    ]
    script = """
import json, sys, aspect_sentiment_launcher
for arguments in json.loads(sys.argv[1]):
    sys.argv[1:] = arguments
    try:
        aspect_sentiment_launcher.main()
    except SystemExit as stop:
        assert not stop.code, stop
    assert not {"torch", "transformers"} & set(sys.modules), arguments
"""
    assert "pasta" in run_python("-c", script, json.dumps(commands))
