"""The installed command. It runs the commands' file by its path, as importing the package takes seconds."""

import runpy
from importlib.util import find_spec


def main() -> None:
    package = find_spec("aspect_sentiment")
    assert package and package.submodule_search_locations
    runpy.run_path(f"{package.submodule_search_locations[0]}/cli/commands.py", run_name="__main__")
