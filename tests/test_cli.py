import json
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from reportgen.settings.options import MAIL, OPTIONS, flag
from tests.support import ANSWER, COMMAND, answer_in, csv_of


@pytest.fixture(autouse=True)
def predictions(in_empty_folder, write):
    write(csv_of())


def test_the_default_output_and_what_is_printed(cli):
    result = cli("report", "in.csv", "--model-version", "../7")
    assert [path.parent.name for path in Path().rglob("*.html")] == ["output"]
    assert "too few" in result.out and "Read 8 rows. Outcome “actual”; score “score”." in result.out


def test_a_missed_target_exits_3_after_writing(cli):
    assert cli("report", "in.csv", "--require", "auc>=0.9", "-o", "r.md").code == 3
    assert "AUC at least 0.9" in Path("r.md").read_text()


def test_a_critical_finding_fails_a_gate_until_it_is_accepted(cli):
    assert cli("metrics", "in.csv").code == 0
    for command in ("metrics", "report"):
        blocked = cli(command, "in.csv", "--require", "auc>=0.7")
        assert blocked.code == 3 and "--accept 'few-cases=REASON'" in blocked.err
        accepted = cli(command, "in.csv", "--require", "auc>=0.7", "--accept", "few-cases=a smoke test")
        assert accepted.code == 0 and "a smoke test" in accepted.out + accepted.err


def test_metrics_reads_a_saved_evaluation_and_takes_new_targets(cli):
    cli("report", "in.csv", "--require", "auc>=0.9", "-o", "r.json")
    assert cli("metrics", "r.json") == cli("metrics", "in.csv", "--require", "auc>=0.9")
    assert "[target-missed] auc>=0.9. It is 0.8." in cli("metrics", "r.json").err
    assert cli("metrics", "r.json", "--require", "auc>=0.7").code == 3
    assert cli("metrics", "r.json", "--require", "auc>=0.7", "--accept", "few-cases=a smoke test").code == 0
    assert "--threshold needs the predictions" in cli("metrics", "r.json", "--threshold", "0.2").err
    assert "reportgen render" in cli("report", "r.json").err


def test_help_starts_with_ten_options_and_has_them_all(cli):
    _, first, rest = re.split(r"Most used:|Columns:", cli("report", "--help").out)
    assert len(re.findall(r"^  -", first, re.MULTILINE)) == 10
    for name, option in OPTIONS.items():
        assert bool(re.search(f"  {flag(name)}[ ,]", first + rest)) == (option.help.group != MAIL)


def test_render_takes_json_or_pdf_and_another_look(cli):
    cli("report", "in.csv", "-o", "r.json", "-o", "r.pdf", "-o", "r.html")
    for saved in ("r.json", "r.pdf"):
        assert cli("render", saved, "-o", "again.html").code == 0
        assert Path("again.html").read_bytes() == Path("r.html").read_bytes()
    cli("render", "r.pdf", "--title", "Board copy", "-o", "again.md")
    assert "Board copy" in Path("again.md").read_text()
    assert "is an input" in cli("render", "r.pdf", "-o", "r.pdf").err


def test_the_command_line_wins_over_the_settings_file(cli, write):
    Path("project").mkdir()
    write(csv_of(), "project/train.csv")
    write('threshold = 0.25\ntrain = "train.csv"\n', "project/s.toml")
    stored = ["metrics", "in.csv", "--config", "project/s.toml"]
    assert cli(*stored).metrics["train/tp"] == 3
    assert (
        cli(*stored, "--threshold", ".9").metrics["flagged"] == cli(*stored, "--capacity", "1").metrics["flagged"] == 1
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report absent.csv", "no file absent.csv"),
        ("report in.csv -o r.pptx", ".html"),
        ("report in.json -o in.json", "is an input"),
        ("report in.csv -o link.json", "is an input"),
        ("metrics in.csv --treshold 1", 'Did you mean "--threshold"'),
        ("metrics in.csv --threshold nan", "finite"),
        ("metrics in.csv --threshold high", "Expected a number"),
        ("metrics in.csv --min-recall 90", "<= 1"),
        ("metrics in.csv --threshold 0.4 --optimize f1", "--threshold and --optimize"),
        ("metrics in.csv --cost-ratio 1 --cost-fp 1 --cost-fn 1", "cannot be combined"),
        ("metrics in.csv --cost-fp 1", "--cost-fn"),
        ("metrics in.csv --optimize auc", "depends on the threshold"),
        ("metrics in.csv --capacity 0.2", "20%"),
        ("metrics in.csv --require acu>=1", 'Did you mean "auc"'),
        ("metrics in.csv --require auc", "in quotes"),
        ("metrics in.csv --sections verdict,summary", "Choose from"),
        ("metrics in.csv --colour red", "such as #1d5fa8"),
        ("metrics in.csv --encoding hex", "no encoding"),
        ("metrics in.csv --config typo.toml", 'no option "lable". Did you mean "label"'),
        ("report in.csv --archive store", "--model"),
        ("metrics in.csv --label actual --label score", "--label is given twice"),
        ("metrics in.csv --config typo.toml --config typo.toml", "--config is given twice"),
        ("metrics in.csv --language English", "such as de"),
        ("metrics in.csv --smtp-host h", "takes no --smtp-host"),
        ("report in.csv --title My report", "one argument too many"),
        ("verify .", "not an archived version"),
        ("history . -o h.html", "no archived versions"),
    ],
)
def test_bad_usage_gets_a_short_message_and_writes_nothing(cli, write, arguments, message):
    write('lable = "actual"', "typo.toml")
    write('{"actual": 1, "score": 0.5}', "in.json")
    Path("link.json").symlink_to("in.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = cli(*arguments.split())
    assert (result.code, result.out) == (2, "")
    assert message in result.err and len(result.err) < 400
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_unwritable_place_is_the_machines_fault(cli):
    result = cli("report", "in.csv", "-o", "ok.md", "-o", "in.csv/r.md")
    assert result.code == 1 and not Path("ok.md").exists()


def test_standard_input():
    run = subprocess.run([*COMMAND, "metrics", "-"], input=csv_of(), capture_output=True, text=True, check=True)
    assert answer_in(json.loads(run.stdout)) == ANSWER
    assert run.stderr.startswith("[few-cases] ")


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("report in.csv -o r.md --require 'auc>0.9' <&- >&- 2>&-", 3, ""),
        ("metrics - <&-", 2, "empty"),
        ("metrics in.csv >/dev/full", 1, "Cannot write to standard output"),
    ],
)
def test_closed_and_full_streams(line, code, said):
    if "/dev/full" in line and not Path("/dev/full").exists():
        pytest.skip("needs /dev/full")
    run = subprocess.run(["sh", "-c", f'"$@" {line}', "sh", *COMMAND], capture_output=True, text=True)
    assert run.returncode == code and said in run.stderr and "Traceback" not in run.stderr


def test_a_reader_that_leaves_does_not_hide_a_missed_target():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*COMMAND, "metrics", "in.csv", "--require", "auc>0.9"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert run.returncode == 3 and b"Error" not in run.stderr


def test_a_pdf_leaves_no_temporary_file(pango):
    Path("tmp").mkdir()
    arguments = ["report", "in.csv", "--sections", "verdict", "-o", "r.pdf"]
    subprocess.run([*COMMAND, *arguments], env=os.environ | {"TMPDIR": str(Path("tmp").resolve())}, check=True)
    assert Path("r.pdf").read_bytes().startswith(b"%PDF") and list(Path("tmp").iterdir()) == []


def test_without_pango_the_install_line_is_given():
    Path("weasyprint.py").write_text("print('banner'); raise OSError('cannot load library')")
    run = subprocess.run([*COMMAND, "report", "in.csv", "-o", "r.pdf"], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (1, "") and "pango" in run.stderr and "Traceback" not in run.stderr


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        (["report", "--help"], "numpy pyarrow jinja2"),
        (["report", "in.csv"], "pandas weasyprint pypdf xlsxwriter smtplib multiprocessing rich"),
    ],
)
def test_heavy_libraries_load_only_when_needed(arguments, unused):
    run = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, text=True)
    assert run.returncode == 0
    assert not {line.split()[-1] for line in run.stderr.splitlines()} & set(unused.split())


def test_long_work_shows_progress_and_ctrl_c_leaves_nothing():
    Path("tmp").mkdir()
    terminal, attached = pty.openpty()
    environment = os.environ | {"TMPDIR": "tmp", "TERM": "xterm"}
    # It waits for input that never comes.
    run = subprocess.Popen(
        [*COMMAND, "report", "-", "-o", "r.pdf"],
        stdin=subprocess.PIPE,
        stderr=attached,
        env=environment,
        start_new_session=True,
    )
    os.close(attached)
    shown = b""
    while b"Working" not in shown:
        shown += os.read(terminal, 4096)
    os.killpg(run.pid, signal.SIGINT)
    assert run.wait() == 130
    assert b"Traceback" not in shown + os.read(terminal, 65536)
    assert sorted(path.name for path in Path().rglob("*")) == ["in.csv", "tmp"]
    with pytest.raises(ProcessLookupError):
        os.killpg(run.pid, 0)
