#!/usr/bin/env python3
"""Measure bfuzz learn (precision, recall and F1) and the speed of bfuzz generate.

Precision uses this file's own sampler, and a fresh process of the target for each sample. Recall
uses inputs that the learner never sees: RECALL/NAME.jsonl, with lines like those of valid.jsonl,
and for XML and the invented languages, programs that are made here.
"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from pathlib import Path

from fuzzers import ROOT, describe_machine, markdown_table, on_cores, progress, run
from invented import GRAMMARS, XML, Grammar

SAMPLES = 1000
SAMPLE_BYTES = 200  # from here on, a sample is finished in the shortest way
GENERATED = 3_000_000


def shortest_alternatives(grammar: Grammar) -> dict[str, list[str]]:
    sizes: dict[str, float] = dict.fromkeys(grammar, float("inf"))
    shortest: dict[str, list[str]] = {}
    changed = True
    while changed:
        changed = False
        for key, alternatives in grammar.items():
            for symbols in alternatives:
                size = sum(sizes.get(symbol, len(symbol)) for symbol in symbols)
                if size < sizes[key]:
                    sizes[key], shortest[key], changed = size, symbols, True
    return shortest


def sample(grammar: Grammar, count: int) -> list[bytes]:
    """Chooses uniformly among alternatives until the size limit."""
    chance = random.Random(1)
    shortest = shortest_alternatives(grammar)
    samples = []
    for _ in range(count):
        text, stack = "", ["<start>"]
        while stack:
            symbol = stack.pop()
            if symbol not in grammar:
                text += symbol
            elif len(text) + len(stack) < SAMPLE_BYTES:
                stack += reversed(chance.choice(grammar[symbol]))
            else:
                stack += reversed(shortest[symbol])
        samples.append(text.encode("latin-1"))
    return samples


def accepted(target: list[str], inputs: list[bytes], scratch: Path) -> list[bytes]:
    path = scratch / "input"
    command = [word.replace("@@", str(path)) for word in target]

    def accepts(data: bytes) -> bool:
        path.write_bytes(data)
        return subprocess.run(command, input=data, capture_output=True, cwd=scratch,
                              check=False).returncode == 0

    return list(filter(accepts, inputs))


def count_parsed(build: Path, grammar: Path, inputs: list[bytes], scratch: Path) -> int:
    paths = [scratch / f"recall-{number}" for number in range(len(inputs))]
    for path, data in zip(paths, inputs):
        path.write_bytes(data)
    recogniser = build / "bench" / "grammar_recall"
    return run([str(recogniser), str(grammar), *map(str, paths)]).split().count("1")


def recall_inputs(name: str, folder: Path) -> list[bytes]:
    if name in GRAMMARS:
        return sample(GRAMMARS[name], SAMPLES)
    if name == "xml":
        return sample(XML, SAMPLES)
    with open(folder / f"{name}.jsonl", encoding="utf-8-sig") as lines:
        return [json.loads(line)["input"].encode("latin-1") for line in lines if line.strip()]


def measure(name: str, target: list[str], options: argparse.Namespace, scratch: Path) -> list[str]:
    recall_set = accepted(target, recall_inputs(name, options.recall), scratch)
    output = (options.keep or scratch) / name
    path = output / "default" / "grammar.json"
    if not path.exists():
        progress(f"learning {name}")
        run([*on_cores(1), str(options.build / "bfuzz"), "learn", "-o", str(output),
             "-V", str(options.seconds), "-s", str(options.seed), "--", *target])
    grammar: Grammar = json.loads(path.read_text())
    precision = len(accepted(target, sample(grammar, SAMPLES), scratch)) / SAMPLES
    parsed = count_parsed(options.build, path, recall_set, scratch)
    recall = parsed / len(recall_set)
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0
    return [name, f"{precision:.3f}", f"{recall:.3f} ({parsed} of {len(recall_set)})", f"{f1:.3f}",
            str(path.with_suffix(".bnf").read_text().count(" ::= ")), str(len(grammar))]


def measure_generation(build: Path, grammar: Path) -> str:
    command = [*on_cores(1), str(build / "bfuzz"), "generate", "-s", "1", str(grammar), "-n"]
    raw = subprocess.run([*command, "100000", "--raw"], stdout=subprocess.PIPE, check=True).stdout
    start = time.monotonic()
    subprocess.run([*command, str(GENERATED)], stdout=subprocess.DEVNULL, check=True)
    return (f"generate: {GENERATED / (time.monotonic() - start):,.0f} JSON inputs a second, "
            f"of {len(raw) / 100000 - 1:.0f} bytes on average")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recall", type=Path, metavar="RECALL")
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=ROOT / "build")
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", action="append",
                        choices=["json", "tinyc", *GRAMMARS, "lua", "xml"])
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="learn into this folder, and only measure a grammar that is there")
    options = parser.parse_args()
    targets = {
        "json": ["json_verify"],
        "tinyc": [str(options.build / "subjects" / "tinyc")],
        **{name: [str(options.build / "bench" / name)] for name in GRAMMARS},
        "lua": ["luac5.4", "-p", "@@"],
        "xml": ["xmlwf"],
    }
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        names = options.only or list(targets)
        rows = [measure(name, targets[name], options, scratch) for name in names]
        print(markdown_table(["Language", "Precision", "Recall", "F1", "Rules in the BNF",
                              "Keys in the JSON"], rows))
        if "json" in names:
            print(measure_generation(options.build,
                                     (options.keep or scratch) / "json/default/grammar.json"))
    print(describe_machine())


if __name__ == "__main__":
    main()
