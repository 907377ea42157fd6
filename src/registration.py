"""Registers the configs, the models and the task with transformers."""


from transformers import AutoConfig, AutoModel
from transformers.pipelines import PIPELINE_REGISTRY

from .configuration.configuration_base import TASK
from .remote_entry import AcltForAspectSentiment, AspectSentimentPipeline, RilgnetForAspectSentiment

for model_class in (AcltForAspectSentiment, RilgnetForAspectSentiment):
    AutoConfig.register(model_class.config_class.model_type, model_class.config_class, exist_ok=True)
    AutoModel.register(model_class.config_class, model_class, exist_ok=True)

PIPELINE_REGISTRY.register_pipeline(TASK, AspectSentimentPipeline, pt_model=AutoModel, type="text")
