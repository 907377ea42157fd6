"""The public corpora that can be loaded by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .public_formats import read_aclt_split, read_arts, read_dmaste, read_newsmtsc, read_sentfin, read_tsa_md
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
    "dmaste": Corpus("DMASTE (Xu et al., 2023)", "MIT", read_dmaste, {
        split: [f"dmaste/{domain}/{part}.txt" for domain in _DMASTE_DOMAINS] for split, part in _PARTS.items()
    }),
}
# fmt: on
_ACLT_STEMS = {"lap14": "lap", "rest14": "rest14", "rest15": "rest15", "rest16": "rest16", "twitter": "twi"}
CORPORA |= {f"aclt-{name}": _aclt_split(stem, CORPORA[name]) for name, stem in _ACLT_STEMS.items()}
