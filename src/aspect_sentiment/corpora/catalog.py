"""The corpora that can be loaded by name."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

from .coded import WRITTEN_CODED, read_coded, read_texts, read_written, text_sources
from .download import TEXTS, WRITTEN
from .marked_lines import read_marked_lines
from .opinion_formats import read_dimabsa, read_memd, read_triplets, read_tuples
from .public_formats import read_aclt_split, read_arts, read_newsmtsc, read_sentfin, read_tsa_md
from .records import Record
from .semeval import read_semeval
from .target_lines import read_target_lines


@dataclass(frozen=True)
class Corpus:
    """`files` maps each split to keys of `sources.json`, which are also the paths within a local copy."""

    credit: str
    terms: str
    read: Callable[[Path], list[Record]]
    files: dict[str, list[str]]
    translates: str | None = None  # the corpus whose lines these are, in another language


def _corpus(credit: str, terms: str, read: Callable[[Path], list[Record]], folder: str, **splits: str) -> Corpus:
    return Corpus(credit, terms, read, {split: [f"{folder}/{name}"] for split, name in splits.items()})


def _semeval(year: int, train: str, test: str) -> Corpus:
    credit, terms = f"SemEval-{year} (Pontiki et al.)", "reported as non-commercial, no redistribution"
    return _corpus(credit, terms, read_semeval, f"semeval{year % 100}", train=train, test=test)


def _aclt_split(stem: str, source: Corpus) -> Corpus:
    splits = {split: f"{stem}.{part}.token.tsv" for split, part in _PARTS.items()}
    read = partial(read_aclt_split, exhaustive=stem != "twi")
    return _corpus(f"{source.credit}, as split by Zhou et al. (2021)", source.terms, read, "aclt_splits", **splits)


_PARTS = {"train": "train", "validation": "dev", "test": "test"}
_DMASTE_DOMAINS = ("beauty", "electronics", "fashion", "home")

# fmt: off
CORPORA = {
    "lap14": _semeval(2014, "Laptop_Train_v2.xml", "Laptops_Test_Gold.xml"),
    "rest14": _semeval(2014, "Restaurants_Train_v2.xml", "Restaurants_Test_Gold.xml"),
    "rest15": _semeval(2015, "ABSA-15_Restaurants_Train_Final.xml", "ABSA15_Restaurants_Test.xml"),
    "rest16": _semeval(2016, "ABSA16_Restaurants_Train_SB1_v2.xml", "EN_REST_SB1_TEST.xml.gold"),
    "rest16-es": _semeval(2016, "restaurants_train_spanish.xml", "restaurants_test_spanish.xml"),
    "twitter": _corpus("Dong et al. (2014)", "none stated", partial(read_target_lines, exhaustive=False), "twitter",
                       train="train.raw", test="test.raw"),
    "mams": _corpus("MAMS (Jiang et al., 2019)", "Apache-2.0", read_semeval, "mams",
                    train="train.xml", validation="val.xml", test="test.xml"),
    "news": _corpus("NewsMTSC (Hamborg and Donnay, 2021)", "MIT-style", read_newsmtsc, "newsmtsc",
                    train="train.jsonl", test="devtest_rw.jsonl"),
    "sentfin": _corpus("SEntFiN (Sinha et al., 2022)", "MIT", read_sentfin, "sentfin", train="SEntFiN.csv"),
    "tsa-md": _corpus("TSA-MD (Toledo-Ronen et al., 2022)", "Apache-2.0", read_tsa_md, "tsa_md",
                      train="TSA-MD.train.json", validation="TSA-MD.dev.json"),
    "arts-rest": _corpus("ARTS (Xing et al., 2020)", "none stated", read_arts, "arts", test="rest_test_enriched.json"),
    "dmaste": Corpus("DMASTE (Xu et al., 2023)", "MIT", read_triplets, {
        split: [f"dmaste/{domain}/{part}.txt" for domain in _DMASTE_DOMAINS] for split, part in _PARTS.items()
    }),
}
# fmt: on
_ACLT_STEMS = {"lap14": "lap", "rest14": "rest14", "rest15": "rest15", "rest16": "rest16", "twitter": "twi"}
CORPORA |= {f"aclt-{name}": _aclt_split(stem, CORPORA[name]) for name, stem in _ACLT_STEMS.items()}

LANGUAGES = ("ar", "de", "en", "es", "fr", "hi", "id", "ja", "ko", "nl", "pt", "ru", "tr", "vi", "zh")
HELD_OUT_DOMAINS = (
    "bus-company", "cinema", "dentist", "energy-supplier", "furniture", "it-helpdesk", "language-app", "optician",
    "bakery", "design-tool", "hostel", "loyalty-app", "help-bookshop",
)  # fmt: skip
HELD_OUT_SOURCES = ("steam", "subjqa_grocery", "travel_insurance")  # of the coded feedback


def _split_files(credit: str, read: Callable[[Path], list[Record]], folder: str, suffix: str = "txt") -> Corpus:
    return _corpus(credit, "none stated", read, folder, **{split: f"{part}.{suffix}" for split, part in _PARTS.items()})


def _opinion_corpora() -> Iterator[tuple[str, Corpus]]:
    for name in ("14lap", "14res", "15res", "16res"):
        aste = _split_files("ASTE-Data-V2 (Xu et al., 2020)", partial(read_triplets, aste=True), f"aste/{name}")
        yield f"aste-{name}", replace(aste, terms="none stated, over SemEval text")
    for domain in _DMASTE_DOMAINS:
        dmaste = _split_files(CORPORA["dmaste"].credit, read_triplets, f"dmaste/{domain}")
        yield f"dmaste-{domain}", replace(dmaste, terms=CORPORA["dmaste"].terms)
    for domain in ("clothing", "hotel", "laptop", "restaurant"):
        read = partial(read_memd, domain=domain)
        yield f"memd-{domain}", _split_files("MEMD-ABSA (Cai et al., 2023)", read, f"memd/{domain}", "json")
    for domain in ("food", "hotel"):
        oats = _split_files("OATS (Chebolu et al., 2024)", partial(read_tuples, domain=domain), f"oats/{domain}")
        if domain == "hotel":
            del oats.files["test"]  # it is mostly unlabelled
        yield f"oats-{domain}", oats
    for domain, language in product(("hotel", "laptop", "phone", "restaurant"), LANGUAGES):
        read = partial(read_tuples, domain=domain, has_words=False)
        mabsa = _split_files("M-ABSA (Wu et al., 2025)", read, f"mabsa/{domain}/{language}")
        yield (
            f"mabsa-{domain}-{language}",
            mabsa if language == "en" else replace(mabsa, translates=f"mabsa-{domain}-en"),
        )
    for language, folder in {"ja": "jpn_hotel", "zh": "zho_restaurant"}.items():
        read = partial(read_dimabsa, domain=folder[4:])
        yield f"dimabsa-{language}", _split_files("DimABSA (2026)", read, f"dimabsa/{folder}", "jsonl")


def _written(read: Callable[[Path], list[Record]], paths: Iterable[Path]) -> Corpus:
    files: dict[str, list[str]] = {}
    for path in sorted(paths):
        split = "validation" if path.name.partition(".")[0] in HELD_OUT_DOMAINS else "train"
        files.setdefault(split, []).append(path.relative_to(WRITTEN.parent).as_posix())
    return Corpus("aspect-sentiment: model-written, model-labelled", "Apache-2.0", read, files)


def _written_corpora() -> Iterator[tuple[str, Corpus]]:
    for name, pattern in {"feedback": "*", "feedback-translated": "??/*", "feedback-wording": "wording/*"}.items():
        yield name, _written(read_marked_lines, WRITTEN.glob(f"{pattern}.txt"))
    messages = set(WRITTEN_CODED.glob("help-*.statements.csv"))
    yield "feedback-coded", _written(read_written, set(WRITTEN_CODED.glob("*.statements.csv")) - messages)
    yield "feedback-help", _written(read_written, messages)


def _real_feedback() -> Iterator[tuple[str, Corpus]]:
    """Of each source, the coded statements and all of its raw texts."""
    for source, facts in text_sources().items():
        origin = f"texts on {facts['domain']} from github.com/{facts['repository']}"
        writers = f"writers on {facts['domain']} at github.com/{facts['repository']}"
        files = {"validation" if source in HELD_OUT_SOURCES else "train": [f"{TEXTS}/{source}.jsonl"]}
        language, name = "" if facts["language"] == "en" else f"{facts['language']}-", source.replace("_", "-")
        terms = f"Apache-2.0 for the codes; for the texts, {facts['terms']}"
        yield f"{language}coded-{name}", Corpus(f"aspect-sentiment, model-labelled; {origin}", terms, read_coded, files)
        yield f"{language}texts-{name}", Corpus(writers, facts["terms"], read_texts, files)


CORPORA |= dict(_opinion_corpora()) | dict(_written_corpora()) | dict(_real_feedback())


def corpus_names(split: str | None = None) -> str:
    """The corpora that have `split`, for a message."""
    names = (name for name, corpus in CORPORA.items() if split is None or split in corpus.files)
    families = (re.sub(r"^(mabsa-\w+)-\w+$", r"\1-LANGUAGE", name) for name in names)
    return ", ".join(dict.fromkeys(re.sub(r"^(coded|texts)-.+", r"\1-SOURCE", name) for name in families))
