"""The real client against a loopback Hub. It reads its address on import, so it runs in processes of its own."""

import json
from pathlib import Path

import pytest
from transformers import AutoModel, pipeline

from support.checks import ROOT, assert_same, run_python, write_jsonl
from support.loopback_hub import TOKEN, LoopbackHub
from support.tiny import SENTENCE, reviews

REQUEST = {"text": SENTENCE, "aspects": ["service", "pasta"]}


def files_of(folder):
    paths = [path for path in Path(folder).rglob("*") if path.is_file() and path.suffix != ".pyc"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def world(tmp_path_factory, build, trained):
    """The Hub after every route has pushed to it."""
    hub, folder = LoopbackHub(), tmp_path_factory.mktemp("hub")
    build("rilgnet").save_pretrained(folder / "rilgnet")
    hub.folder, hub.aclt, hub.rilgnet = folder, trained, str(folder / "rilgnet")
    hub.variables = {"HF_ENDPOINT": hub.url, "HF_HOME": str(folder / "home"), "HF_HUB_CACHE": str(folder / "cache")}
    hub.variables |= {"HF_TOKEN": "", "HF_HUB_DISABLE_XET": "1", "HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_TELEMETRY": "1"}
    data = write_jsonl(folder / "data.jsonl", reviews())
    printed = run_python(ROOT / "tests/support/pusher.py", hub.aclt, hub.rilgnet, data, folder, **hub.variables)
    hub.errors = json.loads(printed.splitlines()[-1])
    yield hub
    hub.shutdown()
    hub.server_close()


@pytest.mark.parametrize("route", ["model", "save", "trainer", "script", "command"])
def test_every_route_pushes_the_complete_folder(world, route):
    assert route not in world.errors, world.errors[route]
    pushed = world.repos[f"user/{route}"]["refs"]["main"]
    assert pushed.keys() == files_of(world.aclt).keys()
    assert {"config.json", "tokenizer.json", "README.md", "handler.py", "requirements.txt", "remote_entry.py"} < set(
        pushed
    )
    assert {Path(name).suffix for name in pushed} == {".json", ".md", ".py", ".txt", ".safetensors", ""}
    assert pushed["model.safetensors"] in world.large_files.values()
    assert f'model="user/{route}"' in pushed["README.md"].decode()
    assert TOKEN.encode() not in b"".join(pushed.values())
    assert world.repos[f"user/{route}"]["private"]


def test_a_private_branch_holds_both_tokenizers_and_loads_without_remote_code(world):
    repo = world.repos["user/pipeline"]
    assert repo["private"] and not repo["refs"]["main"] and "generator_tokenizer/tokenizer.json" in repo["refs"]["v2"]
    assert "installed" not in world.errors, world.errors["installed"]


def test_a_second_push_replaces_the_model_and_a_revision_pins_the_first(world):
    assert "twice" not in world.errors, world.errors["twice"]
    pushed = world.repos["user/twice"]["refs"]["main"]
    assert {"model.safetensors.index.json", "notes.txt"} < pushed.keys()
    assert not [name for name in pushed if name.startswith(("model.safetensors", "generator")) and "index" not in name]
    assert "never" in world.errors["no such revision"]


def test_the_task_of_the_model_page_is_inferred_with_the_package(world):
    assert "inferred" not in world.errors, world.errors["inferred"]


def test_a_stock_export_is_pushed_without_what_would_stop_the_default_endpoint(world):
    assert "stock" not in world.errors, world.errors["stock"]
    pushed = world.repos["user/stock"]["refs"]["main"]
    assert pushed.keys().isdisjoint({"handler.py", "requirements.txt", "labels.csv"})
    assert b'model="user/stock"' in pushed["README.md"]


def test_the_snippets_of_the_docs_and_the_card_run(world):
    assert "docs" not in world.errors, world.errors["docs"]
    assert {"your-name/your-model", "your-name/your-stock-model"} < world.repos.keys()


def test_a_repository_is_public_only_when_asked(world):
    assert not world.repos["user/open"]["private"] and not world.repos["user/open-command"]["private"]


@pytest.mark.parametrize("route", ["edited-command", "edited-model", "edited-trainer"])
def test_a_push_takes_the_edits_of_the_folder_along(world, route):
    assert "local edits" not in world.errors, world.errors["local edits"]
    pushed = world.repos[f"user/{route}"]["refs"]["main"]
    assert all(pushed[name].endswith(b"# mine\n") for name in ("README.md", "handler.py", "requirements.txt"))


def test_a_push_keeps_the_edits_on_the_hub_or_is_refused(world):
    assert "hub edits" not in world.errors, world.errors["hub edits"]
    refs = world.repos["user/repaired"]["refs"]
    assert refs["same model"]["README.md"] == refs["same model"]["requirements.txt"] == b"mine"
    for route in ("new card", "new card by training", "edits pushed before", "foreign model"):
        assert "This would replace" in world.errors[route] and "overwrite" in world.errors[route]
    assert refs["refused"] == refs["same model"] and not list(world.folder.glob("unstarted/[!.]*"))
    assert b"RILGNet" in refs["main"]["README.md"]


def test_a_pull_request_can_be_against_a_branch(world):
    assert "pull request" not in world.errors, world.errors["pull request"]
    repo = world.repos["user/proposed"]
    assert repo["pull request against"] == "dev" and not repo["refs"]["dev"] and not repo["refs"]["main"]
    assert repo["refs"]["refs/pr/1"].keys() == files_of(world.aclt).keys()


def test_an_export_with_external_weights_loads_from_the_hub(world):
    assert "large" not in world.errors, world.errors["large"]
    assert "encoder.onnx.data" in world.repos["user/large"]["refs"]["onnx"]


@pytest.mark.parametrize(
    ("route", "message"),
    [
        ("no token", "needs a Hub token"),
        ("script without token", "needs a Hub token"),
        ("wrong token", "refused it (401)"),
        ("public", "exists and is public"),
        ("refused", "refused it (403)"),
        ("dropped", "Could not push to user/dropped"),
    ],
)
def test_a_failed_push_says_why(world, route, message):
    assert message in world.errors[route]
    assert "user/never" not in world.repos and not (world.folder / "never").exists()


@pytest.mark.parametrize("name", ["refused", "dropped"])
def test_a_failed_push_leaves_the_checkpoint_whole(world, name):
    assert files_of(world.folder / name) == files_of(world.folder / "save")


def test_a_stranger_gets_the_same_answers_and_can_save_again(world):
    cases = [
        (world.aclt, "user/open", {}),
        (world.rilgnet, "user/pipeline", {"token": TOKEN, "revision": "v2"}),
        (world.aclt, world.aclt, {}),
        (world.rilgnet, world.rilgnet, {}),
    ]
    jobs = [(source, options, str(world.folder / f"copy{index}")) for index, (_, source, options) in enumerate(cases)]
    printed = run_python(ROOT / "tests/support/stranger.py", json.dumps(REQUEST), json.dumps(jobs), **world.variables)
    for (local, _, _), (_, _, copy), answers in zip(cases, jobs, json.loads(printed), strict=True):
        pipe, model = pipeline("aspect-sentiment", model=local), AutoModel.from_pretrained(local)
        expected = {"pipeline": pipe(REQUEST, explain=True), "endpoint": pipe(REQUEST)}
        (judged,) = pipe(SENTENCE, REQUEST["aspects"][0])
        expected["pair"] = {"label": judged["label"], "score": judged["score"]}
        assert_same(answers, expected | {"logits": model(**model.processor(REQUEST)).logits.tolist()})
        original, again = files_of(local), files_of(f"{copy}-again")
        assert again.keys() == original.keys()
        assert all(again[name] == original[name] for name in original if name.endswith((".py", ".safetensors")))
        assert_same(pipeline("aspect-sentiment", model=f"{copy}-again")(REQUEST), expected["endpoint"])
