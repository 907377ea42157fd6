import functools
import os
import shutil
import sys

import pytest
import torch
from filelock import FileLock
from hypothesis import settings
from transformers import pipeline

from aspect_sentiment import (
    AcltForAspectSentiment,
    AspectSentimentTrainer,
    AspectSentimentTrainingArguments,
    RilgnetForAspectSentiment,
)
from aspect_sentiment.cli import commands
from support import tiny

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)  # tiny tensors lose by threading


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    if item.get_closest_marker("corpora") and not os.environ.get("ASPECT_SENTIMENT_DATA"):
        pytest.skip("ASPECT_SENTIMENT_DATA is not set")
    if item.get_closest_marker("download") and not os.environ.get("ASPECT_SENTIMENT_DOWNLOAD_TESTS"):
        pytest.skip("ASPECT_SENTIMENT_DOWNLOAD_TESTS is not set")


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """The folder of a tiny random model of a kind, such as "bert" or "gpt2"."""
    return functools.cache(lambda kind: tiny.save_backbone(kind, tmp_path_factory.mktemp(kind)))


@pytest.fixture(scope="session")
def build(backbone):
    """An untrained model. Its heads get large weights, so that what they do shows in the logits."""

    def build(architecture="aclt", encoder="bert", loud=True, **settings):
        folder = backbone(encoder)
        if architecture == "rilgnet":
            settings = {"generator": backbone("gpt2"), "max_generated_tokens": 6} | settings
        torch.manual_seed(0)
        model_class = RilgnetForAspectSentiment if architecture == "rilgnet" else AcltForAspectSentiment
        model = model_class.from_encoder(folder, **settings)
        for name, weight in model.named_parameters():
            if loud and not name.startswith(("encoder.", "writer.")):
                torch.nn.init.normal_(weight, std=0.2)
        return model

    return build


def _train(model, folders, name, records):
    """Parallel test processes share one training."""
    base = folders.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / f"{name}-model"
    quiet = {"eval_strategy": "no", "save_strategy": "no", "disable_tqdm": True, "use_cpu": True}
    rates = {"learning_rate": 5e-3, "head_learning_rate": 5e-3, "freeze_embeddings": False}
    with FileLock(f"{folder}.lock"):
        if not (folder / "config.json").is_file():
            args = AspectSentimentTrainingArguments(str(folder), num_train_epochs=40, **rates, **quiet)
            trainer = AspectSentimentTrainer(model, args, train_dataset=records)
            trainer.train()
            trainer.save_model()
    return str(folder)


@pytest.fixture(scope="session")
def trained(build, tmp_path_factory):
    """The folder of a tiny ACLT that has learnt to find and judge the aspects of the made-up reviews."""
    return _train(build(tagger=True, loud=False), tmp_path_factory, "trained", tiny.reviews())


@pytest.fixture(scope="session")
def topical(build, tmp_path_factory):
    """The folder of a tiny ACLT that has learnt their opinions and topics too."""
    model = build(tagger=True, opinions=True, topics=True, loud=False)
    with torch.no_grad():  # a random encoder gives all phrases much the same vector, unless their words dominate
        model.get_input_embeddings().weight[len(model.processor.tokenizer.all_special_ids) :] *= 10
    return _train(model, tmp_path_factory, "topical", tiny.opinion_reviews())


@pytest.fixture(scope="session")
def topical_pipe(topical):
    return pipeline("aspect-sentiment", model=topical)


@pytest.fixture(scope="session")
def trained_pipe(trained):
    return pipeline("aspect-sentiment", model=trained)


@pytest.fixture
def command(monkeypatch, capsys, trained, tmp_path):
    """Run the command in a scratch folder, with the tiny trained model by default. Returns what it printed.

    Its messages are then in `command.said`.
    """
    monkeypatch.chdir(tmp_path)

    def command(name, *arguments):
        has_model = "--model" in arguments or any(str(argument).endswith(".db") for argument in arguments)
        model = [] if has_model or name in ("train", "push") else ["--model", trained]
        monkeypatch.setattr(sys, "argv", ["aspect-sentiment", name, *map(str, arguments), *model])
        try:
            commands.main()
        except SystemExit as stop:
            if stop.code:
                raise
        printed = capsys.readouterr()
        command.said = printed.err
        return printed.out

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
