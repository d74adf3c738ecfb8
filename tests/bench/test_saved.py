"""The readers of other tools' saved inputs."""

import json
import random
import tempfile
import unittest
from pathlib import Path

from paper import saved
from paper.saved import Saved

SPELLINGS = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "stray spaces": lambda text: ("\n " + text.replace("\n", " \n\n")).encode(),
}


def random_inputs(seed):
    rng = random.Random(seed)
    return [Saved(rng.randrange(10**6) / 8, rng.randbytes(rng.randrange(20))) for _ in range(200)]


class SavedInputs(unittest.TestCase):
    def read(self, name, contents):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
            return saved.read_tool_folder(Path(folder), ("json", "cjson"))

    def expect_in_every_spelling(self, name, text, inputs):
        for spelling, spell in SPELLINGS.items():
            with self.subTest(spelling):
                self.assertEqual(self.read(name, spell(text)), inputs)

    def test_json_lines(self):
        inputs = random_inputs(1)
        text = "".join(json.dumps({"seconds": seconds, "input": data.decode("latin-1")},
                                  ensure_ascii=False) + "\n" for seconds, data in inputs)
        self.expect_in_every_spelling("json.jsonl", text, inputs)

    def test_pfuzzers_own_format(self):
        inputs = random_inputs(2)
        text = "".join(f"Time used until input was generated: {seconds:f}\n"
                       f"{data.decode('latin-1')!r}\n\n" for seconds, data in inputs)
        self.expect_in_every_spelling("cjson/valid_inputs.txt", text, inputs)

    def test_pfuzzers_format_for_other_tools(self):
        text = b"Generation Time: 7\ntest000002.ktest\n'a\\n'\n\n"
        self.assertEqual(self.read("cjson/eval/valid_inputs.txt", text), [Saved(7, b"a\n")])

    def test_a_faulty_line_is_named(self):
        for name, contents, place in [
            ("json.jsonl", b'{"input": "a"}\n{"input": "\\u0100"}', "json.jsonl:2"),
            ("json.jsonl", b'{"input": "\xe9"}', "json.jsonl:1: save the file as UTF-8"),
            ("json.jsonl", b"[1]", "json.jsonl:1"),
            ("json.jsonl", b'{"seconds": NaN, "input": ""}', "json.jsonl:1"),
            ("json.jsonl", b" " * 7_000_000, "json.jsonl:1: an input is over"),
            ("json.txt", b"Generation Time: 1\n'open\n", "json.txt:2"),
            ("json.txt", b"Generation Time: 1\n'a' + input()\n", "json.txt:2"),
            ("json.txt", b"'no time'\n", "json.txt:1"),
            ("json.txt", b"Generation Time: 1\n", "no input"),
        ]:
            with self.subTest(contents[:40]), self.assertRaisesRegex(saved.BadFile, place):
                self.read(name, contents)
