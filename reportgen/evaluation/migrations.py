"""Each saved format -> the next, on plain JSON data. The rest of the code knows only the newest.

A migration moves and renames. It changes no stored figure, finding or verdict, and it uses nothing from the rest of
the code, which goes on changing.
"""

from bisect import bisect_left
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

Json = dict[str, Any]

_ACTIONS_OF_FORMAT_1 = {
    "training-only": "check",
    "possible-leakage": "check",
    "worse-than-chance": "check",
    "one-class": "more-data",
    "few-cases": "more-data",
    "no-better-than-chance": "do-not-use",
    "floor-missed": "do-not-use",
    "misses-targets": "do-not-use",
    "flags-nobody": "do-not-use",
    "loses-money": "do-not-use",
    "flags-everyone": "do-not-use",
    "no-pay": "do-nothing",
    "act-on-all": "act-on-all",
    "behind-baseline": "keep",
}


def migrated(saved: Json) -> Json:
    """Data that is not of the format that it claims raises a LookupError, TypeError or the like."""
    while saved["format"] in _TO_NEXT:
        saved = _TO_NEXT[saved["format"]](saved)
    return saved


def _without(part: Json, *keys: str) -> Json:
    return {key: value for key, value in part.items() if key not in keys}


def _format_2(saved: Json) -> Json:
    results, settings, reading = saved["results"], saved["settings"], saved["reading"]
    own = _without(results, "binary", "multiclass", "baseline")
    if "binary" in results:
        own |= _two_classes(results["binary"], results["test"], settings)
    else:
        own |= {"kind": "many-classes"} | results["multiclass"]
    name = settings.get("model") or _stem(reading, "predictions") or "model"
    models = [{"name": name, "role": "candidate", "results": own}]
    comparison = None
    if baseline := results.get("baseline"):
        name = _stem(reading, "baseline") or settings.get("baseline_score") or "baseline"
        models.append({"name": name, "role": "baseline", "results": _baseline(baseline, own["decision"]["rule"])})
        comparison = {
            "judged_on": "auc",
            "lead": baseline["differences"]["auc_difference"],
            "paired": baseline["paired"],
            "differences": baseline["differences"],
            "threshold_from": "same-workload" if baseline.get("same_workload") else "same-rule",
        }
    return _without(saved, "results") | {
        "format": 2,
        "methods": 1,
        "models": models,
        "comparison": comparison,
        "verdict": _verdict(saved["verdict"], saved["findings"]),
        "passed": all(gate["met"] for gate in saved["gates"]),
    }


def _stem(reading: Json, role: str) -> str:
    return PurePath(reading["sources"].get(role, {}).get("name") or "").stem


def _two_classes(binary: Json, test: Json, settings: Json) -> Json:
    decision, top_of_list, stops = binary["decision"], binary.get("spotlight"), binary.get("stops")
    points = _operating_points(stops, test["metrics"], settings) if stops else None
    return _without(binary, "spotlight", "stops") | {
        "kind": "two-classes",
        "decision": _without(decision, "outlook") | {"expected": decision["outlook"]},
        "top_of_list": top_of_list,
        "points": _with_top_of_list(points, top_of_list) if points and top_of_list else points,
    }


def _operating_points(stops: Json, metrics: Json, settings: Json) -> Json:
    positives, negatives = metrics["positives"]["value"], metrics["negatives"]["value"]
    cases = settings.get("population", positives + negatives)
    if "prevalence" in settings:
        per_positive = cases * settings["prevalence"] / positives
        per_negative = cases * (1 - settings["prevalence"]) / negatives
    else:
        per_positive = per_negative = cases / (positives + negatives)
    return {
        "thresholds": stops["thresholds"],
        "chosen": stops["chosen"],
        "named": stops["best"],
        "tp": stops["observed"]["tp"],
        "fp": stops["observed"]["fp"],
        "per_positive": per_positive,
        "per_negative": per_negative,
        "gain": stops["applied"].get("gain", []),
        "cost_ratios": stops["cost_ratios"],
        "cost_points": stops["cost_stops"],
    }


def _with_top_of_list(points: Json, top: Json) -> Json:
    """Format 1 kept this point apart from the others."""
    threshold, metrics = top["threshold"], top["metrics"]
    place = bisect_left(points["thresholds"], -threshold, key=lambda each: -each)
    if threshold in points["thresholds"]:
        return points | {"named": points["named"] | {"top-of-list": place}}

    def inserted(key: str, value: float) -> list[float]:
        return [*points[key][:place], value, *points[key][place:]]

    def shifted(index: int) -> int:
        return index + 1 if index >= place else index

    return points | {
        "thresholds": inserted("thresholds", threshold),
        "tp": inserted("tp", round(metrics["tp"]["value"] / points["per_positive"], 9)),
        "fp": inserted("fp", round(metrics["fp"]["value"] / points["per_negative"], 9)),
        "gain": inserted("gain", metrics["gain"]["value"]) if points["gain"] else [],
        "chosen": shifted(points["chosen"]),
        "named": {goal: shifted(index) for goal, index in points["named"].items()} | {"top-of-list": place},
        "cost_points": [shifted(index) for index in points["cost_points"]],
    }


def _baseline(baseline: Json, rule: str) -> Json:
    """Format 1 did not keep a baseline's distinct scores, nor what guessing would give."""
    metrics = baseline["sample"]["metrics"]
    return {
        "kind": "two-classes",
        "test": baseline["sample"],
        "rarer_cases": min(metrics["positives"]["value"], metrics["negatives"]["value"]),
        "scores": "probabilities" if "value" in metrics["brier"] else "ranks",
        "distinct_scores": 0,
        "guessing": {},
        "larger_class": {},
        "decision": {"rule": rule, "threshold": metrics["threshold"]["value"], "expected": baseline["outlook"]},
    }


def _verdict(verdict: Json, findings: list[Json]) -> Json:
    if verdict["code"] != "usable":
        action = _ACTIONS_OF_FORMAT_1[verdict["code"]]
    elif "against_baseline" in verdict:
        action = "switch" if verdict["against_baseline"] == "better" else "keep"
    else:
        action = "trial" if any(finding["code"] == "gain-uncertain" for finding in findings) else "use"
    return verdict | {"action": action, "shows": "top-of-list" if verdict.get("shows") == "spotlight" else "decision"}


def _format_3(saved: Json) -> Json:
    """Format 2 left two things to its reader: where a capacity's list stops, and which gaps to point out."""
    reported, *others = saved["models"]
    results = reported["results"]
    decision = results.get("decision", {})
    if "filled" in decision.get("capacity", {}):
        capacity = decision["capacity"] | {"stops_at": decision["money"]["best"]["threshold"]}
        results = results | {"decision": decision | {"capacity": capacity}}
    segments = [
        (segment["column"], segment["value"], gap["metric"])
        for segment in results.get("segments", [])
        for gap in segment["gaps"]
        if _was_marked(gap)
    ]
    calibration = results.get("calibration") or results.get("answering", {}).get("calibration")
    marks = {"segments": segments, "calibration": bool(calibration) and _was_clear(calibration)}
    return saved | {"format": 3, "models": [reported | {"results": results}, *others], "marks": marks}


def _was_marked(gap: Json) -> bool:
    value, others = gap["value"], gap["others"]
    is_large = {
        "auc": others - value >= 0.05,
        "accuracy": others - value >= 0.05,
        "recall": others - value >= 0.1,
        "fpr": value - others >= 0.1,
        "prevalence": abs(value - others) >= 0.15 * min(others, 1 - others),
    }
    return bool(is_large[gap["metric"]] and gap["p_value"] < 0.03)


def _was_clear(calibration: Json) -> bool:
    group, p_value = calibration["groups"][calibration["worst_group"]], calibration["p_value"]
    is_outside = not group["rate"].get("low", 0) <= group["mean_score"] <= group["rate"].get("high", 1)
    return p_value is not None and p_value < 0.03 and is_outside


_TO_NEXT: dict[int, Callable[[Json], Json]] = {1: _format_2, 2: _format_3}
