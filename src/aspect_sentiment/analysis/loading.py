"""Choosing how a model runs, and loading it as a pipeline. torch is imported only where it is needed."""

import gc
import os
import platform
import shutil
import sys
from collections.abc import Mapping
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

from ..pipelines.answering import Answering
from ..pipelines.result_fields import Result
from ..processing.text_requests import Request
from ..processing.words import Pair
from ..ready.cache import cached_folder
from ..ready.resolve import INT8_BY_DEFAULT, load_model, packaged_files, ready_name
from ..runtime.light_model import LightModel, StoredConfig, code_version

DTYPES = ("float32", "bfloat16", "float16")
GPU_DEVICES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA's, AMD's, and any under WSL


def register_models() -> None:
    """Importing the package does this, but the installed command skips that."""
    from transformers.pipelines import PIPELINE_REGISTRY

    from ..configuration.configuration_base import TASK
    from ..registration import register

    if TASK not in PIPELINE_REGISTRY.supported_tasks:
        register()


def _load(name: str | Path, **kwargs: Any) -> Any:
    register_models()
    return load_model(str(name), **kwargs)


def pipeline_around(model: Any, device: Any) -> Any:
    from ..configuration.configuration_base import TASK
    from ..pipelines.pipeline_aspect_sentiment import AspectSentimentPipeline

    return AspectSentimentPipeline(model, task=TASK, device=device)


class LightPipeline(Answering):
    """The pipeline of a `LightModel`. Explanations need PyTorch's layers, which the first one loads."""

    def __init__(self, folder: Path) -> None:
        self.model = LightModel(folder)
        self.device_placement = nullcontext
        self._batch_size = None
        self._preprocess_params, self._forward_params, self._postprocess_params = {}, {}, {}
        self._assigners = {}

    def weights_digest(self) -> str:
        return str(self.model.config.encoder_config.source_digest)

    @cached_property
    def _whole(self) -> Any:
        return pipeline_around(_load(self.model.name_or_path), "cpu")

    def _explain(self, request: Request, pairs: list[Pair], batch_size: int | None) -> Mapping[Pair, Result]:
        return self._whole._explain(request, pairs, batch_size)


def has_gpu() -> bool:
    """PyTorch is asked only where there is a sign of one."""
    is_apple = sys.platform == "darwin" and platform.machine() == "arm64"
    if not (is_apple or shutil.which("nvidia-smi") or any(map(os.path.exists, GPU_DEVICES))):
        return False
    import torch

    return torch.accelerator.is_available()


def _is_cpu(device: str) -> bool:
    """Each process of `accelerate launch` calls it `cpu:0`."""
    return str(device).partition(":")[0] == "cpu"


def takes_int8(name: str, device: str | None, dtype: str | None) -> bool:
    """Whether int8 is the default: for a ready model that loses next to nothing by it, on a CPU."""
    if dtype is not None or ready_name(name) not in INT8_BY_DEFAULT:
        return False
    return not has_gpu() if device is None else _is_cpu(device)


def fast_model(model: str | os.PathLike[str] = "small") -> str:
    """The folder of the int8 export of a ready model, a folder or a Hub id. It is made once, and kept under `HF_HOME`.

    Example:
        >>> pipe = pipeline("aspect-sentiment", model=fast_model(), device="cpu")
    """
    name = os.fspath(model)

    def export(folder: Path) -> None:
        from ..runtime.export import export_onnx

        export_onnx(_load(name), folder, int8=True)
        gc.collect()  # the float32 model and its graphs are held by cycles

    if ready := ready_name(name):  # known by its packaged files, so that finding it loads nothing
        return str(cached_folder(f"{ready}-int8", [code_version().encode(), *packaged_files(ready)], export))
    from ..runtime.export import fast_export

    return str(fast_export(_load(name)))


def load_pipeline(name: str, device: str | None = None, dtype: str | None = None, fast: bool | None = None) -> Any:
    """The pipeline of a ready model, a folder or a Hub id. `fast` says whether it runs in int8, if that matters."""
    if dtype not in (None, *DTYPES):
        raise ValueError(f"`dtype` must be float32, bfloat16 or float16, but is {dtype!r}.")
    if fast and (dtype not in (None, "float32") or not _is_cpu(device or "cpu")):
        raise ValueError("`fast` runs in int8 on the CPU, so it takes no other `dtype` or `device`.")
    if fast or (fast is None and takes_int8(name, device, dtype)):
        folder = Path(fast_model(name))
        has_heads = StoredConfig(folder).encoder_config.heads
        return LightPipeline(folder) if has_heads else pipeline_around(_load(folder), "cpu")
    import torch

    model = _load(name, dtype=dtype and getattr(torch, dtype))
    try:
        model = model.to(device or model.device)
    except (AssertionError, RuntimeError) as error:
        raise ValueError(f"`device` {device} cannot be used: {error}") from None
    return pipeline_around(model, device)
