import pickle
import shutil

import pytest
from datasets.fingerprint import Hasher
from transformers import pipeline

from aspect_sentiment.runtime import export
from support.checks import assert_same, run_python
from support.tiny import SENTENCE, THINGS

TEXTS = [f"Slow. {SENTENCE}", "The [SEP] staff was awful."]
WORKER = """
import pickle, sys
from pathlib import Path
from transformers.dynamic_module_utils import init_hf_modules
init_hf_modules()
path = Path(sys.argv[1])
path.write_bytes(pickle.dumps([pipe(texts, **asked) for pipe, texts, asked in pickle.loads(path.read_bytes())]))
"""


def test_every_kind_of_pipeline_works_in_a_new_process_without_its_folder(topical, build, tmp_path, monkeypatch):
    topical_model = pipeline("aspect-sentiment", model=topical).model
    models = tmp_path / "models"
    export.export_onnx(topical_model, models / "int8", int8=True)
    monkeypatch.setattr(export, "MAX_INLINE_BYTES", 0)
    export.export_onnx(topical_model, models / "large")
    build("rilgnet").save_pretrained(models / "guided")
    with_topics = {"topics": THINGS, "explain": True}
    kinds = [
        (topical, {}, with_topics),
        (topical, {"trust_remote_code": True}, with_topics),
        (topical, {"dtype": "bfloat16", "topics": THINGS}, {}),
        (models / "int8", {}, with_topics),
        (models / "large", {}, with_topics),
        (models / "guided", {"aspects": ["pasta", "staff"]}, {"explain": True}),
    ]
    jobs = [(pipeline("aspect-sentiment", model=str(model), **given), TEXTS, asked) for model, given, asked in kinds]
    shutil.rmtree(models)
    expected = [pipe(texts, **asked) for pipe, texts, asked in jobs]
    (tmp_path / "jobs").write_bytes(pickle.dumps(jobs))
    run_python("-c", WORKER, tmp_path / "jobs")
    assert_same(pickle.loads((tmp_path / "jobs").read_bytes()), expected)


@pytest.mark.parametrize("exported", [False, True])
def test_use_does_not_change_the_hash_that_datasets_caches_by(topical, topical_pipe, tmp_path, exported):
    if exported:
        export.export_onnx(topical_pipe.model, tmp_path)
    pipe = pipeline("aspect-sentiment", model=str(tmp_path) if exported else topical)
    before = Hasher.hash(pipe)
    pipe(TEXTS, topics=THINGS)
    assert Hasher.hash(pipe) == before
