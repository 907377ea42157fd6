"""The config of ACLT."""

from typing import ClassVar

from .configuration_base import AspectSentimentConfig, option


class AcltConfig(AspectSentimentConfig):
    """Settings of `AcltForAspectSentiment`, beside those of `AspectSentimentConfig`."""

    model_type = "aclt"
    model_class_name: ClassVar[str] = "AcltForAspectSentiment"

    encoding: str = option("shared", "`shared` encodes a text once for all aspects; `pair`, the paper's, for each.")
    tree_encoder: str = option("attention", "`attention` (equation 9), `gcn`, or `none` for no latent tree.")
    root_loss_weight: float = option(0.1, "The paper's alpha (equation 12). 0 turns root refinement off.")
    fixed_root: bool = option(False, "Root every tree on the aspect's first token.")
    single_root: bool = option(False, "Allow only trees with exactly one root.")
    prune_order: int | None = option(None, "Keep only the edges within this many hops of the aspect.")
    edge_size: int | None = option(None, "Width of the edge scorer (equation 1); in the paper, the encoder's.")
    scale_edges: bool = option(False, "Divide edge scores by the root of that width. Training does so above 512.")
    gcn_layers: int = option(2, "Depth of the GCN.")

    @property
    def one_aspect_per_row(self) -> bool:
        return self.encoding == "pair"

    @property
    def judges_aspects_apart(self) -> bool:
        return True

    def check(self) -> None:
        super().check()
        self._require_choice("encoding", ("shared", "pair"))
        self._require_choice("tree_encoder", ("attention", "gcn", "none"))
        self._require("root_loss_weight", 0 <= self.root_loss_weight < 1, "at least 0 and below 1")
        for field in ("prune_order", "edge_size", "gcn_layers"):
            value = getattr(self, field)
            self._require(field, value is None or value >= 1, "at least 1")
