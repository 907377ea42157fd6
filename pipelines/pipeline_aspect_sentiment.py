"""The `aspect-sentiment` pipeline."""

from collections.abc import Hashable
from typing import Any

from transformers import AutoTokenizer, Pipeline

from ..modeling.digests import source_digest
from ..processing.processor import AspectSentimentProcessor
from ..processing.text_requests import Request
from ..processing.words import Pair
from .answering import Answering
from .explanations import explain_request
from .result_fields import Result


class AspectSentimentPipeline(Answering, Pipeline):  # type: ignore[misc]
    """Says what a text thinks of each of its aspects.

    Example:
        >>> pipe = pipeline("aspect-sentiment")
        >>> [(r["aspect"], r["label"]) for r in pipe("The pasta was great but the service was slow.")]
        [('pasta', 'positive'), ('service', 'negative')]
    """

    model: Any  # a `SentimentModel`, and a `PreTrainedModel` for the base class
    _load_tokenizer: Any = False  # the model brings its own
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = _load_tokenizer

    def __init__(self, model: Any, tokenizer: Any = None, **kwargs: Any) -> None:
        if not hasattr(model, "classify"):
            raise ValueError(
                f"{type(model).__name__} is not an aspect-sentiment model. Use an ACLT or RILGNet checkpoint, "
                "or train one over this encoder."
            )
        if tokenizer is not None:
            tokenizer = AutoTokenizer.from_pretrained(tokenizer) if isinstance(tokenizer, str) else tokenizer
            model.processor = AspectSentimentProcessor(tokenizer, model.config)
        kwargs.pop("local_files_only", None)
        self._assigners = {}
        self._digests: dict[Any, str] = {}
        super().__init__(model.eval(), tokenizer=model.processor.tokenizer, **kwargs)

    def __getstate__(self) -> dict[str, Any]:
        """Without the remembered topics, so that using a pipeline does not change its hash for `datasets`."""
        return vars(self) | {"_assigners": {}, "_digests": {}}

    def _model_state(self) -> Hashable:
        """Training would show in the topic head."""
        return tuple(self.model.topic_head.bias.tolist())

    def weights_digest(self) -> str:
        """The weights of a model with topics are hashed again only if they have changed."""
        if not self.model.config.topics:
            return source_digest(self.model)
        key = self._model_state()
        digest = self._digests.get(key) or source_digest(self.model)
        self._digests = {key: digest}
        return digest

    def _stop_training(self) -> None:
        if self.model.training:
            self.model.eval()

    def _explain(self, request: Request, pairs: list[Pair], batch_size: int | None) -> dict[Pair, Result]:
        return explain_request(self.model, request.text, pairs, batch_size, question=request.question)

    def save_pretrained(self, save_directory: Any, **kwargs: Any) -> None:
        """Write the same complete folder as the model's `save_pretrained`."""
        self.model.save_pretrained(save_directory, **kwargs)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> Any:
        """Upload the same complete folder as the model's `push_to_hub`."""
        return self.model.push_to_hub(repo_id, **kwargs)
