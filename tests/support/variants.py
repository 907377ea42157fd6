"""Every kind of model, as arguments of the `build` fixture."""

VARIANTS = {
    "shared": {"tagger": True},
    "pair": {"encoding": "pair"},
    "gcn": {"tree_encoder": "gcn"},
    "no-tree": {"tree_encoder": "none"},
    "pair-no-tree": {"tree_encoder": "none", "encoding": "pair"},
    "no-refinement": {"root_loss_weight": 0.0},
    "fixed-root": {"fixed_root": True},
    "single-root": {"single_root": True, "edge_size": 8},
    "pruned": {"prune_order": 1, "encoding": "pair"},
    "topics": {"tagger": True, "opinions": True, "topics": True},
    "codes": {"tagger": True, "opinions": True, "topics": True, "codes": True, "questions": True, "normalise": True},
    "rilgnet-opinions": {"architecture": "rilgnet", "guidance": False, "tagger": True, "opinions": True},
    "guided": {"architecture": "rilgnet", "tagger": True},
    "unguided": {"architecture": "rilgnet", "guidance": False},
    "one-round": {"architecture": "rilgnet", "num_rounds": 1},
    "printed-attention": {"architecture": "rilgnet", "word_attention": "linear"},
}
