"""The config of ACLT."""

from typing import ClassVar

from .configuration_base import AspectSentimentConfig


class AcltConfig(AspectSentimentConfig):
    """Settings of `AcltForAspectSentiment`, beside those of `AspectSentimentConfig`.

    Args:
        encoding: `"shared"` encodes a text once for all aspects. `"pair"`, the paper's, encodes it once for each.
        tree_encoder: `"attention"` (equation 9), `"gcn"`, or `"none"` for no latent tree.
        root_loss_weight: The paper's alpha (equation 12). 0 turns root refinement off.
        fixed_root: Root every tree on the aspect's first token.
        single_root: Allow only trees with exactly one root.
        prune_order: Keep only the edges within this many hops of the aspect.
        edge_size: Width of the projections that score edges (equation 1). `None`, the paper's, is the encoder's width.
        gcn_layers: Depth of the GCN.
    """

    model_type = "aclt"
    model_class_name: ClassVar[str] = "AcltForAspectSentiment"

    encoding: str = "shared"
    tree_encoder: str = "attention"
    root_loss_weight: float = 0.1
    fixed_root: bool = False
    single_root: bool = False
    prune_order: int | None = None
    edge_size: int | None = None
    gcn_layers: int = 2

    @property
    def one_aspect_per_row(self) -> bool:
        return self.encoding == "pair"

    def check(self) -> None:
        super().check()
        self._require_choice("encoding", ("shared", "pair"))
        self._require_choice("tree_encoder", ("attention", "gcn", "none"))
        self._require("root_loss_weight", 0 <= self.root_loss_weight < 1, "at least 0 and below 1")
        for field in ("prune_order", "edge_size", "gcn_layers"):
            value = getattr(self, field)
            self._require(field, value is None or value >= 1, "at least 1")
