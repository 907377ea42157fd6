import runpy
from pathlib import Path

import pytest
from transformers import pipeline

from aspect_sentiment import draw_explanation
from aspect_sentiment.demo.interface import build_demo
from support.tiny import SENTENCE


@pytest.mark.parametrize(("architecture", "shown"), [("aclt", "<svg"), ("rilgnet", "Aspect correlations")])
def test_drawings_escape_the_text(build, architecture, shown):
    text = "<script>Great</script> <b>tea, slow <b>tea"
    results = pipeline("aspect-sentiment", model=build(architecture))(text, ["<b>tea", "<i>"], explain=True)
    drawing = draw_explanation(text, results)._repr_html_()
    assert shown in drawing and "&lt;b&gt;tea" in drawing
    assert not any(markup in drawing for markup in ("<script", "<b>tea", "<i>"))


def test_typing_and_uploading(trained, page, tmp_path):
    demo = build_demo(trained)
    _, url, shared = demo.launch(server_name="127.0.0.1", prevent_thread_lock=True, quiet=True)
    try:
        assert shared is None and not demo.analytics_enabled
        page.goto(url)
        page.get_by_role("button", name="Analyse", exact=True).click()
        page.wait_for_selector("#drawing svg text")
        assert "service: negative" in page.inner_text("#drawing")
        page.get_by_role("tab", name="File").click()
        (tmp_path / "mine.csv").write_text(f"id;Review\n007;{SENTENCE}\n")
        page.set_input_files("input[type=file]", tmp_path / "mine.csv")
        page.wait_for_selector("a[download='mine.csv']")
        page.get_by_role("button", name="Analyse file").click()
        with page.expect_download() as download:
            page.click("#downloads a[download='results.csv']")
        assert f"1,007,{SENTENCE},pasta,4,9,positive" in Path(download.value.path()).read_text(encoding="utf-8")
        assert "pasta: positive" in page.inner_text("#preview")
    finally:
        demo.close()


def test_a_space_folder_holds_all_that_it_needs(command):
    command("demo", "--space", "space")
    assert "sdk: gradio" in Path("space/README.md").read_text()
    assert "transformers" in Path("space/requirements.txt").read_text()
    assert Path("space/aspect_sentiment/report/assets/report.js").is_file()
    assert runpy.run_path("space/app.py")["demo"].title == "aspect-sentiment"
    with pytest.raises(SystemExit, match="not empty"):
        command("demo", "--space", "space")
