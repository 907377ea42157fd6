"""The installed command. It skips the package's `__init__`, which takes seconds to import transformers."""

import sys
from importlib import import_module, util


def main() -> None:
    if "aspect_sentiment" not in sys.modules:
        package = util.find_spec("aspect_sentiment")
        assert package is not None
        sys.modules[package.name] = util.module_from_spec(package)
    import_module("aspect_sentiment.cli.commands").main()
