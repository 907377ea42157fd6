"""Each top-level folder is installed under the one import name, `aspect_sentiment`."""

import re
from pathlib import Path

from setuptools import setup

HERE = Path(__file__).parent
FOLDERS = [
    "configuration", "processing", "hub", "modeling", "pipelines", "corpora", "ready", "training", "runtime", "app",
    "recipes", "model_cards",
]  # fmt: skip
PACKAGES = {"aspect_sentiment": "src"} | {f"aspect_sentiment.{folder}": folder for folder in FOLDERS}
ONNX = ["onnx>=1.24", "onnxruntime>=1.32", "onnxscript>=0.7.2"]
DEMO = ["gradio>=6.34"]

setup(
    name="aspect-sentiment",
    version=re.findall(r'__version__ = "(.+)"', (HERE / "src/__init__.py").read_text(encoding="utf-8"))[0],
    description="Aspect-based sentiment analysis with Hugging Face: ACLT, RILGNet and ready models",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=list(PACKAGES),
    package_dir=PACKAGES,
    package_data={
        "aspect_sentiment": ["py.typed"],
        "aspect_sentiment.app": ["assets/*"],
        "aspect_sentiment.corpora": ["sources.json"],
        "aspect_sentiment.model_cards": ["template.md"],
        "aspect_sentiment.ready": ["base/*", "small/*"],
        "aspect_sentiment.recipes": ["*.yaml", "accelerate/*.yaml"],
    },
    install_requires=[
        "torch>=2.13",
        "transformers>=5.17,<6",
        "accelerate>=1.16",
        "datasets>=5.2",
        "evaluate>=0.4.6",
        "huggingface-hub>=1.31",
        "safetensors>=0.8",
        "peft>=0.22",
        "openpyxl>=3.1.5",
        "typer>=0.29.5",
        "rich>=15",
        # These come with the packages above, which set their versions.
        "jinja2",
        "networkx",
        "numpy",
        "psutil",
        "pyarrow",
        "pyyaml",
        "regex",
        "tokenizers",
        "tqdm",
    ],
    extras_require={
        "onnx": ONNX,
        "demo": DEMO,
        "dev": [*ONNX, *DEMO, "build", "hypothesis", "import-linter", "mypy", "playwright", "pytest", "ruff"],
    },
    entry_points={"console_scripts": ["aspect-sentiment = aspect_sentiment.app.cli:main"]},
)
