"""Prints the tables of docs/methods.md: python -m benchmarks.simulation [--runs N] [PART...]"""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np

from benchmarks.simulation import advice, affected, alarms, comparisons, coverage, routing
from benchmarks.simulation.worlds import CLASS_GRID, GRID

TREES = ("forest", "boosting", "logistic")


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def results(jobs):
    return {name: job.result() for name, job in jobs.items()}


def intervals(pool, runs):
    jobs = {name: pool.submit(coverage.world_coverage, world, runs) for name, world in GRID.items()}
    jobs |= {kind: pool.submit(coverage.tree_coverage, kind, runs) for kind in TREES[:2]}
    jobs |= {name: pool.submit(coverage.class_coverage, case, runs) for name, case in CLASS_GRID.items()}
    by_interval, biases = defaultdict(dict), {}
    for world, (shares, bias) in results(jobs).items():
        biases |= {world: bias} if bias else {}
        for name, share in shares.items():
            by_interval[name][world] = share
    rows = []
    for name, shares in by_interval.items():
        worst = min(shares, key=shares.get)
        rows.append([name, f"{np.mean(list(shares.values())):.1%}", f"{shares[worst]:.1%}", worst])
    table(["Interval", "Mean coverage", "Lowest", "Where"], rows)
    names = list(biases["small"])
    table(
        ["Data", *names],
        (
            [world, *(f"{bias[name]:+.3f}" for name in names)]
            for world, bias in biases.items()
            if len(bias) == len(names)
        ),
    )


def floors(pool, runs):
    names = ("balanced", "large", "weighted", "200 groups")
    missed = results({name: pool.submit(coverage.floor_misses, GRID[name], runs) for name in names})
    table(
        ["Data", *missed["large"]],
        ([name, *(f"{share:.1%}" for share in shares.values())] for name, shares in missed.items()),
    )


def findings(pool, runs):
    jobs = {
        name: pool.submit(alarms.healthy_rates, world, runs // 2) for name, world in GRID.items() if not world.amounts
    }
    jobs |= {kind: pool.submit(alarms.tree_rates, kind, runs // 2) for kind in TREES}
    jobs |= {"differing event rates": pool.submit(alarms.differing_rates, runs // 2)}
    jobs |= {"wobbling months": pool.submit(alarms.wobbling_months, runs // 2)}
    found = {
        (code, rows): pool.submit(alarms.detection, code, rows, runs // 10)
        for code in alarms.FAULTS
        for rows in alarms.FAULT_SIZES
    }
    rates = results(jobs)
    table(
        ["Healthy model", "Any caution on page one"],
        ([name, f"{each[alarms.ANY]:.1%}"] for name, each in rates.items()),
    )
    rows = []
    for code, (fault, _) in alarms.FAULTS.items():
        # Real models do differ on their training rows, and are not exactly calibrated. Those findings are notes.
        counted = {
            name: each.get(code, 0)
            for name, each in rates.items()
            if name in GRID or code not in alarms.TRUE_OF_HEALTHY
        }
        worst = max(counted, key=counted.get)
        detected = (f"{found[code, size].result():.0%}" for size in alarms.FAULT_SIZES)
        rows.append(
            [f"`{code}`", f"{counted[worst]:.1%}" + (f" ({worst})" if counted[worst] else ""), fault, *detected]
        )
    table(
        ["Finding", "Most false alarms", "Planted fault", *(f"Found at {size:,} rows" for size in alarms.FAULT_SIZES)],
        rows,
    )


def time(pool, runs):
    falls = list(product(((6, 1), (6, 2), (6, 4), (12, 1), (12, 3), (12, 6), (12, 10)), (300, 1000)))
    found = results({(span, rows): pool.submit(alarms.lasting_fall, *span, rows, runs // 5) for span, rows in falls})
    table(
        ["Months; bad ones; rows a month", "Found", "Dated right"],
        ([f"{months}; {odd}; {rows:,}", *(f"{x:.0%}" for x in each)] for ((months, odd), rows), each in found.items()),
    )
    covered = results({months: pool.submit(alarms.gain_coverage, months, runs // 2) for months in (3, 6, 12)})
    table(["Months", "Coverage of the gain"], ([str(months), f"{share:.1%}"] for months, share in covered.items()))


def spots(pool, runs):
    jobs = {f"Log-odds off by {shift}": pool.submit(affected.planted, shift, runs // 5) for shift in (0, 1.5, -1.5)}
    jobs |= {kind: pool.submit(affected.unrelated, kind, runs // 5) for kind in advice.KINDS[:2]}
    table(
        ["Model", "Any spot", "The planted pair"],
        ([name, *("" if x is None else f"{x:.0%}" for x in each)] for name, each in results(jobs).items()),
    )
    named = results({each: pool.submit(affected.worse_segment, each, runs // 5) for each in (1.5, 1.1, 0.7)})
    table(["Separation in one region", "segment-worse"], ([str(each), f"{x:.0%}"] for each, x in named.items()))


def winners(pool, runs):
    jobs = {
        f"{name}; {criterion}": pool.submit(comparisons.false_winners, world, settings, runs // 4)
        for name, world in comparisons.WORLDS.items()
        for criterion, settings in comparisons.CRITERIA.items()
    }
    shares = results(jobs)
    table(
        ["Data; judged on", *next(iter(shares.values()))],
        ([name, *(f"{share:.1%}" for share in each.values())] for name, each in shares.items()),
    )


def money(pool, runs):
    models = list(product(range(len(advice.TASKS)), advice.KINDS))
    columns = list(product(advice.PRICINGS, advice.TEST_SIZES))
    jobs = {
        (model, column): pool.submit(advice.shortfalls, *model, *column, runs // 25)
        for model, column in product(models, columns)
    }
    found = results(jobs)
    rows = [
        [rule, *(f"{np.mean([found[model, column][rule] for model in models]):.1%}" for column in columns)]
        for rule in found[models[0], columns[0]]
    ]
    table(["Shortfall", *(f"{pricing}; {size:,} rows" for pricing, size in columns)], rows)


def actions(pool, runs):
    settings = product(advice.GOALS, advice.TEST_SIZES[:2])
    found = results({(goal, size): pool.submit(advice.actions, goal, size, runs // 100) for goal, size in settings})
    shown = ("switch", "keep", "act-on-all", "do-nothing")

    def cell(runs, action):
        wrong = [is_wrong for taken, is_wrong in runs if (taken if taken in shown else "other") == action]
        return f"{sum(wrong)} of {len(wrong)}" if wrong else ""

    table(
        ["Goal; rows", *shown, "other"],
        ([f"{goal}; {size:,}", *(cell(each, a) for a in (*shown, "other"))] for (goal, size), each in found.items()),
    )


def classes(pool, runs):
    found = results({kind: pool.submit(routing.kept_savings, kind, runs // 50) for kind in routing.MODELS})
    rows = ([kind, f"{kept.mean():.1%}", f"{kept.min():.1%}"] for kind, kept in found.items())
    table(["Model", "Saving kept, on average", "At worst"], rows)


PARTS = {part.__name__: part for part in (intervals, floors, findings, time, spots, winners, money, actions, classes)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.workers) as pool:
        for name in options.parts or PARTS:
            PARTS[name](pool, options.runs)
