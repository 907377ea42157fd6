import pytest
from transformers import AutoConfig

from aspect_sentiment import AcltConfig, RilgnetConfig


@pytest.mark.parametrize(
    ("config_class", "settings", "named"),
    [
        (AcltConfig, {"encoding": "both"}, "encoding"),
        (AcltConfig, {"encoding": "pair", "tagger": True}, "tagger"),
        (AcltConfig, {"root_loss_weight": 1.0}, "root_loss_weight"),
        (AcltConfig, {"prune_order": 0}, "prune_order"),
        (AcltConfig, {"max_length": 600}, "max_length"),
        (AcltConfig, {"max_length": 511, "encoder_config": {"model_type": "roberta"}}, "max_length"),
        (AcltConfig, {"id2label": {0: "only"}}, "id2label"),
        (AcltConfig, {"class_weights": [1, 2]}, "class_weights"),
        (RilgnetConfig, {"num_rounds": 0}, "num_rounds"),
        (RilgnetConfig, {"format_version": 2}, "Upgrade"),
    ],
)
def test_a_bad_field_is_named(config_class, settings, named):
    with pytest.raises(ValueError, match=named):
        config_class(**settings)


@pytest.mark.parametrize("config", [AcltConfig(prune_order=2), RilgnetConfig(), RilgnetConfig(guidance=False)])
def test_a_config_survives_saving(config, tmp_path):
    config.save_pretrained(tmp_path)
    loaded = AutoConfig.from_pretrained(tmp_path)
    assert type(loaded) is type(config) and loaded.to_diff_dict() == config.to_diff_dict()
    assert loaded.labels == ["negative", "neutral", "positive"]
