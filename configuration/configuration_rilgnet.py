"""The config of RILGNet."""

from typing import Any, ClassVar

from transformers import AutoConfig

from .configuration_base import AspectSentimentConfig, as_config, option


class RilgnetConfig(AspectSentimentConfig):
    """Settings of `RilgnetForAspectSentiment`, beside those of `AspectSentimentConfig`."""

    model_type = "rilgnet"
    model_class_name: ClassVar[str] = "RilgnetForAspectSentiment"
    sub_configs: ClassVar[dict[str, Any]] = {"encoder_config": AutoConfig, "generator_config": AutoConfig}

    generator_config: Any = None  # of the language model that writes the guidance; GPT-2 by default
    guidance: bool = option(True, "Use inverse learning guidance. Without it, no generator is loaded or saved.")
    num_rounds: int = option(3, "Rounds of aspect correlation. A single round gets no guidance.")
    word_attention: str = option("bilinear", "`bilinear`, or `linear` as in equation 2, which cannot see the aspect.")
    guidance_scale: float | None = option(None, "Multiplies equation 12; by default D/2, which cancels its 2/D.")
    max_prompt_aspects: int = 8  # a text with more gets several prompts
    max_generated_tokens: int = option(24, "The length at which a generated sentence is cut.")
    sample_from: int = 5  # candidates for each generated token
    prompt_cache_size: int = 50_000  # generated sentences that are remembered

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
