import pytest
import yaml

from aspect_sentiment.tables.yaml_files import load_yaml


def test_ordinary_aliases_and_merges_work():
    content = "a: &usual {rate: 2, fast: no}\nb: {<<: *usual, rate: 3}"
    assert load_yaml(content, "it")["b"] == {"rate": 3, "fast": False}
    assert load_yaml("a: &words [no, 5]\nb: *words", "it", yaml.BaseLoader)["b"] == ["no", "5"]
    assert load_yaml("# nothing", "it") is None


def multiplying(first, wrap):
    lines = [f"a{n + 1}: &a{n + 1} " + wrap.format(", ".join([f"*a{n}"] * 9)) for n in range(30)]
    return "\n".join([f"a0: &a0 {first}", *lines])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (multiplying("[]", "[{}]"), "aliases"),
        (multiplying("{k: v}", "{{<<: [{}]}}"), "aliases"),
        (f"a: &long {'x' * 20_000}\nb: [{'*long, ' * 9}]", "aliases"),
        ("&self [*self]", "aliases"),
        ("[" * 2000, "nested too deeply"),
        ("#" * 1_000_001, "1,000,000 bytes"),
        ("a: !!python/name:os.getcwd", "not valid YAML"),
    ],
    ids=["lists", "merges", "long text", "itself", "deep", "large", "code"],
)
def test_what_would_never_end_is_refused(content, cause):
    with pytest.raises(ValueError, match=cause):
        load_yaml(content, "it")
