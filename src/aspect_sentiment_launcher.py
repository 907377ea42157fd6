"""The installed command. It skips the package's `__init__`, which takes seconds to import transformers."""

import atexit
import gc
import sys
from importlib import import_module, util


def main() -> None:
    # Python's default has it search for cycles so often, and again at the end, that a run takes a tenth longer.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if "aspect_sentiment" not in sys.modules:
        package = util.find_spec("aspect_sentiment")
        assert package is not None
        sys.modules[package.name] = util.module_from_spec(package)
    import_module("aspect_sentiment.cli.commands").main()
