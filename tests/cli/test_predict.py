import csv
import datetime
import io
import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow
import pytest
from openpyxl import Workbook, load_workbook
from pyarrow import parquet
from safetensors.torch import load_file, save_file

from aspect_sentiment import load_aspect_dataset
from aspect_sentiment.analysis.analyser import Analyser
from aspect_sentiment.corpora.loading import read_records
from aspect_sentiment.tables.destinations import reserved
from support.checks import (
    as_said,
    assert_same,
    launch_two_processes,
    read_jsonl,
    run_python,
    saved_results,
    visible_files,
    write_jsonl,
)
from support.tiny import SENTENCE, opinion_reviews, reviews

CLEAN = f"id,Review,label\n007,{SENTENCE},-5\n008,,=1+1\n009,NA,@x\n"
ROWS = [dict(zip(["id", "Review", "label"], line.split(","), strict=True)) for line in CLEAN.splitlines()[1:]]


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def test_help_loads_no_torch():
    script = "import atexit, sys, aspect_sentiment_launcher as launcher; sys.argv = ['any-name', '--help']; "
    printed = run_python("-c", script + "atexit.register(lambda: print('torch' in sys.modules)); launcher.main()")
    assert "predict" in printed and printed.endswith("False\n")


def test_the_installed_command_runs(trained):
    command = Path(sys.executable).with_name("aspect-sentiment")
    assert "service: negative" in run_python(command, "predict", SENTENCE, "--model", trained)


def test_the_library_registers_under_any_program_name_and_loads_no_training_stack():
    script = "import sys; sys.argv = ['aspect-sentiment']; import aspect_sentiment, transformers; "
    script += "transformers.AutoConfig.for_model('aclt'); "
    script += "print({'evaluate', 'peft', 'aspect_sentiment.training'} & set(sys.modules))"
    assert run_python("-c", script) == "set()\n"


def test_texts_and_standard_input(command, monkeypatch):
    printed = command("predict", SENTENCE, "[bold]\x1b[2J", "--aspect", "service")
    assert "service: negative" in printed and "[bold] [2J\n  service: not mentioned" in printed
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"\ufeff{SENTENCE}\r\n\nTea".encode())))
    first, second = map(json.loads, command("predict", "--format", "jsonl").splitlines())
    assert (first["text"], second["text"], first["predictions"][0]["start"]) == (SENTENCE, "Tea", 4)


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("a.csv", CLEAN, []),
        ("a.csv", "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n;;\r\n"), []),
        ("a.csv", "Reviews\nExported in May, by shop\n\n" + CLEAN, []),
        ("a.csv", CLEAN.replace(",", ", "), []),
        ("a.TSV", CLEAN.replace(",", "\t"), ["--text-column", "REVIEW"]),
        ("a.csv", CLEAN.encode("utf-16"), ["--encoding", "utf-16"]),
        ("a.jsonl", "\n".join(map(json.dumps, ROWS)), []),
    ],
)
def test_a_file_as_people_save_it(command, trained_pipe, name, content, flags):
    command("predict", "--input", write(name, content), "--output", "out.jsonl", *flags)
    assert_same(read_jsonl("out.jsonl"), [row | {"predictions": trained_pipe(row["Review"])} for row in ROWS])
    assert visible_files() == {name, "out.jsonl"}


def test_commas_in_a_file_of_one_column_are_text(command):
    printed = command("predict", "-i", write("a.csv", 'Review\nHot, thin soup\n"Tea; cold"\n'), "--format", "jsonl")
    assert [json.loads(line)["Review"] for line in printed.splitlines()] == ["Hot, thin soup", "Tea; cold"]


def test_tables_keep_the_users_columns_as_text(command):
    for suffix in ("csv", "xlsx", "parquet"):
        command(
            "predict", "-i", write("a.csv", CLEAN), "-o", f"out.{suffix}", "--aspect", "pasta", "--aspect", "service"
        )
    header = ["row", "id", "Review", "label", "aspect", "start", "end", "output_label", "score"]
    cells = list(load_workbook("out.xlsx").active.iter_rows())
    assert [cell.value for cell in cells[0]] == header == parquet.read_schema("out.parquet").names
    assert [cell.value for cell in cells[2]][:8] == [1, "007", SENTENCE, "-5", "service", 28, 35, "negative"]
    assert (cells[3][3].value, cells[3][3].data_type, cells[5][2].value) == ("=1+1", "s", "NA")
    assert parquet.read_table("out.parquet")["label"].to_pylist()[::2] == ["-5", "=1+1", "@x"]
    lines = list(csv.reader(io.StringIO(Path("out.csv").read_text(encoding="utf-8-sig"))))
    assert [line[1:4] for line in lines[1::2]] == [["007", SENTENCE, "-5"], ["008", "", "'=1+1"], ["009", "NA", "'@x"]]


def test_typed_columns_keep_their_types(command):
    day, book = datetime.datetime(2024, 5, 1), Workbook()
    for row in (["Title"], ["text", "when", "stars"], ["", day, 4], ["Tea", None, 2.5]):
        book.active.append(row)
    book.save("a.xlsx")
    command("predict", "-i", "a.xlsx", "-o", "a.parquet", "--aspect", "tea")
    assert parquet.read_table("a.parquet").select(["when", "stars"]).to_pydict() == {
        "when": [day, None],
        "stars": [4, 2.5],
    }
    table = pyarrow.table({"text": ["?"], "n": pyarrow.array([7], pyarrow.int8()), "tags": [["a"]], "predictions": [1]})
    parquet.write_table(table, "b.parquet")
    command("predict", "-i", "b.parquet", "-o", "c.parquet")
    assert parquet.read_table("c.parquet").select(table.column_names) == table
    command("predict", "-i", "b.parquet", "-o", "c.jsonl")
    assert read_jsonl("c.jsonl") == [table.to_pylist()[0] | {"output_predictions": []}]


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("a,b\n1,2\n", [], "--text-column"),
        ("a,b\nThe soup was cold,We are very sorry\n", [], "several columns.*--text-column"),
        ("id,feedback\n1,0\n2,1\n", [], "holds no texts"),
        (CLEAN, ["--text-column", "words"], "no single column 'words'"),
        ("text\nthé\n".encode("cp1252"), [], "--encoding"),
        ("id,text\n1,hot, thin soup\n", [], "line 2: a cell has no column name"),
        ("Reviews\nid;words\n1;Hot soup\n", [], "'id', 'words'.*--text-column"),
        ("text\n" + "x" * 1_000_001, [], "line 2: the text is over the limit"),
        ("text\n" + "x" * 40_000, ["-o", "out.xlsx"], "line 2: a cell is over"),
        (CLEAN, ["-o", "a.csv"], "is an input too"),
        (CLEAN, ["-o", "out.pdf"], "must end in"),
        (CLEAN, ["--model", "./nowhere"], "not a ready model"),
        (CLEAN, ["--threshold", "3"], "between 0 and 1"),
        (CLEAN, ["--device", "toaster"], "--device toaster"),
    ],
    ids=range(14),
)
def test_an_error_is_one_line_and_loses_nothing(command, content, flags, message):
    before = Path(write("a.csv", content)).read_bytes()
    with pytest.raises(SystemExit, match=f"^Error: .*{message}[^\n]*$"):
        command("predict", "-i", "a.csv", *flags)
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_an_interrupted_run_leaves_no_output_and_goes_on(command, monkeypatch, trained_pipe):
    texts, asked = [row["text"] for row in reviews()], []
    write_jsonl(Path("a.jsonl"), [{"text": text} for text in texts])

    def dies_after_forty(analyser, remaining):
        asked.append([record["text"] for record in remaining])
        yield from trained_pipe(asked[-1][:40])
        if len(asked[-1]) > 40:
            raise KeyboardInterrupt

    monkeypatch.setattr(Analyser, "__call__", dies_after_forty)
    for flags in (["--threshold", "0.9"], []):  # the first job's rows are not the second's
        with pytest.raises(SystemExit):
            command("predict", "-i", "a.jsonl", "-o", "out.jsonl", *flags)
    assert not Path("out.jsonl").exists()
    for journal in Path().glob(".out*"):
        journal.write_bytes(journal.read_bytes()[:-5])  # killed in the middle of a line
    command("predict", "-i", "a.jsonl", "-o", "out.jsonl")
    assert asked == [texts, texts, texts[39:]] and not list(Path().glob(".out*"))
    assert_same([row["predictions"] for row in read_jsonl("out.jsonl")], trained_pipe(texts))


@pytest.mark.parametrize("fault", ["changed line", "lost line", "other weights"])
def test_a_journal_is_private_and_is_trusted_only_as_far_as_it_is_sound(command, monkeypatch, trained, fault):
    texts, asked, run = [row["text"] for row in reviews()][:20], [], Analyser.__call__
    flags = ["-i", write_jsonl(Path("a.jsonl"), [{"text": text} for text in texts]), "-o", "out.jsonl"]
    flags += ["--model", shutil.copytree(trained, "copy")]

    def dies_the_first_time(analyser, records):
        asked.append(list(records))
        yield from run(analyser, asked[-1])
        if len(asked) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(Analyser, "__call__", dies_the_first_time)
    with pytest.raises(SystemExit):
        command("predict", *flags)
    (journal,) = Path().glob(".out*")
    assert journal.stat().st_mode & 0o777 == 0o600
    lines = journal.read_bytes().splitlines(keepends=True)
    if fault == "other weights":
        weights = {name: weight.clone() for name, weight in load_file("copy/model.safetensors").items()}
        weights[next(name for name in weights if name.startswith("encoder."))] += 0.01
        save_file(weights, "copy/model.safetensors", {"format": "pt"})
    else:
        lines[5] = lines[5].replace(b'"score": 0', b'"score": 1') if fault == "changed line" else b""
        journal.write_bytes(b"".join(lines))
    command("predict", *flags)
    assert len(asked[1]) == (20 if fault == "other weights" else 15)
    assert all(each["score"] <= 1 for row in read_jsonl("out.jsonl") for each in row["predictions"])


@pytest.mark.parametrize(("name", "output"), [("predict", "out.csv"), ("topics", "out.yaml"), ("report", "out.html")])
def test_only_our_own_unchanged_output_is_replaced(command, topical, name, output):
    source = write_jsonl(Path("a.jsonl"), [{"text": row["text"]} for row in opinion_reviews()])
    arguments = [name, "-i", source, "-o", output, "--model", topical]
    command(*arguments)
    command(*arguments)
    Path(output).write_text("corrected")
    with pytest.raises(SystemExit, match=f"{output}.*--overwrite"):
        command(*arguments)
    assert Path(output).read_text() == "corrected"
    command(*arguments, "--overwrite")
    assert Path(output).read_text() != "corrected"


@pytest.mark.parametrize(
    ("arguments", "flag"),
    [
        (["predict", "-i", "a.csv", "--input=b.csv"], "--input"),
        (["predict", "Tea", "--topics", "a.yaml", "--topics", "b.yaml"], "--topics"),
        (["report", "a.csv", "-o", "a.html", "-o", "b.html"], "--output"),
        (["analyse", "a.csv", "--store", "a.db", "--store", "b.db"], "--store"),
        (["evaluate", "--dataset", "a.csv", "-i", "b.csv"], "--dataset"),
        (["serve", "--port", "1", "--port", "2"], "--port"),
    ],
)
def test_a_repeated_flag_drops_no_value(command, arguments, flag):
    with pytest.raises(SystemExit, match=f"^Error: {flag} takes one value, but was given 2 times"):
        command(*arguments)


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_each_text_column_is_analysed_and_named(command, trained_pipe, suffix):
    rows = [{"pros": "The pasta was great.", "cons": "The service was slow."}, {"pros": "", "cons": SENTENCE}]
    flags = ["-i", write_jsonl(Path("a.jsonl"), rows), "--text-column", "pros", "--text-column", "cons"]
    assert "cons: The service was slow.\n  service: negative" in command("predict", *flags)
    command("predict", *flags, "-o", f"out.{suffix}")
    expected = [(row, [{"column": c} | each for c in row for each in trained_pipe(row[c])]) for row in rows]
    assert [each["column"] for _, found in expected for each in found] == ["pros", "cons", "cons", "cons"]
    assert saved_results(f"out.{suffix}", "pros", "cons") == [(row, as_said(found)) for row, found in expected]
    records = read_records(f"out.{suffix}")
    assert {record["text"] for record in records if record["aspects"]} == {*rows[0].values(), SENTENCE}
    with pytest.raises(SystemExit, match=r"about 'cons'. Pass --text-column for each"):
        command("report", f"out.{suffix}", "--text-column", "pros")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet"])
def test_a_table_of_results_is_training_data(command, suffix):
    texts = [f"@us {SENTENCE}", f"- {SENTENCE}", f"Hi\r\n{SENTENCE}", f"'={SENTENCE}", "Well. " * 700 + SENTENCE]
    source = write_jsonl(Path("a.jsonl"), [{"text": text} for text in texts])
    command("predict", "-i", source, "-o", f"out.{suffix}", "-a", "pasta", "-a", "service")
    records = load_aspect_dataset(f"out.{suffix}", validation_size=0)["train"]
    assert [(record["text"], [each["start"] for each in record["aspects"]]) for record in records] == [
        (text, [text.index("pasta"), text.index("service")]) for text in texts
    ]


def test_redirected_output_is_utf8_under_a_windows_code_page(command, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\r\n")
    monkeypatch.setattr(sys, "stdout", stream)
    command("predict", "Tea 😀", "--aspect", "soup", "--format", "csv")
    stream.flush()
    assert stream.buffer.getvalue().decode() == "row,text,aspect,start,end,label,score\r\n1,Tea 😀,soup,,,,\r\n"


def test_an_input_that_is_saved_again_during_the_run_is_an_error(command, monkeypatch):
    def saves_it_again(analyser, texts):
        yield from ([] for _ in texts)
        write("a.csv", "text\nBad bread\nGood soup\n\n")

    monkeypatch.setattr(Analyser, "__call__", saves_it_again)
    with pytest.raises(SystemExit, match=r"a\.csv changed while it was in use"):
        command("predict", "-i", write("a.csv", "text\nGood soup\nBad bread\n"), "-o", "out.csv")
    assert not Path("out.csv").exists()


def test_a_second_run_leaves_the_output_of_the_first_alone(command):
    arguments = ("predict", "-i", write("a.csv", CLEAN), "-o", "out.csv")
    with reserved(Path("out.csv")), ThreadPoolExecutor() as pool, pytest.raises(SystemExit, match="Another run"):
        pool.submit(command, *arguments).result()
    assert [path.name for path in Path().iterdir()] == ["a.csv"]


@pytest.mark.parametrize(("value", "message"), [(float("nan"), "classifier.weight holds NaN"), (3e38, "gave NaN")])
def test_weights_that_give_no_numbers_are_an_error(command, trained, value, message):
    weights = load_file(Path(trained, "model.safetensors"))
    weights["classifier.weight"] = weights["classifier.weight"].sign() * value
    save_file(weights, Path(shutil.copytree(trained, "copy"), "model.safetensors"), {"format": "pt"})
    with pytest.raises(SystemExit, match=f"^Error: .*{message}"):
        command("predict", SENTENCE, "--model", "copy")


@pytest.mark.parametrize("content", ['{"version": "1.', "{}", '{"added_tokens": [], "model": 1}'])
def test_a_damaged_tokenizer_is_named(command, trained, content):
    Path(shutil.copytree(trained, "copy"), "tokenizer.json").write_text(content)
    with pytest.raises(SystemExit, match=r"^Error: The tokenizer files of copy are damaged"):
        command("predict", SENTENCE, "--model", "copy")


def test_two_processes_give_every_row_once_and_in_order(trained, trained_pipe, tmp_path):
    rows = [{"id": index, "text": row["text"]} for index, row in enumerate(reviews()[1:])]
    source, output = write_jsonl(tmp_path / "a.jsonl", rows), tmp_path / "out.jsonl"
    (tmp_path / "counting.py").write_text(
        "from aspect_sentiment.analysis import journal\n"
        "from aspect_sentiment.cli import commands\n"
        "remove = journal.Journal.remove\n"
        "journal.Journal.remove = lambda j: print([len(p.read_bytes().splitlines()) for p in j.paths]) or remove(j)\n"
        "commands.main()\n"
    )
    flags = ["predict", "-i", source, "-o", output, "--model", trained, "--device", "cpu"]
    assert launch_two_processes(tmp_path / "counting.py", *flags).count("[31, 30]") == 1
    assert_same(read_jsonl(output), [row | {"predictions": trained_pipe(row["text"])} for row in rows])


def test_label_studio_tasks_that_are_accepted_load_back_as_the_predictions(command, trained_pipe):
    texts = [f"😀 {SENTENCE}", " ", "The staff was awful."]
    source = write_jsonl(Path("in.jsonl"), [{"text": text} for text in texts])
    command("predict", "-i", source, "--format", "label-studio", "-o", "tasks.json")
    tasks = json.loads(Path("tasks.json").read_bytes())
    assert tasks == json.loads(command("predict", "-i", source, "--format", "label-studio"))
    Path("export.json").write_text(json.dumps([task | {"annotations": task["predictions"]} for task in tasks]))
    marks = [[(each["start"], each["label"]) for each in record["aspects"]] for record in read_records("export.json")]
    assert marks == [[(each["start"], each["label"]) for each in own] for own in trained_pipe(texts[::2])]
    assert all(marks)
