import json

import pytest


@pytest.mark.parametrize(
    ("encoder", "flags", "is_lower"),
    [("bert", [], False), ("roberta", [], True), ("roberta", ["--lowercase", "false"], False)],
)
def test_a_cased_encoder_reads_lower_case_unless_told_otherwise(train, backbone, encoder, flags, is_lower):
    folder = train("run", "--encoder", backbone(encoder), *flags)
    assert json.loads((folder / "config.json").read_text())["lowercase"] == is_lower
