"""A folder that runs the demo when it is uploaded as a Hub Space."""

import shutil
from importlib import metadata
from pathlib import Path

from ..ready.resolve import READY_MODELS, load_model
from .widgets import gr

README = """---
title: Aspect sentiment
sdk: gradio
sdk_version: {version}
python_version: "3.12"
app_file: app.py
---

What does a review say about each thing that it mentions? Type one. It is not kept.
"""
APP = """import os
from pathlib import Path

if os.environ.get("SPACES_ZERO_GPU"):  # it starts only an app that has such a function, called or not
    import spaces

    @spaces.GPU
    def unused():
        pass


from aspect_sentiment.demo.interface import run_demo

if __name__ == "__main__":
    run_demo({model}, device="cpu", as_space=True)
"""


def write_space(model: str, folder: Path) -> None:
    """The folder gets a copy of this package, and of a local `model`, so it needs nothing unpublished."""
    if folder.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} is not empty. Name a new folder for the Space.")
    is_local = model not in READY_MODELS and Path(model).is_dir()
    if model not in READY_MODELS:
        loaded = load_model(model)  # a wrong name fails here, not in the Space
        if is_local:
            loaded.save_pretrained(folder / "model")
    package = Path(__file__).parents[1]
    shutil.copytree(package, folder / package.name, ignore=shutil.ignore_patterns("__pycache__"))
    requirements = [line for line in metadata.requires("aspect-sentiment") or () if "extra ==" not in line]
    if (folder / "model/encoder.onnx").exists():
        requirements.append("onnxruntime")
    for name, content in {
        "README.md": README.format(version=gr.__version__),
        "app.py": APP.format(model='str(Path(__file__).parent / "model")' if is_local else repr(model)),
        "requirements.txt": "\n".join(requirements) + "\n",
    }.items():
        (folder / name).write_text(content, encoding="utf-8")
