"""ACLT: aspect-centric latent trees (Zhou et al., EMNLP 2021). Equation numbers are the paper's."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ..configuration.configuration_aclt import AcltConfig
from ..processing.tagging import IGNORED
from .matrix_tree import prune_edges, root_refinement_loss, tree_marginals
from .modeling_base import AspectSentimentModel, AspectSentimentOutput
from .span_pooling import mean_weights, span_mask
from .tree_encoders import AcltGraphConvolution, AcltStructuredAttention

# With the shared encoding, an aspect raises its own tokens' root scores by this much and lowers the others'.
ROOT_SHIFT = 5.0
# Trees are induced in groups of about this many matrix entries, which bounds the memory of inference.
GROUP_ENTRIES = 2**21


@dataclass
class AcltOutput(AspectSentimentOutput):
    """Beside `AspectSentimentOutput`'s fields, for a model with a latent tree:

    Args:
        root_losses: `[batch, aspects]`, equation 8.
        edge_marginals: `[batch, aspects, heads, children]`, with `output_structure=True`.
        root_marginals: `[batch, aspects, tokens]`, with `output_structure=True`.
    """

    root_losses: Tensor | None = None
    edge_marginals: Tensor | None = None
    root_marginals: Tensor | None = None


class Forest(NamedTuple):
    """What the trees of a batch are made from, with an entry for each row."""

    states: Tensor
    edge_scores: Tensor
    root_scores: Tensor
    nodes: Tensor


class AcltTreeInducer(nn.Module):
    """Scores edges and roots (equations 1 and 2), and turns the scores into marginals for each aspect."""

    def __init__(self, config: AcltConfig, width: int) -> None:
        super().__init__()
        self.config = config
        size = config.edge_size or width
        self.head = nn.Linear(width, size, bias=False)
        self.child = nn.Linear(width, size, bias=False)
        self.bilinear = nn.Linear(size, size, bias=False)
        self.root = None if config.fixed_root else nn.Linear(width, 1, bias=False)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        edge_scores = torch.tanh(self.head(states)) @ self.bilinear(torch.tanh(self.child(states))).transpose(1, 2)
        if self.config.scale_edges:
            edge_scores = edge_scores * self.bilinear.in_features**-0.5
        root_scores = states.new_zeros(states.shape[:2]) if self.root is None else self.root(states).squeeze(2)
        return edge_scores, root_scores

    def marginals(
        self, edge_scores: Tensor, root_scores: Tensor, nodes: Tensor, aspect: Tensor
    ) -> tuple[Tensor, Tensor]:
        config, may_root = self.config, None
        if config.fixed_root:
            may_root = aspect & (aspect.cumsum(dim=1) == 1)
        elif config.encoding == "shared":
            root_scores = root_scores + torch.where(aspect, ROOT_SHIFT, -ROOT_SHIFT)
        edges, roots = tree_marginals(edge_scores, root_scores, nodes, may_root, config.single_root)
        if config.prune_order:
            edges = prune_edges(edges, roots, aspect, config.prune_order)
        return edges, roots


class AcltForAspectSentiment(AspectSentimentModel):
    """Induces a dependency tree rooted in each aspect, and classifies from what the tree gathers.

    Example:
        >>> model = AcltForAspectSentiment.from_encoder("sentence-transformers/all-MiniLM-L6-v2")  # untrained heads
        >>> model(**model.processor("The soup was cold.", aspects=["soup"])).logits.shape
        torch.Size([1, 1, 3])
    """

    config_class = AcltConfig

    def __init__(self, config: AcltConfig, encoder: Any = None) -> None:
        super().__init__(config, encoder)
        self.tree_inducer = None if config.tree_encoder == "none" else AcltTreeInducer(config, self.width)
        if config.tree_encoder == "attention":
            self.tree_encoder: nn.Module = AcltStructuredAttention(self.width)
        elif config.tree_encoder == "gcn":
            self.tree_encoder = AcltGraphConvolution(self.width, config.gcn_layers)
        self.post_init()

    def _readout(self, aspects: Tensor, dtype: torch.dtype) -> Tensor:
        """The paper reads the first token's state, which knows the aspect only if the input names it."""
        first = torch.arange(aspects.shape[-1], device=aspects.device) == 0
        return mean_weights(first.expand_as(aspects) if self.config.one_aspect_per_row else aspects, dtype)

    def forest(self, states: Tensor, text_mask: Tensor) -> Forest:
        assert self.tree_inducer is not None
        edge_scores, root_scores = self.tree_inducer(states)
        first = torch.arange(states.shape[1], device=states.device) == 0
        return Forest(states, edge_scores, root_scores, text_mask | first)

    def read_trees(self, forest: Forest, rows: Tensor, aspects: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The features, edge marginals and root marginals of `[trees, tokens]` aspects, each in one of `rows`."""
        assert self.tree_inducer is not None
        states, edge_scores, root_scores, nodes = (each.index_select(0, rows) for each in forest)
        edges, roots = self.tree_inducer.marginals(edge_scores, root_scores, nodes, aspects)
        dtype = states.dtype
        weights, readout = mean_weights(aspects, dtype), self._readout(aspects, dtype)
        return self.tree_encoder(states, edges.to(dtype), roots.to(dtype), weights, readout).to(dtype), edges, roots

    def classify(
        self, states: Tensor, input_ids: Tensor, text_mask: Tensor, aspect_spans: Tensor, output_structure: bool = False
    ) -> AcltOutput:
        length = states.shape[1]
        aspects = span_mask(aspect_spans, length)
        if self.tree_inducer is None:
            return AcltOutput(logits=self.classifier(self.dropout(self._readout(aspects, states.dtype) @ states)))

        forest = self.forest(states, text_mask)
        present = aspects.any(dim=2)
        features = states.new_zeros(*present.shape, self.width)
        root_losses = torch.zeros(present.shape, device=states.device)
        all_edges = root_losses.new_zeros(*aspects.shape, length) if output_structure else None
        all_roots = root_losses.new_zeros(aspects.shape) if output_structure else None
        # A batch without aspects still makes one empty group, so that every weight takes part in the backward pass.
        for group in present.nonzero().split(max(GROUP_ENTRIES // (length * (length + self.width)), 1)):
            rows, slots = group.unbind(dim=1)
            aspect = aspects[rows, slots]
            features[rows, slots], edges, roots = self.read_trees(forest, rows, aspect)
            root_losses[rows, slots] = root_refinement_loss(roots, aspect).float()
            if all_edges is not None and all_roots is not None:
                all_edges[rows, slots], all_roots[rows, slots] = edges.float(), roots.float()
        logits = self.classifier(self.dropout(features))
        return AcltOutput(logits=logits, root_losses=root_losses, edge_marginals=all_edges, root_marginals=all_roots)

    def sentiment_loss(self, output: AcltOutput, labels: Tensor, soft_labels: Tensor | None) -> Tensor:
        """Equation 12: `alpha L_root + (1 - alpha) L_class`."""
        loss = super().sentiment_loss(output, labels, soft_labels)
        if output.root_losses is None or self.config.fixed_root:
            return loss
        alpha = self.config.root_loss_weight
        return alpha * output.root_losses[labels != IGNORED].sum() + (1 - alpha) * loss
