"""Copying the code that a checkpoint needs into its folder.

transformers loads remote code from one flat folder, so the export follows the entry module's relative imports and
rewrites each to `from .module import`. That needs unique file names, and imports in the `from ... import` form. The
copy can export itself in turn.
"""

import re
from importlib import util
from pathlib import Path

from ..configuration.configuration_base import ENTRY_MODULE, IS_REMOTE_CODE
from .card_template import TEMPLATE
from .endpoint_handler import EndpointHandler

_RELATIVE_IMPORT = re.compile(r"^( *from )(\.+(?:\w+\.)*)(\w+)( import )", re.MULTILINE)


def _source(module: str) -> str:
    if IS_REMOTE_CODE:
        return Path(__file__).with_name(module.rpartition(".")[2] + ".py").read_text(encoding="utf-8")
    spec = util.find_spec(module)
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).read_text(encoding="utf-8")


def code_files() -> dict[str, str]:
    """The entry module and all that it imports, by the names of their files."""
    sources: dict[str, str] = {}
    pending = [f"{__name__.partition('.')[0]}.{ENTRY_MODULE}"]
    while pending:
        module = pending.pop()
        package, _, name = module.rpartition(".")
        if name not in sources:
            sources[name] = _source(module)
            pending += [util.resolve_name(m[2] + m[3], package) for m in _RELATIVE_IMPORT.finditer(sources[name])]
    # Only Python files reach the module cache, so the card's template travels as one.
    sources["card_template"] = f'"""The template of the model card."""\n\nTEMPLATE = {TEMPLATE!r}\n'
    return {f"{name}.py": _RELATIVE_IMPORT.sub(r"\1.\3\4", source) for name, source in sources.items()}


def export_code(folder: Path) -> None:
    for name, source in code_files().items():
        (folder / name).write_text(source, encoding="utf-8")


def export_handler(folder: Path) -> None:
    (folder / "handler.py").write_text(_source(EndpointHandler.__module__), encoding="utf-8")
