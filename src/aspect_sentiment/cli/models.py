"""The commands that make or move a model."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .options import DEFAULT_MODEL, Model


def train(context: typer.Context) -> None:
    """Train a model. Takes the recipe and options of train.py."""
    from aspect_sentiment.training.run import main

    main(context.args)


def export(
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")],
    model: Model = DEFAULT_MODEL,
    int8: Annotated[bool, Option("--int8", help="Quantize the encoder: faster, smaller, a little less exact.")] = False,
    no_guidance: Annotated[bool, Option("--no-guidance", help="Export a guided RILGNet without its guidance.")] = False,
) -> None:
    """Write a model that runs through ONNX Runtime. Use its folder like any other model's."""
    from aspect_sentiment.ready.resolve import load_model
    from aspect_sentiment.runtime.export import export_onnx
    from aspect_sentiment.runtime.onnx_encoder import GRAPH_FILE

    if (output / "config.json").exists() and not (output / GRAPH_FILE).exists():
        raise ValueError(f"{output} holds a model that the export would overwrite. Choose another folder.")
    loaded = load_model(model)
    if no_guidance and getattr(loaded.config, "uses_generator", False):
        loaded = load_model(model, guidance=False)
        loaded.config.provenance = (loaded.config.provenance or {}) | {"results": []}
    export_onnx(loaded, output, int8)
    print(f"Wrote {output}")


def push(
    model: Annotated[str, Argument(help="A ready model or a folder.")],
    repo_id: Annotated[str, Argument(help="Such as your-name/your-model.")],
    private: Annotated[bool, Option("--private", help="Create the repository as private.")] = False,
    revision: Annotated[str | None, Option(help="The branch to push to.")] = None,
    token: Annotated[str | None, Option(help="By default, HF_TOKEN or the one from `hf auth login`.")] = None,
) -> None:
    """Upload a model to the Hugging Face Hub, with its code and card."""
    from aspect_sentiment.hub.upload import require_token, upload_checkpoint
    from aspect_sentiment.ready.resolve import load_model

    require_token(token)
    with tempfile.TemporaryDirectory() as folder:
        load_model(model).save_pretrained(folder)
        if Path(model, "README.md").is_file():  # its owner may have edited it
            shutil.copyfile(Path(model, "README.md"), Path(folder, "README.md"))
        commit = upload_checkpoint(Path(folder), repo_id, private=private or None, revision=revision, token=token)
    print(commit.commit_url)
