"""The commands that make or move a model."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .options import DEFAULT_MODEL, Model, Overwrite


def train(context: typer.Context) -> None:
    """Train a model. Takes the recipe and options of train.py."""
    from aspect_sentiment.training.run import main

    main(context.args)


def export(
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")],
    model: Model = DEFAULT_MODEL,
    int8: Annotated[bool, Option("--int8", help="Quantize the encoder: faster, smaller, a little less exact.")] = False,
    no_guidance: Annotated[bool, Option("--no-guidance", help="Export a guided RILGNet without its guidance.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a model that runs through ONNX Runtime. Use its folder like any other model's."""
    from aspect_sentiment.hub.folder import check_folder
    from aspect_sentiment.ready.resolve import load_model
    from aspect_sentiment.runtime.export import export_onnx
    from aspect_sentiment.runtime.onnx_encoder import GRAPH_FILE

    if not overwrite:
        check_folder(output)
        if (output / "config.json").exists() and not (output / GRAPH_FILE).exists():
            raise ValueError(f"{output} holds a model that the export would overwrite. Choose another folder.")
    loaded = load_model(model)
    if no_guidance and getattr(loaded.config, "uses_generator", False):
        loaded = load_model(model, guidance=False)
        loaded.config.provenance = (loaded.config.provenance or {}) | {"results": []}
    export_onnx(loaded, output, int8, overwrite)
    print(f"Wrote {output}")


def push(
    model: Annotated[str, Argument(help="A ready model or a folder.")],
    repo_id: Annotated[str, Argument(help="Such as your-name/your-model.")],
    private: Annotated[
        bool | None, Option("--private/--public", help="A new repository is private by default.")
    ] = None,
    revision: Annotated[str | None, Option(help="The branch to push to.")] = None,
    token: Annotated[str | None, Option(help="By default, HF_TOKEN or the one from `hf auth login`.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Upload a model to the Hugging Face Hub, with its code and card."""
    from aspect_sentiment.hub.upload import require_token
    from aspect_sentiment.ready.resolve import load_model

    require_token(token)
    commit = load_model(model).push_to_hub(
        repo_id, private=private, revision=revision, token=token, overwrite=overwrite
    )
    print(commit.commit_url)
