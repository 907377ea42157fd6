import json
from importlib.resources import files
from unittest.mock import Mock

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModel, Trainer, pipeline

from aspect_sentiment.corpora.records import text_key
from aspect_sentiment.training import building, mixing, run, stopwatch
from aspect_sentiment.training.checkpoints import PREPARED
from aspect_sentiment.training.distillation import Teacher
from aspect_sentiment.training.options import DataOptions, parse_options
from support.checks import write_jsonl
from support.tiny import SENTENCE, reviews

RECIPES = [path.name for path in files("aspect_sentiment.recipes").iterdir() if path.name.endswith(".yaml")]


def relabelled(names):
    return [row | {"aspects": [a | {"label": names[a["label"]]} for a in row["aspects"]]} for row in reviews()]


def test_a_run_leaves_a_scored_model_and_no_checkpoints(train, tmp_path):
    folder = train("run", "--test_file", write_jsonl(tmp_path / "test.jsonl", reviews()[:9]), "--encoding", "pair")
    assert json.loads((folder / "all_results.json").read_text())["test_aspects"] == 9
    assert not list(folder.glob("checkpoint-*")) and "| test.jsonl | test | 9 |" in (folder / "README.md").read_text()
    assert str(tmp_path.parent) not in (folder / "README.md").read_text() + (folder / "config.json").read_text()
    assert "language:\n- en\n" in (folder / "README.md").read_text()


@pytest.mark.parametrize(
    ("flags", "scaled"),
    [([], False), (["--edge_size", 768], True), (["--edge_size", 768, "--scale_edges", "false"], False)],
)
def test_a_wide_edge_scorer_is_scaled_unless_told_otherwise(train, flags, scaled):
    assert AutoModel.from_pretrained(train("run", *flags)).config.scale_edges is scaled


@pytest.mark.parametrize("name", RECIPES)
def test_installed_recipes_parse_and_flags_override_them(name):
    options = parse_options([name, "--seed", "7", "--use_cpu"])
    assert options.training.seed == 7 and options.data.dataset and options.training.output_dir.startswith("runs/")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--epochs", "3"], "Unknown option: --epochs"),
        (["--num_rounds", "2"], "not a setting of aclt"),
        (["--encoding", "pair", "--tagger", "true"], "--tagger needs"),
        (["--dataset", "yelp"], "no training corpus named 'yelp'"),
        (["--unlabelled", "x.txt"], "needs a --teacher"),
        (["--validation_file", "missing.csv"], "missing.csv is neither"),
    ],
)
def test_a_bad_option_stops_the_run_with_one_line(train, flags, message):
    with pytest.raises(SystemExit, match=message):
        train("run", *flags)


def test_old_checkpoints_are_not_silently_mixed_in(train):
    train("run", "--keep_checkpoints")
    with pytest.raises(SystemExit, match="--resume_from_checkpoint true"):
        train("run")


def test_going_on_from_a_trained_model(train, trained):
    same = AutoModel.from_pretrained(train("same", "--model", trained, "--head_learning_rate", 0))
    assert torch.equal(same.classifier.weight, AutoModel.from_pretrained(trained).classifier.weight)
    rows = relabelled({"positive": "Good", "neutral": "GOOD", "negative": "bad"})
    pipe = pipeline("aspect-sentiment", model=str(train("own", "--model", trained, rows=rows)))
    assert pipe(SENTENCE, all_scores=True)[0]["scores"].keys() == {"bad", "good"}


def test_both_stages_of_rilgnet_resume_and_the_generator_is_reused(train, backbone, monkeypatch):
    flags = ["--architecture", "rilgnet", "--max_generated_tokens", 4, "--generator", backbone("gpt2")]
    whole = train("whole", *flags)
    generator = load_file(whole / "generator/model.safetensors")
    name = "transformer.h.0.mlp.c_fc.weight"
    assert not torch.equal(generator[name], load_file(f"{backbone('gpt2')}/model.safetensors")[name])
    saved = load_file(whole / "model.safetensors")
    assert all(torch.equal(saved[f"writer.generator.{name}"], weight) for name, weight in generator.items())

    def save_and_die(trainer, *args, **kwargs):
        save(trainer, *args, **kwargs)
        raise KeyboardInterrupt

    save = Trainer._save_checkpoint
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_save_checkpoint", save_and_die)
        for _ in range(3):  # twice in the generator's stage, once in the second
            with pytest.raises(KeyboardInterrupt):
                train("killed", *flags, "--resume_from_checkpoint", "true")
    monkeypatch.setattr(building, "fine_tune_generator", None)
    resumed = train("killed", *flags, "--resume_from_checkpoint", "true")
    torch.testing.assert_close(load_file(resumed / "model.safetensors"), saved)
    reused = train("reused", *flags[:-1], whole / "generator")
    torch.testing.assert_close(load_file(reused / "model.safetensors"), saved)


def test_the_runtime_of_a_resumed_run_covers_both_stages_and_all_parts(train, backbone, monkeypatch):
    flags = ["--architecture", "rilgnet", "--max_generated_tokens", 4, "--generator", backbone("gpt2")]
    clock, step, note = Mock(**{"perf_counter.return_value": 0}), Trainer.training_step, stopwatch.Stopwatch.note

    def step_for_a_second(*args, **kwargs):
        clock.perf_counter.return_value += 1
        return step(*args, **kwargs)

    def note_and_die(watch):
        note(watch)
        raise KeyboardInterrupt

    def runtime(resume):
        folder = train("run", *flags, "--keep_checkpoints", "--resume_from_checkpoint", resume)
        return json.loads((folder / "all_results.json").read_text())["total_runtime"]

    for module in (run, stopwatch):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(Trainer, "training_step", step_for_a_second)
    with monkeypatch.context() as patch:
        patch.setattr(stopwatch.Stopwatch, "note", note_and_die)
        for _ in range(3):  # twice in the generator's stage, once in the second
            with pytest.raises(KeyboardInterrupt):
                runtime("true")
    resumed = runtime("true")
    assert resumed == clock.perf_counter() > 0
    assert runtime("false") == resumed


def test_a_teacher_softens_gold_labels_and_labels_raw_text(train, trained, tmp_path):
    teacher = Teacher(AutoModel.from_pretrained(trained), ["positive", "neutral", "negative"], 0.4, 1.0)
    wrong = {"text": "The pasta was great.", "aspects": [{"start": 4, "end": 9, "label": "negative"}]}
    assert teacher.soften([wrong])[0]["aspects"][0]["probabilities"] == pytest.approx([0.4, 0, 0.6], abs=0.02)
    assert [(a["start"], a["label"]) for a in teacher.label([wrong])[0]["aspects"]] == [(4, "positive")]
    (tmp_path / "raw.txt").write_text("Lovely, the staff was great.\n")
    folder = train("student", "--teacher", trained, "--unlabelled", tmp_path / "raw.txt")
    assert "model-labelled" in (folder / "README.md").read_text()


def test_a_resumed_run_does_not_ask_the_teacher_again(train, trained, tmp_path, monkeypatch):
    (tmp_path / "raw.txt").write_text("Lovely, the staff was great.\n")
    flags = ["--teacher", trained, "--unlabelled", tmp_path / "raw.txt", "--resume_from_checkpoint", "true"]
    whole = train("whole", *flags)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "train", Mock(side_effect=KeyboardInterrupt))
        train("killed", *flags)
    monkeypatch.setattr(Teacher, "_ask", Mock(side_effect=AssertionError("asked again")))
    with pytest.raises(AssertionError, match="asked again"):
        train("killed", *flags, "--teacher_weight", 0.9)
    resumed = train("killed", *flags)
    torch.testing.assert_close(*(load_file(folder / "model.safetensors") for folder in (resumed, whole)))
    assert not list(resumed.glob("checkpoint-*")) and not (resumed / PREPARED).exists()


def test_a_wildcard_names_a_family_of_corpora(monkeypatch):
    monkeypatch.setattr(mixing, "load_splits", lambda *_, **__: {"train": reviews()})
    options = DataOptions(["dimabsa-*:2", "mams"], classify_only=["*-ja"], gold_only=["dim*"], unlabelled=["oats-*"])
    data = mixing.load_run_data(options, 0)
    assert [(s.name, s.passes, s.records[0]["exhaustive"], s.gold_only) for s in data.sources] == [
        ("dimabsa-ja", 2, False, True),
        ("dimabsa-zh", 2, True, True),
        ("mams", 1, True, False),
    ]
    assert [source.name for source in data.unlabelled] == ["oats-food", "oats-hotel"]
    with pytest.raises(ValueError, match="'memd-\\*' is not among"):
        mixing.load_run_data(DataOptions(["mams"], gold_only=["memd-*"]), 0)


def test_a_mix_trains_on_no_held_out_text(monkeypatch):
    rows = reviews()
    shouted = [row | {"text": row["text"].upper()} for row in rows]
    splits = {
        "rest14": {"train": rows[:40], "test": rows[50:55]},
        "mams": {"train": shouted[30:], "validation": rows[:5]},
    }
    monkeypatch.setattr(mixing, "load_splits", lambda name, *_, **__: splits[name])
    data = mixing.load_run_data(DataOptions(dataset=["rest14:2", "mams"], classify_only=["mams"], skip_test=True), 0)
    plain, joined = (mixing.one_epoch(data.sources, share, 0) for share in (0, 1))
    assert not {text_key(row["text"]) for row in plain} & {text_key(row["text"]) for row in rows[:5] + rows[50:55]}
    assert [sum(row["exhaustive"] is flag for row in plain) for flag in (True, False)] == [70, 25]

    def terms(records):
        return sorted((row["text"][a["start"] : a["end"]], a["label"]) for row in records for a in row["aspects"])

    assert len(joined) < 0.6 * len(plain) and terms(joined) == terms(plain)


def test_a_corpus_that_does_not_train_the_tagger_still_teaches_where_opinions_are():
    whole, kept = (
        mixing.load_run_data(DataOptions(dataset=["feedback"], classify_only=names), 0).sources[0].records
        for names in (None, ["feedback"])
    )
    assert kept == [record | {"exhaustive": False} for record in whole]
    assert {record["opinion_coverage"] for record in kept} == {"all"} and not all(r["opinions"] for r in kept)


@pytest.mark.parametrize(
    ("flags", "launched", "expected"), [([], True, [3]), ([], False, []), (["--cpu_threads", 2], True, [2])]
)
def test_a_lone_launched_process_takes_every_core(train, monkeypatch, flags, launched, expected):
    asked = []
    monkeypatch.setattr(torch, "set_num_threads", asked.append)
    monkeypatch.setattr("psutil.cpu_count", lambda logical: 3)
    monkeypatch.setattr("aspect_sentiment.training.run.usable_cores", lambda: 6)
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "no")
    if not launched:
        monkeypatch.delenv("ACCELERATE_MIXED_PRECISION")
    train("cores", *flags)
    assert asked == expected
