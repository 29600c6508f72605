"""Times whole processes, and makes the files that they read."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

WORK = Path(__file__).parent / "work"
REPORTGEN = str(Path(sys.executable).with_name("reportgen"))
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
    "DO_NOT_TRACK": "1",
    "EVIDENTLY_DISABLE_TELEMETRY": "1",
    "PLOOMBER_STATS_ENABLED": "false",
    "PLOOMBER_VERSION_CHECK_DISABLED": "true",
    "MPLBACKEND": "agg",
}
IN_PYTHON = "import json, sys, reportgen; reportgen.evaluate(sys.argv[1], **json.loads(sys.argv[2])).save(sys.argv[3])"
QUIET = {"env": ENVIRONMENT, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def seconds(command):
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, **QUIET)
    return time.perf_counter() - start


def peak_megabytes(command):
    """Of the process and its children together, shared pages counted once. Watching slows it, so it is not timed."""
    process = psutil.Popen(list(map(str, command)), **QUIET)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_full_info().pss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak / 1e6


def from_python(file, options, output):
    return [sys.executable, "-c", IN_PYTHON, file, json.dumps(options), output]


def predictions(rows, seed=1):
    """A calibrated model with an AUC near 0.83, about 30% positives, and all scores distinct."""
    generator = np.random.default_rng(seed)
    score = 1 / (1 + np.exp(-generator.normal(-1.2, 1.6, rows)))
    return {"actual": (generator.random(rows) < score).astype(np.int8), "score": score}


def saved(name, make):
    """The file of this name, written from `make()` unless it is there already."""
    path = WORK / name
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        table = pa.table(make())
        if path.suffix == ".xlsx":
            table.to_pandas().to_excel(path, index=False)
        elif path.suffix == ".jsonl":
            table.to_pandas().to_json(path, orient="records", lines=True, double_precision=15)
        else:
            (pyarrow.parquet.write_table if path.suffix == ".parquet" else pyarrow.csv.write_csv)(table, path)
    return path
