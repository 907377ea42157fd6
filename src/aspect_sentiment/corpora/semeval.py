"""The XML of SemEval 2014 to 2016, and of MAMS."""

from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from .records import Problems, Record, check_text, make_aspect, make_record


def _parse(path: Path) -> tuple[Element, dict[Element, int]]:
    """The document, and the line of each element, which `ElementTree.parse` forgets."""
    builder, parser, lines = TreeBuilder(), expat.ParserCreate(), {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = builder.start(tag.lower(), {name.lower(): value for name, value in attributes.items()})
        lines[element] = parser.CurrentLineNumber

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: builder.end(tag.lower())
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(path.read_bytes(), True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise ValueError(f"{path}, line {error.lineno}: not well-formed XML ({cause})") from None
    return builder.close(), lines


def read_semeval(path: Path) -> list[Record]:
    """Sentences with their `aspectTerm` or `Opinion` spans. A `NULL` target names no words and is left out."""
    root, lines = _parse(path)
    records, problems = [], Problems(path)
    for sentence in root.iter("sentence"):
        with problems.at(lines[sentence]):
            text, aspects = check_text(sentence.findtext("text")), []
            for node in (*sentence.iter("aspectterm"), *sentence.iter("opinion")):
                term = node.get("term", node.get("target", "NULL"))
                if term != "NULL":
                    with problems.at(lines[node]):
                        aspects.append(make_aspect(text, node.get("from"), node.get("to"), node.get("polarity"), term))
            records.append(make_record(text, aspects, exhaustive=sentence.get("outofscope", "").lower() != "true"))
    problems.raise_any()
    return records
