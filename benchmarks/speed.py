"""The default report beside its peers, as whole processes: python benchmarks/speed.py [ROWS...]"""

import argparse
import statistics
import subprocess
import sys
from pathlib import Path

from timing import REPORTGEN, WORK, from_python, peak_megabytes, predictions, saved, seconds

# Each peer needs an environment of its own.
PEERS = {
    "script": (["scikit-learn", "pandas", "matplotlib", "jinja2", "weasyprint"], ["html", "pdf"]),
    "sklearn_evaluation": (["sklearn-evaluation==0.12.2", "six", "mistune<2"], ["html"]),
    "evidently": (["evidently==0.7.23", "pandas<3.1"], ["html"]),
}


def peer_command(name):
    python = WORK / name / "bin/python"
    if not (WORK / name / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / name], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PEERS[name][0]], check=True)
        (WORK / name / "ready").touch()
    return [python, Path(__file__).parent / f"peers/with_{name}.py"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, default=[20_000, 1_000_000, 10_000_000])
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    print("| Rows | Format | Tool | Seconds | Peak MB | Times reportgen's time |\n|--:|---|---|--:|--:|--:|")
    for rows in options.rows:
        file = saved(f"plain-{rows}.csv", lambda rows=rows: predictions(rows))
        for form in ("html", "pdf"):
            output = WORK / f"report.{form}"
            commands = {"reportgen": [REPORTGEN, "report", file, "-o", output]}
            if form == "html":
                commands["reportgen from Python"] = from_python(file, {}, output)
            commands |= {name: [*peer_command(name), file, output] for name in options.peers if form in PEERS[name][1]}
            # The memory run also warms the caches. The timed runs take turns, so that drift hits all alike.
            memory = {name: peak_megabytes(command) for name, command in commands.items()}
            rounds = [
                {name: seconds(command) for name, command in commands.items()} for _ in range(5 if rows < 5e6 else 3)
            ]
            times = {name: statistics.median(each[name] for each in rounds) for name in commands}
            for name, time in times.items():
                ratio = time / times["reportgen"]
                print(f"| {rows:,} | {form} | {name} | {time:.2f} | {memory[name]:,.0f} | {ratio:.1f} |", flush=True)


if __name__ == "__main__":
    main()
