"""Registers the configs, the models and the task with transformers."""

from typing import Any

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification
from transformers.pipelines import PIPELINE_REGISTRY

from .configuration.configuration_base import TASK
from .pipelines.text_classification import AcltForSequenceClassification, RilgnetForSequenceClassification
from .ready.resolve import ready_model
from .remote_entry import AcltForAspectSentiment, AspectSentimentPipeline, RilgnetForAspectSentiment
from .runtime.onnx_encoder import OnnxEncoder


def register() -> None:
    classes: tuple[Any, ...] = (AcltForAspectSentiment, RilgnetForAspectSentiment, OnnxEncoder)
    for model_class in classes:
        AutoConfig.register(model_class.config_class.model_type, model_class.config_class, exist_ok=True)
        AutoModel.register(model_class.config_class, model_class, exist_ok=True)
    classifiers: tuple[Any, ...] = (AcltForSequenceClassification, RilgnetForSequenceClassification)
    for model_class in classifiers:
        AutoModelForSequenceClassification.register(model_class.config_class, model_class, exist_ok=True)
    PIPELINE_REGISTRY.register_pipeline(
        TASK, AspectSentimentPipeline, pt_model=AutoModel, default={"model": (ready_model(), None)}, type="text"
    )
