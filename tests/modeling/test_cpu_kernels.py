import pytest
import torch
from transformers.pytorch_utils import Conv1D

from aspect_sentiment.modeling.cpu_kernels import fast_products

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def as_on_an_avx512_processor(monkeypatch):
    if not torch.backends.mkldnn.is_available():
        pytest.skip("this PyTorch has no oneDNN")
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"cpu_name": "AMD EPYC"})


def run(layer, inputs):
    """The layer's output, and whether oneDNN computed it."""
    with torch.profiler.profile() as profile, fast_products(CPU):
        output = layer(inputs)
    return output, any(event.name == "mkldnn::_linear_pointwise" for event in profile.events())


@pytest.mark.parametrize(
    "make", [lambda: torch.nn.Linear(6, 4), lambda: torch.nn.Linear(6, 4, False), lambda: Conv1D(4, 6)]
)
def test_inference_goes_through_onednn_with_the_same_result(make):
    layer, inputs = make(), torch.randn(2, 3, 6)
    with torch.inference_mode():
        output, used = run(layer, inputs)
        torch.testing.assert_close(output, layer(inputs))
    assert used


def test_training_other_precisions_and_the_switch_keep_the_stock_products(monkeypatch):
    layer, inputs = torch.nn.Linear(6, 4), torch.randn(3, 6)
    output, used = run(layer, inputs)
    assert output.requires_grad and not used
    with torch.no_grad():
        with torch.autocast("cpu", torch.bfloat16):
            assert run(layer, inputs)[0].dtype == torch.bfloat16
        assert not run(torch.nn.Linear(6, 4).double(), inputs.double())[1]
        monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
        assert not run(layer, inputs)[1]


def test_an_intel_processor_keeps_the_stock_products(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"cpu_name": "Intel Xeon"})
    with torch.no_grad():
        assert not run(torch.nn.Linear(6, 4), torch.randn(3, 6))[1]


def test_onednn_never_gets_a_weight_with_gaps_between_its_rows(monkeypatch):
    product, seen = torch.ops.mkldnn._linear_pointwise, []
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", lambda *args: seen.append(args[1]) or product(*args))
    inputs, weight = torch.randn(5, 6), torch.randn(4, 3, 6)[:, -1]
    with torch.no_grad(), fast_products(CPU):
        output = torch.nn.functional.linear(inputs, weight, None)
    torch.testing.assert_close(output, inputs @ weight.T)
    assert [found.is_contiguous() for found in seen] == [True]


def test_the_private_operator_is_as_we_call_it():
    schema = torch.ops.mkldnn._linear_pointwise.default._schema
    names = [argument.name for argument in schema.arguments]
    assert names == ["X", "W", "B", "attr", "scalars", "algorithm"], "torch changed it: adapt modeling/cpu_kernels.py"
