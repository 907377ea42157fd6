"""Faster float32 matrix products for inference on a CPU.

PyTorch sends them to MKL, which leaves AVX-512 unused on AMD processors. Its other library, oneDNN, uses it on any
processor, and is then over twice as fast. On Intel's it is slower.
`torch.backends.mkldnn.enabled = False` turns this module off.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode


def _is_plain(*tensors: Any) -> bool:
    return all(
        type(tensor) in (Tensor, torch.nn.Parameter) and tensor.dtype == torch.float32 and tensor.numel()
        for tensor in tensors
    )


class _OneDnnProducts(TorchFunctionMode):
    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is functional.linear and len(args) == 3 and _is_plain(*args[:2]):
            inputs, weight, bias = args
        elif func is torch.addmm and not kwargs and _is_plain(*args) and args[0].dim() == 1:  # GPT-2's linear layer
            bias, inputs, weight = args[0], args[1], args[2].T
        else:
            return func(*args, **kwargs or {})
        # A weight with gaps between its rows gets oneDNN's reference kernel, which is hundreds of times slower.
        if not weight.T.is_contiguous():
            weight = weight.contiguous()
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


def fast_products(device: torch.device) -> AbstractContextManager[Any]:
    """A block whose linear layers run through oneDNN, where that helps and no gradient is needed."""
    usable = (
        device.type == "cpu"
        and not (torch.is_grad_enabled() or torch.is_autocast_enabled("cpu") or torch.compiler.is_compiling())
        and not torch.jit.is_tracing()
        and torch.backends.mkldnn.enabled
        and hasattr(torch.ops.mkldnn, "_linear_pointwise")
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
        and "Intel" not in torch.cpu.get_capabilities().get("cpu_name", "")
    )
    return _OneDnnProducts() if usable else nullcontext()
