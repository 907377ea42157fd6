"""The commands that make or move a model."""

from functools import partial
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
    stock: Annotated[bool, Option("--stock", help="Write a plain token classifier, which the Hub can serve.")] = False,
    texts: Annotated[Path | None, Option(help="Reviews like yours, without labels, for --stock to learn from.")] = None,
    no_guidance: Annotated[bool, Option("--no-guidance", help="Export a guided RILGNet without its guidance.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a model that runs through ONNX Runtime, or with --stock through transformers alone."""
    if (stock and int8) or (texts and not stock):
        raise ValueError("--int8 is only for an ONNX export, and --texts only for a --stock one.")

    from aspect_sentiment.hub.folder import check_folder
    from aspect_sentiment.ready.resolve import load_model
    from aspect_sentiment.reviews.table import read_reviews
    from aspect_sentiment.runtime.graph_network import GRAPH_FILE
    from aspect_sentiment.stock.export import export_stock, is_stock

    if not overwrite:
        check_folder(output)
        if (output / "config.json").exists() and not (is_stock(output) if stock else (output / GRAPH_FILE).exists()):
            raise ValueError(f"{output} holds a model that the export would overwrite. Choose another folder.")
    own_texts = [each.own_words for review in read_reviews(texts) for each in review.texts] if texts else []
    loaded = load_model(model)
    if no_guidance and getattr(loaded.config, "uses_generator", False):
        loaded = load_model(model, guidance=False)
        loaded.config.provenance = (loaded.config.provenance or {}) | {"results": []}
    if stock:
        for result in export_stock(loaded, output, own_texts, overwrite):
            agreement = 100 * result["metrics"]["agreement_f1"]
            print(f"On {result['dataset']}, it agrees with the full model at an F1 of {agreement:.1f}")
    else:
        from aspect_sentiment.runtime.export import export_onnx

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
    from aspect_sentiment.stock.export import is_stock, push_stock

    require_token(token)
    upload = partial(push_stock, Path(model)) if is_stock(Path(model)) else load_model(model).push_to_hub
    print(upload(repo_id, private=private, revision=revision, token=token, overwrite=overwrite).commit_url)
