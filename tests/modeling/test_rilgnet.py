import time
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModel

from aspect_sentiment.modeling.guidance import guidance_gradient, write_prompt
from support.tiny import SENTENCE

PROMPTS = ["[pasta: positive.]", "[wine list: negative, staff: neutral.]", "[screen: neutral.]"]


def run(model, aspects=("pasta", "service"), text=SENTENCE):
    with torch.inference_mode():
        return model(**model.processor(text, aspects=aspects), output_structure=True)


def test_the_closed_form_gradient_equals_autograd():
    joint, generated = torch.randn(3, 8, requires_grad=True), torch.randn(3, 8)
    (generated - joint).square().mean(dim=1).sum().backward()
    torch.testing.assert_close(guidance_gradient(joint, generated), joint.grad)


def test_the_prompt_is_the_papers():
    assert write_prompt([(" Pasta", "positive"), ("service", "negative")]) == "[pasta: positive, service: negative.]"


@pytest.mark.parametrize(("score", "same"), [("bilinear", False), ("linear", True)])
def test_only_the_printed_attention_ignores_the_aspect(build, score, same):
    pasta, service = run(build("rilgnet", word_attention=score)).word_attention[0]
    assert torch.allclose(pasta, service, atol=1e-3) == same


def test_the_order_of_the_request_only_orders_the_output(build):
    model = build("rilgnet", max_prompt_aspects=2)
    ordered, shuffled = run(model, ["pasta", "service", "slow"]), run(model, ["slow", "pasta", "service"])
    order = [2, 0, 1]
    torch.testing.assert_close(shuffled.round_logits, ordered.round_logits[:, order])
    torch.testing.assert_close(shuffled.word_attention, ordered.word_attention[:, order])
    torch.testing.assert_close(shuffled.correlations, ordered.correlations[:, order][..., order])
    assert shuffled.generated_sentences[0] == [ordered.generated_sentences[0][index] for index in order]


def test_another_sentence_changes_round_two_and_not_round_one(build):
    model = build("rilgnet")
    before = run(model)
    model.writer.cache.update(dict.fromkeys(model.writer.cache, "The staff was awful."))
    after = run(model)
    assert after.generated_sentences[0][0][0] == "The staff was awful."
    assert torch.equal(after.round_logits[:, :, 0], before.round_logits[:, :, 0])
    assert not torch.allclose(after.round_logits[:, :, 1], before.round_logits[:, :, 1], atol=1e-3)


def test_an_empty_generated_sentence_is_harmless(build):
    model = build("rilgnet")
    run(model)
    model.writer.cache.update(dict.fromkeys(model.writer.cache, ""))
    assert run(model).logits.isfinite().all()


def test_a_sentence_depends_on_its_prompt_alone(build):
    together, alone = build("rilgnet").writer, build("rilgnet").writer
    for writer in (together, alone):  # make sentences end at different steps
        writer.generator.lm_head.weight.data[writer.tokenizer.eos_token_id] *= 3
    prompts = PROMPTS + [f"[thing {number}: neutral.]" for number in range(12)]
    state = torch.get_rng_state()
    sentences = together(prompts)
    assert torch.equal(torch.get_rng_state(), state)
    assert sentences == [alone([prompt])[0] for prompt in prompts]
    assert len(set(sentences)) > 3


def test_sampling_from_one_candidate_is_greedy_generation(build):
    writer = build("rilgnet", sample_from=1).writer
    for prompt, sentence in zip(PROMPTS, writer(PROMPTS), strict=True):
        inputs = writer.tokenizer(prompt, return_tensors="pt")
        tokens = writer.generator.generate(**inputs, max_new_tokens=6)[0, inputs.input_ids.shape[1] :]
        assert sentence == writer.tokenizer.decode(tokens, skip_special_tokens=True).strip()


def test_the_cache_is_bounded_and_counted(build):
    writer = build("rilgnet", prompt_cache_size=2).writer
    sentences = writer([*PROMPTS, PROMPTS[0]])
    assert (len(writer.cache), writer.counts["hits"], writer.counts["misses"]) == (2, 1, 3)
    assert writer(PROMPTS) == sentences[:3]
    assert (len(writer.cache), writer.counts["hits"], writer.counts["misses"]) == (2, 3, 4)


def test_more_aspects_than_a_prompt_holds(build):
    model = build("rilgnet")
    output = run(model, "pasta", "pasta " * 30)
    assert output.logits.shape == (1, 30, 3) and output.logits.isfinite().all()
    assert max(prompt.count(":") for prompt in model.writer.cache) == model.config.max_prompt_aspects


def test_a_reloaded_model_answers_alike_with_its_generator_frozen(build, tmp_path):
    model = build("rilgnet")
    expected = run(model)
    assert torch.equal(run(model).logits, expected.logits)
    model.save_pretrained(tmp_path)
    loaded = AutoModel.from_pretrained(tmp_path)
    assert run(loaded).generated_sentences == expected.generated_sentences
    torch.testing.assert_close(run(loaded).round_logits, expected.round_logits)
    assert not any(module.training for module in loaded.train().writer.modules())
    assert not any(weight.requires_grad for weight in loaded.writer.parameters())


def test_without_guidance_no_generator_is_loaded_or_saved(build, tmp_path):
    zeroed = build("rilgnet", guidance_scale=0.0)
    zeroed.save_pretrained(tmp_path / "guided")
    model = AutoModel.from_pretrained(tmp_path / "guided", guidance=False)
    torch.testing.assert_close(run(model).logits, run(zeroed).logits)
    model.save_pretrained(tmp_path / "plain")
    assert model.writer is None and not (tmp_path / "plain/generator_tokenizer").exists()
    assert not any("generator" in name for name in load_file(tmp_path / "plain/model.safetensors"))


def test_the_loss_is_the_mean_over_rounds(build):
    model, labels = build("rilgnet", num_rounds=4), torch.tensor([[2, 0]])
    output = model(**model.processor(SENTENCE, aspects=["pasta", "service"]), labels=labels)
    losses = [torch.nn.functional.cross_entropy(output.round_logits[0, :, r], labels[0]) for r in range(4)]
    torch.testing.assert_close(output.loss, sum(losses) / 4)


def test_threads_take_turns_at_the_cache(build):
    writer, inside, met = build("rilgnet", prompt_cache_size=2).writer, [], []
    expected = writer(PROMPTS)

    class Slow(OrderedDict):
        def __contains__(self, prompt):
            inside.append(prompt)
            time.sleep(0.005)
            met.append(len(inside))
            inside.pop()
            return super().__contains__(prompt)

    writer.cache = Slow(writer.cache)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(writer, [PROMPTS] * 8)) == [expected] * 8
    assert set(met) == {1} and writer.counts.total() == 27
