import pytest

from aspect_sentiment.training.run import main
from support.checks import write_jsonl
from support.tiny import reviews


@pytest.fixture
def train(tmp_path, backbone):
    """Run `train.py` briefly into a named folder, and return that folder."""

    def train(name, *flags, rows=None):
        start = [] if "--model" in flags or "--encoder" in flags else ["--encoder", backbone("bert")]
        data = write_jsonl(tmp_path / "data.jsonl", rows or reviews())
        quick = ["--num_train_epochs", 1, "--use_cpu", "--disable_tqdm", "true"]
        main(list(map(str, [*start, "--train_file", data, "--output_dir", tmp_path / name, *quick, *flags])))
        return tmp_path / name

    return train
