"""`src/aspect_sentiment` is the package. The top-level folders in `MAPPED` are installed inside it."""

import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
MAPPED = ["configuration", "processing", "hub", "modeling", "pipelines", "recipes", "model_cards"]
PACKAGES = {f"aspect_sentiment.{folder}": folder for folder in MAPPED}
DEMO = ["gradio>=6.34"]
CHECKS = ["build", "hypothesis", "import-linter", "mypy", "playwright", "pytest", "pytest-xdist", "ruff"]
SERVE = ["fastapi>=0.168.5", "pydantic>=2.14", "uvicorn>=0.58"]

setup(
    name="aspect-sentiment",
    version=re.findall(r'__version__ = "(.+)"', (HERE / "src/aspect_sentiment/__init__.py").read_text("utf-8"))[0],
    description="Aspect-based sentiment analysis with Hugging Face: ACLT, RILGNet and ready models",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=[*find_packages("src"), *PACKAGES],
    py_modules=["aspect_sentiment_launcher"],
    package_dir={"": "src"} | PACKAGES,
    package_data={
        "aspect_sentiment": ["py.typed"],
        "aspect_sentiment.report": ["assets/*"],
        "aspect_sentiment.workbench": ["assets/*", "assets/vendor/*"],
        "aspect_sentiment.corpora": [
            "sources.json",
            "feedback/*.txt",
            "feedback/*/*.txt",
            "codes/*.csv",
            "codes/*/*.csv",
        ],
        "aspect_sentiment.model_cards": ["template.md"],
        "aspect_sentiment.ready": ["base/*", "large/*", "multilingual/*", "small/*"],
        "aspect_sentiment.recipes": ["*.yaml", "accelerate/*.yaml"],
    },
    install_requires=[
        "torch>=2.13",
        "transformers>=5.27,<6",
        "accelerate>=1.16",
        "datasets>=5.2",
        "evaluate>=0.4.6",
        "huggingface-hub>=2.8",
        "safetensors>=0.8",
        "peft>=0.22",
        "onnx>=1.24",
        "onnxruntime>=1.32",
        "onnxscript>=0.7.2",
        "openpyxl>=3.1.5",
        "python-calamine>=0.11",
        "py3langid>=0.4",
        "scikit-learn>=1.6",
        "typer>=0.29.5",
        "rich>=15",
        "filelock>=3.15.4",
        "babel>=2.14",
        "mail-parser-reply>=1.36",
        "phonenumbers>=9",
        "python-stdnum>=2.2",
        "python-pptx>=1.0.2",
        "xlsxwriter>=3.2",
        # These come with the packages above, which set their versions.
        "httpx2",
        "jinja2",
        "joblib",
        "networkx",
        "numpy",
        "onnx-ir",
        "pandas",
        "psutil",
        "pyarrow",
        "pyyaml",
        "regex",
        "scipy",
        "threadpoolctl",
        "tokenizers",
        "tqdm",
    ],
    extras_require={
        "demo": DEMO,
        "serve": SERVE,
        "dev": [*DEMO, *SERVE, *CHECKS],
    },
    entry_points={"console_scripts": ["aspect-sentiment = aspect_sentiment_launcher:main"]},
)
