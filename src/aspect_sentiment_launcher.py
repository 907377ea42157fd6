"""The installed command. It loads `aspect_sentiment/cli` as a package of its own, as the whole one takes seconds."""

import sys
from importlib import import_module, util
from importlib.machinery import ModuleSpec


def main() -> None:
    package, commands = util.find_spec("aspect_sentiment"), ModuleSpec("aspect_sentiment_cli", None)
    assert package and package.submodule_search_locations
    commands.submodule_search_locations = [f"{folder}/cli" for folder in package.submodule_search_locations]
    sys.modules[commands.name] = util.module_from_spec(commands)
    import_module(".commands", commands.name).main()
