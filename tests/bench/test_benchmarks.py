"""Each benchmark, for a few seconds, to show that it works. No timing is asserted."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import repair
import tokens
from fuzzers import ROOT, parse_stats
from paper import coverage

BUILD = Path(os.environ["BFUZZ_BUILD_DIR"])
TWO_DECISIONS = """#include <stdio.h>
int main(void) {
    int byte = getchar();
    if (byte == 'a')
        return 0;
    if (byte == 'b')
        return 0;
    return 1;
}
"""


def run_benchmark(script, *arguments):
    return subprocess.run([sys.executable, "-B", ROOT / "bench" / script, "--build", BUILD,
                           *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout


class Benchmarks(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_gcov_counts_only_the_replayed_inputs(self):
        (self.folder / "toy.c").write_text(TWO_DECISIONS)
        subprocess.run(["gcc", "--coverage", "toy.c", "-o", "toy.cov"], cwd=self.folder, check=True)
        with coverage.gcov_meter(BUILD, self.folder / "toy.cov", "toy.c") as measure:
            self.assertEqual([measure([data]).branches for data in (b"a", b"a", b"b", b"c")],
                             [25, 25, 75, 100])

    def test_evaluation_runs_live_and_replays_only_valid_inputs(self):
        tool = self.folder / "tool"
        tool.mkdir()
        (tool / "tiny.jsonl").write_text("".join(
            f'{{"seconds": {seconds}, "input": "{text}"}}\n'
            for seconds, text in [(1, ";"), (2, ";"), (5, "while("), (90, "do a=1;while(0);")]))
        report = run_benchmark("evaluation.py", "--seconds=1", "--trials=1", "--subjects=tinyc",
                               "--contestants=auto,black-box,afl", "--saved", tool,
                               "--output", self.folder)
        self.assertIn("| tool | replayed | 2 |", report)
        self.assertIn("| bfuzz, observed, 1 s | live |", report)
        self.assertIn("| bfuzz, black-box, 1 s | live |", report)
        self.assertIn("| AFL++ with CmpLog, 1 s | live |", report)
        with (self.folder / "coverage.csv").open() as file:
            curve = [row for row in csv.DictReader(file) if row["contestant"] == "tool"]
        self.assertEqual([float(row["seconds"]) for row in curve], [1, 90])
        self.assertTrue(0 < float(curve[0]["branches"]) < float(curve[1]["branches"]) < 100)
        self.assertIn("tool (replayed)", (self.folder / "coverage.svg").read_text())

    def test_speed_gives_a_ratio_of_its_own_rates(self):
        report = run_benchmark("speed.py", "executors", "--seconds=1", "--trials=1")
        figures = {name: float(value.replace(",", "")) for name, value in
                   re.findall(r"^\| \**([^|*]+)\** \| \**([\d,.]+)", report, re.MULTILINE)}
        self.assertAlmostEqual(figures["fork / spawn"],
                               figures["fork, runs/s"] / figures["spawn, runs/s"], delta=0.02)

    @unittest.skipUnless(shutil.which("luac5.4"), "needs luac5.4")
    def test_depth_counts_valid_inputs_of_campaigns_and_saved_corpora(self):
        corpus = self.folder / "files" / "luac5.4"
        corpus.mkdir(parents=True)
        for name, text in enumerate(["x=1", "x=1", "while x do end", "x=("]):
            (corpus / str(name)).write_text(text)
        report = run_benchmark("depth.py", "--seconds=1", "--seeds=1", "--programs=luac5.4",
                               "--against", f"other={BUILD / 'bfuzz'}", "--saved", corpus.parent,
                               "--contestants=other,files", "--keep", self.folder / "kept")
        self.assertIn("| text | 1 of 1 | 1 of 1 |", report)
        blocks, ratios, shares, *_ = (row.replace(",", "").split(" | ") for row in
                                      re.findall(r"^\| luac5.4 \| (.*) \|$", report, re.MULTILINE))
        self.assertEqual(ratios, [f"{int(blocks[0]) / int(blocks[1]):.2f}x"])
        self.assertIn(f"| Geometric mean, text programs | {ratios[0]} |", report)
        self.assertEqual(shares[1], "50%")
        self.assertTrue((self.folder / "kept" / "other-luac5.4-1" / "default" / "queue").is_dir())

    def test_depth_goes_on_past_a_corpus_that_cannot_be_counted(self):
        (self.folder / "files" / "luac5.4").mkdir(parents=True)
        mock = self.folder / "bfuzz"
        mock.write_text("#!/bin/sh\necho 'bfuzz: fork mode disagreed with a fresh process'\nexit 1")
        mock.chmod(0o755)
        report = run_benchmark("depth.py", "--build", self.folder, "--programs=luac5.4",
                               "--saved", self.folder / "files", "--contestants=files")
        self.assertIn("could not be counted: luac5.4, files, seed 1.", report)
        self.assertIn("| text | 0 of 1 |", report)

    @unittest.skipUnless(shutil.which("dash"), "needs dash")
    def test_depth_reuses_stored_results(self):
        path = self.folder / "results.json"
        options = ["--seconds=1", "--seeds=1", "--programs=dash", "--contestants=bfuzz",
                   "--results", path]
        run_benchmark("depth.py", *options)
        [(key, result)] = json.loads(path.read_text()).items()
        path.write_text(json.dumps({key: result | {"blocks": 123456}}))
        self.assertIn("| dash | 123,456 |", run_benchmark("depth.py", *options))

    @unittest.skipUnless(shutil.which("json_verify"), "needs json_verify")
    def test_repair_damages_files_and_measures_what_is_kept(self):
        self.assertEqual(repair.common_length(b"[1,x2,3", b"[1,2,3]"), 6)
        for package in repair.FORMATS[0].packages.split():
            (self.folder / package / "files").mkdir(parents=True)
            (self.folder / package / "files" / "a.json").write_text(json.dumps([{"a": [1]}] * 100))
        report = run_benchmark("repair.py", "--formats=json", "--files=2", "--cache", self.folder)
        self.assertIn("| json, cut short | 1 | 1 | 1 | 0 |", report)
        self.assertIn("| json, spoil | 1 | 1 | 1 |", report)

    def test_tokens_counts_each_token_and_class_once(self):
        languages = tokens.read_languages()
        entries = tokens.parse_dictionary(rb"""# A comment
"@base"
"BASE"
"base"
"AVAU"
"(>"
"@pre"
"@prefi"
"\"\"\""
"'a'"
"<\x61>"
"<b>"
"true "
""")
        score = tokens.score(languages["turtle"], entries)
        self.assertEqual(score.false, [b"base", b"AVAU", b"(>", b"@prefi", b"<b>", b"true "])
        self.assertEqual(score.missed, [b"@prefix", b"^^", b"false", b"prefix", b"true"])
        self.assertEqual(score.real_share(), 0.5)
        self.assertEqual(tokens.score(languages["json"], []).real_share(), 0)

    @unittest.skipUnless(shutil.which("json_verify"), "needs json_verify")
    def test_tokens_runs_a_campaign(self):
        report = run_benchmark("tokens.py", "--seconds=1", "--seeds=1", "--programs=json")
        self.assertRegex(report, r"\| json \| \d+% of \d+ \| \d of 3 \|")

    def compare_responses(self, misdeed):
        (self.folder / "sample").write_text("(" * 20)
        return parse_stats(subprocess.run(
            [BUILD / "bench" / "agreement", "40", self.folder,
             BUILD / "tests" / "targets" / "inconstant", misdeed],
            stdout=subprocess.PIPE, text=True, check=True).stdout)

    def test_agreement_tells_output_that_varies_by_itself_from_a_difference(self):
        steady, varying = self.compare_responses("none"), self.compare_responses("ids")
        self.assertEqual((steady["varying"], steady["differing"]), ("0", "0"))
        self.assertEqual((varying["varying"], varying["differing"]), ("40", "0"))
