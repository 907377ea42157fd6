import inspect
import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModel, Trainer, TrainerCallback, pipeline

from aspect_sentiment import AspectSentimentTrainer, AspectSentimentTrainingArguments
from aspect_sentiment.training.ordering import LengthGroupedOrder
from support.tiny import opinion_reviews, reviews

DATA = reviews()


def make_trainer(model, folder, data=DATA, **settings):
    settings = {"num_train_epochs": 2, "learning_rate": 1e-3, "disable_tqdm": True, "use_cpu": True} | settings
    args = AspectSentimentTrainingArguments(str(folder), **settings)
    return AspectSentimentTrainer(model, args, train_dataset=data, eval_dataset=DATA[::3])


class Kill(TrainerCallback):
    def __init__(self, step):
        self.step = step

    def on_step_end(self, args, state, control, **kwargs):
        if state.global_step == self.step:
            raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [
        ("aclt", {}),
        ("aclt", {"lora_rank": 2}),
        ("rilgnet", {"eval_strategy": "no", "save_strategy": "steps", "save_steps": 3}),
    ],
)
def test_a_killed_run_resumes_to_the_same_weights(build, tmp_path, architecture, settings):
    settings = {"num_train_epochs": 3, "metric_for_best_model": "loss"} | settings
    whole = make_trainer(build(architecture, tagger=True), tmp_path / "whole", **settings)
    whole.train()
    killed = make_trainer(build(architecture, tagger=True), tmp_path / "killed", **settings)
    killed.add_callback(Kill(7))
    with pytest.raises(KeyboardInterrupt):
        killed.train()
    (tmp_path / "killed/checkpoint-99").mkdir()  # a save that the kill cut short
    resumed = make_trainer(build(architecture, tagger=True), tmp_path / "killed", **settings)
    resumed.add_callback(Kill(1))  # starting over would hit this
    resumed.train(resume_from_checkpoint=True)
    torch.testing.assert_close(resumed.model.state_dict(), whole.model.state_dict(), atol=0, rtol=0)


def test_the_best_checkpoint_wins_and_training_stops_early(build, tmp_path):
    trainer = make_trainer(build(), tmp_path, num_train_epochs=20, early_stopping_patience=2, greater_is_better=True,
                           metric_for_best_model="loss", learning_rate=5e-3, warmup_steps=0)  # fmt: skip
    trainer.train()  # the "best" loss is the highest, so an early one
    assert trainer.state.best_global_step < trainer.state.global_step < trainer.state.max_steps
    best = load_file(Path(trainer.state.best_model_checkpoint, "model.safetensors"))
    torch.testing.assert_close(dict(trainer.model.state_dict()), best)


@pytest.mark.parametrize("architecture", ["aclt", "rilgnet"])
def test_accumulation_gives_the_step_of_one_large_batch(build, tmp_path, architecture):
    weights = []
    for size, steps in ((12, 1), (3, 4)):
        model = build(architecture, tagger=True, dropout=0.0)
        for module in model.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0.0
        sgd = {"optim": "sgd", "max_grad_norm": 0, "warmup_steps": 0, "learning_rate": 0.1, "head_learning_rate": 0.1}
        sizes = {"per_device_train_batch_size": size, "gradient_accumulation_steps": steps, "max_steps": 1}
        make_trainer(model, tmp_path / str(size), DATA[:5] + DATA[-7:], **sgd, **sizes).train()
        weights.append(model.state_dict())
    torch.testing.assert_close(*weights)
    assert not torch.allclose(weights[0]["classifier.weight"], build(architecture, tagger=True).classifier.weight)


def test_lora_is_merged_on_save(build, tmp_path):
    model, untouched = build(), build()
    trainer = make_trainer(model, tmp_path, lora_rank=2)
    trainer.train()
    trainer.save_model()
    saved, before = AutoModel.from_pretrained(tmp_path).state_dict(), untouched.state_dict()
    changed = {name for name in before if not torch.equal(saved[name], before[name])}
    assert "encoder.encoder.layer.0.attention.self.query.weight" in changed
    assert not any("LayerNorm" in name or "embeddings" in name for name in changed)
    assert not list(tmp_path.glob("*.bin"))


@pytest.mark.parametrize("architecture", ["aclt", "rilgnet"])
@pytest.mark.parametrize("option", ["bf16", "gradient_checkpointing"])
def test_mixed_precision_and_activation_checkpointing_train(build, tmp_path, architecture, option):
    model = build(architecture)
    before = {name: weight.clone() for name, weight in model.state_dict().items()}
    output = make_trainer(model, tmp_path, max_steps=2, warmup_steps=0, **{option: True}).train()
    changed = {name for name, weight in model.state_dict().items() if not torch.equal(weight, before[name])}
    assert 0 < output.training_loss < 100
    assert "encoder.encoder.layer.0.attention.self.query.weight" in changed
    assert not any(name.startswith("writer.") for name in changed)


def test_an_encoder_without_activation_checkpointing_trains_all_the_same(build, tmp_path, caplog):
    trainer = make_trainer(build(encoder="mpnet"), tmp_path, max_steps=1, gradient_checkpointing=True)
    assert trainer.train().global_step == 1 and caplog.text.count("trains without it") == 1


def test_mixed_precision_applies_to_every_step_and_to_no_inference(build, tmp_path):
    trainer, seen = make_trainer(build(), tmp_path, bf16=True), set()
    trainer.model.classifier.register_forward_hook(lambda layer, _, logits: seen.add((layer.training, logits.dtype)))
    trainer.train()
    assert seen == {(True, torch.bfloat16), (False, torch.float32)}, "accelerate may wrap `forward` in another way"


def test_the_trainers_figures_are_the_pipelines(build, tmp_path):
    trainer = make_trainer(build(tagger=True), tmp_path, balance_classes=True)
    trainer.train()
    trainer.save_model()
    results = pipeline("aspect-sentiment", model=str(tmp_path))(DATA)
    hits = [
        a["label"] == r["label"]
        for row, rs in zip(DATA, results, strict=True)
        for a, r in zip(row["aspects"], rs, strict=True)
    ]
    output = trainer.predict(DATA)
    assert output.metrics["test_accuracy"] == pytest.approx(sum(hits) / len(hits))
    assert list(output.predictions.argmax(axis=1) == output.label_ids) == hits
    negative, neutral, positive = json.loads((tmp_path / "config.json").read_text())["class_weights"]
    assert neutral == pytest.approx(2 * positive) and negative == pytest.approx(positive)


def test_batches_are_grouped_by_length_and_differ_by_epoch():
    lengths = [(7 * index) % 50 for index in range(203)]
    first, second = (
        list(LengthGroupedOrder(lengths, [None] * len(lengths), 8, 0, lambda e=epoch: e)) for epoch in (0, 1)
    )
    assert sorted(first) == list(range(203)) and first != second
    batches = [[lengths[index] for index in first[start : start + 8]] for start in range(0, 200, 8)]
    assert max(max(batch) - min(batch) for batch in batches) <= 3


def test_a_large_batch_has_several_kinds_in_runs():
    kinds = [index // 256 for index in range(8 * 256 + 5)]
    order = list(LengthGroupedOrder([10] * len(kinds), kinds, 128, 0, lambda: 0))
    assert sorted(order) == list(range(len(kinds)))
    assert all(len({kinds[index] for index in order[start : start + 32]}) == 1 for start in range(0, 2048, 32))
    assert all(len({kinds[index] for index in order[start : start + 128]}) > 1 for start in range(0, 2048, 128))


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("_get_train_sampler", ["train_dataset"]),
        ("_save", ["output_dir", "state_dict"]),
        ("_load_from_checkpoint", ["resume_from_checkpoint", "model"]),
        ("_load_best_model", []),
        ("_push_from_checkpoint", ["checkpoint_folder"]),
        ("_finish_current_push", []),
    ],
)
def test_the_private_parts_of_trainer_that_we_override_are_unchanged(name, parameters):
    advice = f"transformers changed `Trainer.{name}`: adapt its override in training/"
    assert getattr(AspectSentimentTrainer, name) is not getattr(Trainer, name, None)
    assert f"self.{name}" in inspect.getsource(Trainer), advice
    assert list(inspect.signature(getattr(Trainer, name)).parameters)[1:] == parameters, advice


def test_a_second_run_with_lora_trains_the_encoder_again(build, tmp_path):
    trainer, weights = make_trainer(build(), tmp_path, lora_rank=2, eval_strategy="no", num_train_epochs=1), []
    for _ in range(2):
        trainer.train()
        weights.append({name: weight.clone() for name, weight in trainer.model.encoder.state_dict().items()})
    changed = {name for name in weights[0] if not torch.equal(weights[0][name], weights[1][name])}
    assert "encoder.layer.0.attention.self.query.weight" in changed and not any("LayerNorm" in n for n in changed)


def test_the_training_set_can_be_evaluated(build, tmp_path):
    trainer = make_trainer(build(), tmp_path, iter(DATA), max_steps=1)
    trainer.train()
    assert trainer.evaluate(trainer.train_dataset)["eval_aspects"] == 90


@pytest.mark.parametrize("strategy", ["sequential", "random", "group_by_length", "batch_rebalance"])
def test_the_sampling_strategy_decides_the_order(build, tmp_path, strategy):
    trainer = make_trainer(build(), tmp_path, train_sampling_strategy=strategy, per_device_train_batch_size=10)
    batches = [(batch["labels"] >= 0).sum(dim=1).tolist() for batch in trainer.get_train_dataloader()]
    aspects = [count for batch in batches for count in batch]
    assert sorted(aspects) == [1] * 30 + [2] * 30 and (aspects == sorted(aspects)) == (strategy == "sequential")
    if strategy in ("random", "group_by_length"):
        assert all(len(set(batch)) == 1 for batch in batches) == (strategy == "group_by_length")


def test_a_killed_run_with_topics_draws_the_same_topics_when_it_resumes(build, tmp_path):
    def trainer(name):
        model = build(tagger=True, opinions=True, topics=True)
        return make_trainer(model, tmp_path / name, opinion_reviews()[::3], eval_strategy="no")

    whole = trainer("whole")
    whole.train()
    killed = trainer("killed")
    killed.add_callback(Kill(4))
    with pytest.raises(KeyboardInterrupt):
        killed.train()
    resumed = trainer("killed")
    resumed.add_callback(Kill(1))
    resumed.train(resume_from_checkpoint=True)
    torch.testing.assert_close(resumed.model.state_dict(), whole.model.state_dict(), atol=0, rtol=0)
