"""Write the evaluation as Markdown, CSV and a plot."""

import csv
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fuzzers import markdown_table
from paper.coverage import Coverage
from paper.trials import Trial

LIVE = "live"
REPLAYED = "replayed"
PUBLISHED = "as published"

# Tables 2 and 3 of Gopinath, Bendrissou, Mathis and Zeller, arXiv 2012.13516: one hour each.
# Distinct valid inputs, longest, mean length, lines, branches.
PAPER_TABLES = {
    "pFuzzer, 1 h": {
        "ini": (6, 5, 4.6, 75.56, 56.1), "csv": (9, 14, 6.88, 67.26, 58.04),
        "cjson": (13, 12, 7.6, 14.92, 13.66), "tiny": (3, 13, 11.66, 72.77, 56.29),
        "mjs": (8, 13, 5.5, 20.96, 10.02),
    },
    "bFuzzer, 1 h": {
        "ini": (3869, 216, 37.23, 76.3, 59.76), "csv": (132514, 18, 6.67, 67.26, 58.04),
        "cjson": (2222, 431, 14.34, 18.70, 16.46), "tiny": (8061, 42, 10.64, 78.71, 63.58),
        "mjs": (32052, 959, 8.93, 32.42, 23.35),
    },
}

MEASURES: dict[str, tuple[Callable[[Trial], float], str]] = {
    "Branch coverage, %": (lambda trial: trial.final.branches, ".1f"),
    "Line coverage, %": (lambda trial: trial.final.lines, ".1f"),
    "Distinct valid inputs": (lambda trial: trial.valid, ",.0f"),
    "Longest input, bytes": (lambda trial: trial.longest, ",.0f"),
    "Mean length, bytes": (lambda trial: trial.mean_length, ".1f"),
}


@dataclass
class Row:
    contestant: str
    source: str  # LIVE, REPLAYED or PUBLISHED
    trials: dict[str, list[Trial]]  # by subject


def published_rows() -> list[Row]:
    return [Row(contestant, PUBLISHED,
                {subject: [Trial(valid, longest, mean, [(3600, Coverage(lines, branches))])]
                 for subject, (valid, longest, mean, lines, branches) in table.items()})
            for contestant, table in PAPER_TABLES.items()]


def format_cell(values: list[float], form: str) -> str:
    if not values:
        return "-"
    median, low, high = (format(each, form)
                         for each in (statistics.median(values), min(values), max(values)))
    return median if low == high else f"{median} ({low} to {high})"


def format_markdown(method: str, subjects: list[str], rows: list[Row]) -> str:
    text = method + "\n"
    for title, (measure, form) in MEASURES.items():
        cells = [[row.contestant, row.source,
                  *(format_cell([measure(trial) for trial in row.trials.get(subject, [])], form)
                    for subject in subjects)] for row in rows]
        text += "\n" + markdown_table([title, "Figures", *subjects], cells)
    return text


def write_csv(folder: Path, subjects: list[str], rows: list[Row]) -> None:
    with (folder / "results.csv").open("w", newline="") as results, \
            (folder / "coverage.csv").open("w", newline="") as curves:
        key = ["subject", "contestant", "figures", "trial"]
        csv.writer(results).writerow([*key, *MEASURES])
        csv.writer(curves).writerow([*key, "seconds", "lines", "branches"])
        for subject in subjects:
            for row in rows:
                for number, trial in enumerate(row.trials.get(subject, []), 1):
                    which = [subject, row.contestant, row.source, number]
                    csv.writer(results).writerow(
                        [*which, *(round(measure(trial), 2) for measure, _ in MEASURES.values())])
                    csv.writer(curves).writerows(
                        [*which, seconds, round(reached.lines, 2), round(reached.branches, 2)]
                        for seconds, reached in trial.curve)


def median_curve(trials: list[Trial]) -> list[tuple[float, float]]:
    def branches_at(trial: Trial, moment: float) -> float:
        return max((reached.branches for seconds, reached in trial.curve if seconds <= moment),
                   default=0)

    moments = sorted({seconds for trial in trials for seconds, _ in trial.curve})
    return [(moment, statistics.median(branches_at(trial, moment) for trial in trials))
            for moment in moments]


def line_style(number: int, row: Row) -> str:
    colours = ["#d55e00", "#0072b2", "#999999", "#009e73", "#000000", "#cc79a7", "#e69f00",
               "#56b4e9"]
    return (f"linecolor rgb '{colours[number % len(colours)]}' linewidth {3 if number == 0 else 2} "
            f"dashtype {1 if row.source == LIVE else 3}")


def write_plot(path: Path, subjects: list[str], rows: list[Row], live_seconds: int) -> None:
    """The paper's Figure 6: a panel for each subject, and one for the key."""
    rows = [row for row in rows if row.source != PUBLISHED]
    script = ["set terminal svg size 1050,620 font 'sans,13' noenhanced background 'white'",
              "set multiplot layout 2,3", "set logscale x", "set xrange [0.1:200000]", "unset key",
              "set xtics ('1 s' 1, '1 min' 60, '1 h' 3600, '48 h' 172800)",
              "set yrange [0:*]", "set offsets 0, 0, graph 0.05, 0", "set grid",
              "set ylabel 'branches, %'"]
    for subject in subjects:
        shown = [(number, row) for number, row in enumerate(rows) if row.trials.get(subject)]
        if not shown:
            continue
        script += [f"set title '{subject}'", "plot " + ", ".join(
            f"'-' with steps {line_style(number, row)}" for number, row in shown)]
        for _, row in shown:
            curve = median_curve(row.trials[subject])
            end = max(live_seconds, curve[-1][0]) if row.source == LIVE else curve[-1][0] * 1.2
            script += [f"{max(seconds, 0.1)} {reached}"
                       for seconds, reached in [*curve, (end, curve[-1][1])]] + ["e"]
    titles = [f"{row.contestant} ({row.source})".replace("'", "''") for row in rows]
    script += ["unset title", "unset tics", "unset border", "unset grid", "unset ylabel",
               "set key center", "set yrange [0:1]", "plot " + ", ".join(
                   f"2 title '{title}' {line_style(number, row)}"
                   for number, (row, title) in enumerate(zip(rows, titles))), "unset multiplot"]
    path.write_bytes(subprocess.run(["gnuplot"], input="\n".join(script).encode() + b"\n",
                                    stdout=subprocess.PIPE, check=True).stdout)
