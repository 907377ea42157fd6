"""The one module that a checkpoint's `auto_map` and `custom_pipelines` name, so that every class is loaded once."""

# ruff: noqa: F401
from .configuration.configuration_aclt import AcltConfig
from .configuration.configuration_rilgnet import RilgnetConfig
from .modeling.modeling_aclt import AcltForAspectSentiment
from .modeling.modeling_rilgnet import RilgnetForAspectSentiment
from .pipelines.hub_tasks import EndpointRequest
from .pipelines.pipeline_aspect_sentiment import AspectSentimentPipeline
from .pipelines.text_classification import AcltForSequenceClassification, RilgnetForSequenceClassification
