import pytest
import torch
from accelerate.utils import send_to_device
from transformers import AutoModel

from aspect_sentiment.training.collating import Collator
from aspect_sentiment.training.features import make_examples
from support.tiny import SENTENCE, opinion_reviews, record, reviews
from support.variants import VARIANTS

each_variant = pytest.mark.parametrize("settings", VARIANTS.values(), ids=VARIANTS)


def training_batch(model, records):
    if model.config.opinions:
        records = [*records, *opinion_reviews()[:4]]
    return Collator(model.processor)(make_examples(records, model.processor))


@each_variant
def test_padding_and_neighbours_change_nothing(build, settings):
    model = build(**settings)
    short = {"text": "Lovely wine list.", "aspects": ["wine list"]}
    long = {"text": SENTENCE * 3, "aspects": ["pasta", "service"]}
    alone, together = model(**model.processor([short])), model(**model.processor([long, short]))
    torch.testing.assert_close(together.logits[-1, 0], alone.logits[0, 0], atol=1e-4, rtol=1e-4)


@each_variant
@pytest.mark.parametrize("precision", [None, torch.bfloat16, torch.float16])
def test_every_trained_weight_gets_a_finite_gradient(build, settings, precision):
    model = build(**settings).train()
    batch = training_batch(model, [*reviews()[-6:], record("pasta", pasta="neutral")])
    with torch.autocast("cpu", precision, enabled=precision is not None):
        loss = model(**batch).loss
    loss.backward()
    assert loss.isfinite()
    assert [
        n for n, w in model.named_parameters() if w.requires_grad and (w.grad is None or not w.grad.isfinite().all())
    ] == []


@pytest.mark.parametrize("architecture", ["aclt", "rilgnet"])
def test_a_batch_without_aspects_still_reaches_every_weight(build, architecture):
    model = build(architecture, tagger=True).train()
    model(**training_batch(model, reviews()[-2:])).loss.backward()
    assert all(weight.grad.isfinite().all() for weight in model.parameters() if weight.requires_grad)


@pytest.mark.parametrize("encoder", ["bert", "roberta", "modernbert", "xlm-roberta", "distilbert"])
@pytest.mark.parametrize("variant", ["shared", "pair", "guided"])
def test_backbones_keep_their_weights_and_reload(build, backbone, tmp_path, encoder, variant):
    model = build(encoder=encoder, **VARIANTS[variant])
    pretrained = AutoModel.from_pretrained(backbone(encoder)).state_dict()
    assert all(torch.equal(weight, pretrained[name]) for name, weight in model.encoder.state_dict().items())
    model.save_pretrained(tmp_path)
    loaded = AutoModel.from_pretrained(tmp_path)
    logits = [m(**m.processor(SENTENCE, aspects=["pasta", "service"])).logits for m in (model, loaded)]
    assert type(loaded) is type(model)
    torch.testing.assert_close(*logits)


@pytest.mark.parametrize("architecture", ["aclt", "rilgnet"])
def test_any_labels_and_class_weights(build, architecture):
    labels = {0: "bad", 1: "good"}
    plain, weighted = build(architecture, id2label=labels), build(architecture, id2label=labels, class_weights=[1, 3])
    for model in (plain, weighted):
        model.config.root_loss_weight = 0
    batch = training_batch(plain, [record(SENTENCE, pasta="good")])
    assert plain(**batch).logits.shape == (1, 1, 2)
    torch.testing.assert_close(weighted(**batch).loss, 3 * plain(**batch).loss)


@pytest.mark.cuda
@each_variant
def test_cuda_agrees_with_the_cpu_and_saves(build, settings, tmp_path):
    model = build(**settings)
    batch = model.processor(SENTENCE, aspects=["pasta", "service"])
    expected = model(**batch).logits
    torch.testing.assert_close(model.cuda()(**batch.to("cuda")).logits.cpu(), expected, atol=1e-3, rtol=1e-3)
    model.save_pretrained(tmp_path)
    torch.testing.assert_close(AutoModel.from_pretrained(tmp_path)(**batch.to("cpu")).logits, expected)


@pytest.mark.cuda
@each_variant
@pytest.mark.parametrize("precision", [None, torch.bfloat16, torch.float16])
def test_cuda_backward(build, settings, precision):
    model = build(**settings).cuda().train()
    batch = send_to_device(training_batch(model, reviews()[-6:]), "cuda")
    with torch.autocast("cuda", precision, enabled=precision is not None):
        loss = model(**batch).loss
    loss.backward()
    assert all(weight.grad.isfinite().all() for weight in model.parameters() if weight.requires_grad)


@pytest.mark.parametrize("architecture", ["aclt", "rilgnet"])
def test_forward_takes_the_usual_keywords(build, architecture, tmp_path):
    build(architecture).save_pretrained(tmp_path)
    model = AutoModel.from_pretrained(tmp_path, attn_implementation="eager")
    batch = model.processor(SENTENCE, aspects=["pasta"])
    output, length = model(**batch, output_hidden_states=True, output_attentions=True), batch.input_ids.shape[1]
    assert [tuple(states.shape) for states in output.hidden_states] == [(1, length, 32)] * 3
    assert [tuple(weights.shape) for weights in output.attentions] == [(1, 2, length, length)] * 2
    plain = model(**batch, return_dict=False)
    assert isinstance(plain, tuple) and torch.equal(plain[0], output.logits) and "attentions" not in model(**batch)
    model.config.output_hidden_states = True
    assert len(model(**batch).hidden_states) == 3


def replica_of(module):
    """A module as `DataParallel` copies it to a device: its weights are plain attributes, and not parameters."""
    replica = module._replicate_for_data_parallel()
    replica._modules = {name: child and replica_of(child) for name, child in module._modules.items()}
    for name, weight in module._parameters.items():
        setattr(replica, name, None if weight is None else weight.view_as(weight))
    return replica


@each_variant
def test_a_data_parallel_replica_gives_the_same_loss(build, settings):
    model = build(**settings)
    batch, replica = training_batch(model, reviews()[-6:]), replica_of(model)
    assert not list(replica.parameters())
    torch.testing.assert_close(replica(**batch).loss, model(**batch).loss)
