"""Pushes by every route, in a process whose Hub is the loopback one. Prints each route's error, if any."""

import contextlib
import io
import json
import os
import shlex
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

from huggingface_hub import HfApi, constants
from transformers import AutoModel, pipeline

from aspect_sentiment import AspectSentimentTrainer, AspectSentimentTrainingArguments
from aspect_sentiment.cli import commands
from aspect_sentiment.ready.resolve import load_model
from aspect_sentiment.runtime import export
from aspect_sentiment.stock import export as stock
from aspect_sentiment.training.run import main
from support.checks import ROOT
from support.loopback_hub import TOKEN
from support.snippets import code_blocks, printed_by
from support.tiny import reviews

assert constants.ENDPOINT.startswith("http://127.0.0.1:")
aclt, rilgnet, data, scratch = sys.argv[1:]
model = AutoModel.from_pretrained(aclt)
stock.written_corpus = lambda _: ([row["text"] for row in reviews()] * 40, reviews())
args = AspectSentimentTrainingArguments(f"{scratch}/trainer", hub_model_id="user/trainer", eval_strategy="no")
script = [
    "--model",
    aclt,
    "--train_file",
    data,
    "--max_steps",
    "1",
    "--output_dir",
    f"{scratch}/script",
    "--push_to_hub",
]


def push_over_another_model():
    api, other = HfApi(token=TOKEN), AutoModel.from_pretrained(rilgnet)
    other.push_to_hub("user/twice", token=TOKEN, private=False)
    api.upload_file(path_or_fileobj=b"mine", path_in_repo="notes.txt", repo_id="user/twice")
    api.create_branch("user/twice", branch="first")
    model.push_to_hub("user/twice", token=TOKEN, max_shard_size="20KB")
    assert load_model("user/twice").classifier.weight.equal(model.classifier.weight)
    assert load_model("user/twice@first").classifier.weight.equal(other.classifier.weight)


def push_a_large_export():
    export.MAX_INLINE_BYTES = 0
    export.export_onnx(model, Path(scratch, "large"))
    load_model(f"{scratch}/large").push_to_hub("user/large", token=TOKEN, revision="onnx", private=False)
    assert pipeline("aspect-sentiment", model=load_model("user/large@onnx"))("The pasta was great.")


def push_local_edits():
    trainer = AspectSentimentTrainer(AutoModel.from_pretrained(aclt), args)
    trainer.save_model()
    for _ in range(2):  # a later edit replaces an earlier one
        for name in ("README.md", "handler.py", "requirements.txt"):
            with Path(args.output_dir, name).open("a") as file:
                file.write("\n# mine\n")
        trainer.push_to_hub(repo_id="user/edited-trainer", token=TOKEN)
    AutoModel.from_pretrained(args.output_dir).push_to_hub("user/edited-model", token=TOKEN)
    push_command(args.output_dir, "user/edited-command")
    shutil.rmtree(args.output_dir)


def push_over_hub_edits():
    api = HfApi(token=TOKEN)
    model.push_to_hub("user/repaired", token=TOKEN)
    for name in ("README.md", "requirements.txt"):
        api.upload_file(path_or_fileobj=b"mine", path_in_repo=name, repo_id="user/repaired")
    model.push_to_hub("user/repaired", token=TOKEN)
    api.create_branch("user/repaired", branch="same model")


def overwrite_hub_edits():
    HfApi(token=TOKEN).create_branch("user/repaired", branch="refused")
    push_command(rilgnet, "user/repaired", "--overwrite")


def push_over_a_foreign_model():
    api = HfApi(token=TOKEN)
    api.create_repo("user/foreign")
    api.upload_file(path_or_fileobj=b"theirs", path_in_repo="model.safetensors", repo_id="user/foreign")
    model.push_to_hub("user/foreign", token=TOKEN)


def classify_by_the_pages_task():
    assert pipeline(model="user/open")({"text": "The pasta was great.", "text_pair": "pasta"})["label"] == "positive"


def push_a_stock_export():
    stock.export_stock(model, Path(scratch, "stock"))
    Path(scratch, "stock", "labels.csv").write_text("private")
    model.push_to_hub("user/stock", token=TOKEN, private=False)
    push_command(f"{scratch}/stock", "user/stock")
    assert pipeline(model="user/stock").task == "token-classification"


def follow_the_docs():
    """Run the deployment page from the Hub on, and a pushed card, as a user who is logged in, on the tiny model."""
    page, printed = ROOT / "docs/deployment.md", io.StringIO()
    shell, python = (code_blocks(page, language, after="## The Hub") for language in ("sh", "python"))
    with contextlib.chdir(scratch), patch.dict(os.environ, HF_TOKEN=TOKEN):
        shutil.copytree(aclt, "runs/mine")
        shutil.copytree(ROOT / "docs", "docs")
        for line in "".join(shell).splitlines():
            arguments = [aclt if word == "small" else word for word in shlex.split(line, comments=True)[1:]]
            commands.app(arguments, standalone_mode=False)
        for snippet in python:
            with contextlib.redirect_stdout(printed):
                exec(snippet, {})
        assert printed.getvalue().splitlines() == printed_by("".join(python)), printed.getvalue()
        (usage,) = code_blocks(Path(HfApi().hf_hub_download("your-name/your-model", "README.md")), "python")
        exec(usage, {})


def push_command(*arguments):
    commands.app(["push", *arguments, "--token", TOKEN], standalone_mode=False)


to_repaired = ["--push_to_hub", "--hub_token", TOKEN, "--hub_model_id", "user/repaired"]
routes = {
    "local edits": push_local_edits,
    "edits pushed before": lambda: model.push_to_hub("user/edited-model", token=TOKEN),
    "hub edits": push_over_hub_edits,
    "new card": lambda: push_command(rilgnet, "user/repaired"),
    "new card by training": lambda: main([*script[:-2], f"{scratch}/unstarted", *to_repaired]),
    "overwritten": overwrite_hub_edits,
    "foreign model": push_over_a_foreign_model,
    "open": lambda: model.push_to_hub("user/open", token=TOKEN, private=False),
    "inferred": classify_by_the_pages_task,
    "stock": push_a_stock_export,
    "docs": follow_the_docs,
    "open command": lambda: push_command(aclt, "user/open-command", "--public"),
    "twice": push_over_another_model,
    "large": push_a_large_export,
    "pull request": lambda: model.push_to_hub("user/proposed", token=TOKEN, revision="dev", create_pr=True),
    "no such revision": lambda: load_model("user/twice@never"),
    "model": lambda: model.push_to_hub("model", token=TOKEN),
    "save": lambda: model.save_pretrained(f"{scratch}/save", push_to_hub=True, token=TOKEN),
    "pipeline": lambda: pipeline("aspect-sentiment", model=rilgnet).push_to_hub(
        "user/pipeline", token=TOKEN, private=True, revision="v2"
    ),
    "trainer": lambda: AspectSentimentTrainer(AutoModel.from_pretrained(aclt), args).push_to_hub(token=TOKEN),
    "script": lambda: main([*script, "--hub_token", TOKEN]),
    "command": lambda: push_command(aclt, "user/command"),
    "installed": lambda: pipeline("aspect-sentiment", model="user/pipeline", token=TOKEN, revision="v2")("a b", "b"),
    "no token": lambda: model.push_to_hub("user/never"),
    "script without token": lambda: main([*script[:-2], f"{scratch}/never", "--push_to_hub"]),
    "wrong token": lambda: model.push_to_hub("user/never", token="hf_wrong"),
    "public": lambda: model.push_to_hub("user/open", token=TOKEN, private=True),
    "refused": lambda: model.save_pretrained(f"{scratch}/refused", push_to_hub=True, token=TOKEN),
    "dropped": lambda: model.save_pretrained(f"{scratch}/dropped", push_to_hub=True, token=TOKEN),
}
errors = {}
for name, route in routes.items():
    try:
        route()
    except (AssertionError, OSError, SystemExit, ValueError) as error:
        errors[name] = str(error)
print(json.dumps(errors))
