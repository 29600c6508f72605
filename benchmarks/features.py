"""Each feature at two sizes, through the command and through Python: python benchmarks/features.py [NAME...]"""

import json
import shutil
import sys

import numpy as np
from timing import REPORTGEN, WORK, peak_megabytes, predictions, saved, seconds

SIZES = (100_000, 1_000_000)
IN_PYTHON = "import json, sys, reportgen; reportgen.evaluate(sys.argv[1], **json.loads(sys.argv[2])).save(sys.argv[3])"


def with_columns(**makers):
    def make(rows):
        generator, columns = np.random.default_rng(2), predictions(rows, seed=3)
        return columns | {name: maker(generator, columns) for name, maker in makers.items()}

    return make


def ids(_, columns):
    return np.char.add("C", np.arange(len(columns["score"])).astype(str))


def classes(rows, count=100):
    generator = np.random.default_rng(4)
    actual = generator.integers(count, size=rows)
    odds = np.exp(generator.normal(size=(count, rows)) + 3 * (np.arange(count)[:, None] == actual))
    return {"actual": actual} | {f"p{index}": column for index, column in enumerate(odds / odds.sum(axis=0))}


def wide(rows):
    return predictions(rows) | dict.fromkeys((f"feature {n}" for n in range(498)), np.arange(rows) % 997 / 10)


def truth(rows):
    columns, order = with_columns(id=ids)(rows), np.random.default_rng(5).permutation(rows)
    return saved(f"truth-{rows}.csv", lambda: {name: columns[name][order] for name in ("id", "actual")})


# Name -> (ending, columns, options, share of the usual sizes).
FEATURES = {
    "plain": ("csv", predictions, {}, 1),
    "costs, cross-fitted": ("csv", predictions, {"cost_fp": 1, "cost_fn": 4, "prevalence": 0.05}, 1),
    "weights": ("csv", with_columns(w=lambda g, c: g.lognormal(size=len(c["score"]))), {"weight": "w"}, 1),
    "50 segments": (
        "csv",
        with_columns(g=lambda g, c: g.integers(50, size=len(c["score"])).astype(str) + "x"),
        {"segment": "g"},
        1,
    ),
    "baseline": (
        "csv",
        with_columns(old=lambda g, c: c["score"] + g.normal(0, 0.1, len(c["score"]))),
        {"baseline_score": "old"},
        1,
    ),
    "id join": ("csv", with_columns(id=ids), {"truth": truth}, 1),
    "training rows with ids": (
        "csv",
        with_columns(id=ids, split=lambda g, c: g.choice(["train", "test"], len(c["score"]))),
        {},
        1,
    ),
    "text labels": (
        "csv",
        with_columns(actual=lambda _, c: np.where(c["actual"], "Cancelled", "Active")),
        {"positive": "Cancelled"},
        1,
    ),
    "Parquet": ("parquet", predictions, {}, 1),
    "JSON Lines": ("jsonl", predictions, {}, 1),
    "100 classes": ("csv", classes, {}, 0.1),
    "500 columns": ("csv", wide, {}, 0.1),
    "xlsx": ("xlsx", predictions, {}, 0.2),
}


def best_of_two(command):
    return min(seconds(command) for _ in range(2))


def feature_row(name, ending, make, options, scale):
    times = []
    for rows in (int(size * scale) for size in SIZES):
        file = saved(f"{name}-{rows}.{ending}", lambda rows=rows: make(rows))
        given = {option: str(value(rows) if callable(value) else value) for option, value in options.items()}
        flags = [part for option, value in given.items() for part in ("--" + option.replace("_", "-"), value)]
        times.append(
            [
                best_of_two([REPORTGEN, "report", file, *flags, "-o", WORK / f"report.{form}"])
                for form in ("json", "html", "pdf")
            ]
        )
        times[-1].append(best_of_two([sys.executable, "-c", IN_PYTHON, file, json.dumps(given), WORK / "report.html"]))
    cells = " | ".join(f"{small:.1f} / {large:.1f}" for small, large in zip(*times, strict=True))
    return f"| {name} | {rows // 10:,} / {rows:,} | {cells} | {times[1][0] / times[0][0]:.1f} |"


def history_row():
    archive, times = WORK / "archive", []
    shutil.rmtree(archive, ignore_errors=True)
    file = saved("plain-20000.csv", lambda: predictions(20_000))
    seconds([REPORTGEN, "report", file, "--archive", archive, "--model", "m", "--model-version", "0"])
    for versions in (50, 500):
        for version in range(1, versions):
            shutil.copytree(archive / "m/0", archive / f"m/{version}", dirs_exist_ok=True)
        times.append(
            [best_of_two([REPORTGEN, "history", archive, "-o", WORK / f"history.{form}"]) for form in ("html", "pdf")]
        )
    cells = " | ".join(f"{small:.1f} / {large:.1f}" for small, large in zip(*times, strict=True))
    return f"| history | 50 / 500 versions | | {cells} | | {times[1][0] / times[0][0]:.1f} |"


def scale_rows():
    for ending in ("parquet", "csv"):
        file = saved(f"huge.{ending}", lambda: predictions(100_000_000))
        command = [REPORTGEN, "report", file, "-o", WORK / "report.html"]
        yield f"100 million rows, {ending}: {peak_megabytes(command):,.0f} MB, {seconds(command):.0f} s"


def main(names):
    print("| Feature | Rows | JSON | HTML | PDF | HTML from Python | Growth |\n|---|--:|--:|--:|--:|--:|--:|")
    for name, feature in FEATURES.items():
        if name in names:
            print(feature_row(name, *feature), flush=True)
    if "history" in names:
        print(history_row())
    print(f"\n--help: {best_of_two([REPORTGEN, '--help']):.2f} s")
    if "scale" in names:
        print(*scale_rows(), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:] or [*FEATURES, "history", "scale"])
