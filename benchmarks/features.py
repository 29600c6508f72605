"""Each feature at two sizes, through the command and through Python: python benchmarks/features.py [NAME...]"""

import shutil
import sys

import numpy as np
from timing import REPORTGEN, WORK, from_python, peak_megabytes, predictions, saved, seconds

SIZES = (100_000, 1_000_000)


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


def rival(generator, columns):
    return 1 / (1 + (1 / columns["score"] - 1) * generator.lognormal(0, 0.5, len(columns["score"])))


def weights(generator, columns):
    return generator.lognormal(size=len(columns["score"]))


def amounts(generator, columns):
    return generator.lognormal(4, 1, len(columns["score"])).round(2)


def labels(count):
    return lambda generator, columns: np.char.add(
        "x", generator.integers(count, size=len(columns["score"])).astype(str)
    )


def customers(generator, columns):
    return labels(len(columns["score"]) // 10)(generator, columns)


def days(generator, columns):
    return np.datetime64("2026-01-01") + generator.integers(365, size=len(columns["score"])).astype("m8[D]")


def repeated(rows):
    cases = with_columns(id=ids)(rows // 5)
    stacked = {name: np.tile(values, 5) for name, values in cases.items()}
    generator = np.random.default_rng(6)
    resampling = {"repeat": np.repeat(range(5), rows // 5), "fold": generator.integers(10, size=rows)}
    return stacked | resampling | {"score": rival(generator, stacked)}


def long_ids(_, columns):
    return np.char.add("customer-account-of-the-northern-region-2026-", np.arange(len(columns["score"])).astype(str))


def truth(rows, id_maker=ids):
    columns, order = with_columns(id=id_maker)(rows), np.random.default_rng(5).permutation(rows)
    return saved(
        f"truth-{id_maker.__name__}-{rows}.csv", lambda: {name: columns[name][order] for name in ("id", "actual")}
    )


COSTS = {"cost_fp": 20, "cost_fn": 80}
MODELS = [f"model {number}" for number in range(20)]
TOGETHER = (
    "csv",
    with_columns(w=weights, g=labels(5), old=rival),
    COSTS | {"weight": "w", "segment": "g", "baseline_score": "old"},
)
GROUPS = ("csv", with_columns(customer_id=customers), {})
# Name -> (ending, columns, options, share of the usual sizes).
FEATURES = {
    "plain": ("csv", predictions, {}, 1),
    "costs, cross-fitted": ("csv", predictions, COSTS | {"prevalence": 0.05}, 1),
    "amounts": ("csv", with_columns(amount=amounts), COSTS | {"cost_fn": "amount"}, 1),
    "capacity and review": ("csv", predictions, {"capacity": "5%", "review_capacity": "5%"}, 1),
    "weights": ("csv", with_columns(w=weights), {"weight": "w"}, 1),
    "50 segments": ("csv", with_columns(g=labels(50)), {"segment": "g"}, 1),
    "groups": (*GROUPS, 1),
    "5 repeats of 10 folds": ("csv", repeated, {}, 1),
    "12 months": ("csv", with_columns(day=days), {"time": "day", "capacity": "500/month"}, 1),
    "365 days": ("csv", with_columns(day=days), {"time": "day", "period": "day"}, 1),
    "baseline": ("csv", with_columns(old=rival), {"baseline_score": "old"}, 1),
    "20 models": ("csv", with_columns(**dict.fromkeys(MODELS, rival)), {"score": MODELS}, 1),
    "costs, segment, baseline, weights": (*TOGETHER, 1),
    "amounts, groups, months, 2 models": (
        "csv",
        with_columns(amount=amounts, customer_id=customers, day=days, old=rival),
        COSTS | {"cost_fn": "amount", "time": "day", "score": ["score", "old"]},
        1,
    ),
    "in German": ("csv", predictions, {"language": "de"}, 1),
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


# Name -> (ending, columns, options, rows).
AT_SCALE = {
    "plain": ("csv", predictions, {}, 10_000_000),
    "groups": (*GROUPS, 10_000_000),
    "costs, segment, baseline, weights": (*TOGETHER, 10_000_000),
    "amounts": (*FEATURES["amounts"][:3], 10_000_000),
    "long ids, joined": ("csv", with_columns(id=long_ids), {"truth": lambda rows: truth(rows, long_ids)}, 3_000_000),
    "1,000 classes": ("parquet", lambda rows: classes(rows, 1000), {}, 50_000),
    "plain, Parquet": ("parquet", predictions, {}, 100_000_000),
    "plain, CSV": ("csv", predictions, {}, 100_000_000),
}


def prepared(name, ending, make, options, rows):
    """The file, its options for Python, and the command without its output."""
    file = saved(f"{name}-{rows}.{ending}", lambda: make(rows))
    given = {option: str(value(rows)) if callable(value) else value for option, value in options.items()}
    flags = [
        part
        for option, value in given.items()
        for each in (value if isinstance(value, list) else [value])
        for part in ("--" + option.replace("_", "-"), each)
    ]
    return file, given, [REPORTGEN, "report", file, *flags, "-o"]


def best_of_two(command):
    return min(seconds(command) for _ in range(2))


def feature_row(name, ending, make, options, scale):
    times = []
    for rows in (int(size * scale) for size in SIZES):
        file, given, command = prepared(name, ending, make, options, rows)
        commands = [[*command, WORK / f"report.{form}"] for form in ("json", "html", "pdf")]
        times.append([seconds(each) for each in [*commands, from_python(file, given, WORK / "report.html")]])
    cells = " | ".join(f"{small:.1f} / {large:.1f}" for small, large in zip(*times, strict=True))
    return f"| {name} | {rows // 10:,} / {rows:,} | {cells} | {times[1][0] / times[0][0]:.1f} |"


def history_row():
    archive, times = WORK / "archive", []
    shutil.rmtree(archive, ignore_errors=True)
    file = saved("plain-20000.csv", lambda: predictions(20_000))
    seconds(
        [
            REPORTGEN,
            "report",
            file,
            "--archive",
            archive,
            "--model",
            "m",
            "--model-version",
            "0",
            "-o",
            WORK / "report.html",
        ]
    )
    for versions in (100, 1000):
        for version in range(1, versions):
            shutil.copytree(archive / "m/0", archive / f"m/{version}", dirs_exist_ok=True)
        times.append(
            [best_of_two([REPORTGEN, "history", archive, "-o", WORK / f"history.{form}"]) for form in ("html", "pdf")]
        )
    cells = " | ".join(f"{small:.1f} / {large:.1f}" for small, large in zip(*times, strict=True))
    return f"| history | 100 / 1,000 versions | | {cells} | | {times[1][0] / times[0][0]:.1f} |"


def scale_rows():
    yield "| Run | Rows | Seconds | Peak MB |\n|---|--:|--:|--:|"
    commands = {name: (run[-1], [*prepared(name, *run)[-1], WORK / "report.html"]) for name, run in AT_SCALE.items()}
    rows, (_, _, file, *_) = commands["plain"]
    seconds([REPORTGEN, "report", file, "--capacity", "5%", "-o", WORK / "rule.json"])
    commands["`apply`, to CSV"] = rows, [REPORTGEN, "apply", WORK / "rule.json", file, "-o", WORK / "list.csv"]
    for name, (rows, command) in commands.items():
        memory = peak_megabytes(command)
        yield f"| {name} | {rows:,} | {seconds(command):.1f} | {memory:,.0f} |"


def main(names):
    print("| Feature | Rows | JSON | HTML | PDF | HTML from Python | Growth |\n|---|--:|--:|--:|--:|--:|--:|")
    for name, feature in FEATURES.items():
        if name in names:
            print(feature_row(name, *feature), flush=True)
    if "history" in names:
        print(history_row())
    print(f"\n--help: {best_of_two([REPORTGEN, '--help']):.2f} s")
    if "scale" in names:
        for row in scale_rows():
            print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or [*FEATURES, "history", "scale"])
