"""The config of RILGNet."""

from typing import Any, ClassVar

from transformers import AutoConfig

from .configuration_base import AspectSentimentConfig, as_config


class RilgnetConfig(AspectSentimentConfig):
    """Settings of `RilgnetForAspectSentiment`, beside those of `AspectSentimentConfig`.

    Args:
        generator_config: The config of the language model that writes the guidance. Defaults to GPT-2.
        guidance: Whether to use inverse learning guidance. Without it, no generator is loaded or saved.
        num_rounds: Rounds of aspect correlation. A single round gets no guidance.
        word_attention: How a word is scored for an aspect: `"bilinear"`, or `"linear"` as printed in equation 2, which
            gives every aspect the same weights.
        guidance_scale: Multiplies the gradient of equation 12. 1 is the paper's. `None` is half the encoder's width,
            which cancels that gradient's factor of 2/D.
        max_prompt_aspects: Aspects in one prompt. A text with more gets several prompts.
        max_generated_tokens: The length at which a generated sentence is cut.
        sample_from: The next token is sampled from this many candidates.
        prompt_cache_size: How many generated sentences are remembered.
    """

    model_type = "rilgnet"
    model_class_name: ClassVar[str] = "RilgnetForAspectSentiment"
    sub_configs: ClassVar[dict[str, Any]] = {"encoder_config": AutoConfig, "generator_config": AutoConfig}

    generator_config: Any = None
    guidance: bool = True
    num_rounds: int = 3
    word_attention: str = "bilinear"
    guidance_scale: float | None = None
    max_prompt_aspects: int = 8
    max_generated_tokens: int = 24
    sample_from: int = 5
    prompt_cache_size: int = 50_000

    def __post_init__(self, **kwargs: Any) -> None:
        wanted = self.generator_config or {"model_type": "gpt2"}
        self.generator_config = as_config(wanted) if self.uses_generator else None
        super().__post_init__(**kwargs)

    @property
    def uses_generator(self) -> bool:
        """Whether any round is guided."""
        return self.guidance and self.num_rounds > 1

    def check(self) -> None:
        super().check()
        self._require_choice("word_attention", ("bilinear", "linear"))
        for field in ("num_rounds", "max_prompt_aspects", "max_generated_tokens", "sample_from", "prompt_cache_size"):
            self._require(field, getattr(self, field) >= 1, "at least 1")
        self._require("guidance", not self.uses_generator or bool(self.generator_config), "off without a generator")
