"""The judge of features.py credits syntax, and not the same text in a comment, string or name."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

import features

PROGRAMS = features.read_programs(features.HERE / "features.toml",
                                  Path(os.environ["BFUZZ_BUILD_DIR"]))

# For each program, valid inputs and all the features that each uses.
CASES = {
    "json_verify": {
        rb'[true,false,null,{"\u0041":[1.5e3]}]':
            "true false null member object-in-array array-in-object fraction exponent u-escape",
        rb'"[true,false,null,{a:[1.5e3]}] \\u0041"': "",
    },
    "lua": {
        b"while not nil do break end": "while not nil do break end",
        b"x='if' --[[while]] y=x_and --do": "",
    },
    "javascript": {
        b"switch(a){default:}": "switch default",
        b"switch(a){}x={ default:1}": "switch",
        b"a.if=b. for;x={do:/while/}//try": "",
        "\u00e9var=in\u00e9".encode(): "",
    },
    "awk": {
        b"BEGIN{if(a in b)print}": "BEGIN if in print",
        b'/for/{a="do"}#END': "",
    },
    "bc": {
        b"while(0)break\n": "while break",
        b'"if"/*for*/\n': "",
    },
    "sql": {
        b"with a as(select 1)select*from a;begin": "with select from begin",
        b"select 'from' [where],1 begin,2 \xe9union--join": "select",
    },
    "dot": {
        b"strict digraph{node[a=b]c->d}": "strict digraph node attribute-list directed-edge",
        b"graph{subgraph{a--b}edge[]}": "graph subgraph undirected-edge edge",
        b"/*[*/graph{a=b}": "graph",
        b'graph{"[" a=b c[/*=*/]}': "graph",
        b'graph{<a-> "--" \xe9node edge\xe9}': "graph",
    },
    "xml": {
        b'<a b=""><c/>&lt;<!----><?d?><![CDATA[]]></a>':
            "end-tag nested-elements attribute comment entity-reference processing-instruction "
            "cdata",
        b"<!--<a>--><b/>": "comment",
        b'<?a <b c="">&lt;</b><!--<![CDATA[<?d?><e/>': "processing-instruction",
    },
    "shell": {
        b"f()if a|b;then $(c);fi": "function if pipeline command-substitution",
        b"case a in b|c)esac": "case",
        b"a if 'f() $(b)|c' for||d #while": "",
    },
    "devicetree": {
        b"/dts-v1/;/{a=<1>;b{};};": "root-node property cells child-node",
        b"/dts-v1/;/*{a*//{//a=<1>\n};": "root-node",
    },
}


class Judge(unittest.TestCase):
    def test_credits_what_is_syntax_and_nothing_else(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, cases in CASES.items():
            program = PROGRAMS[name]
            for data, expected in cases.items():
                with self.subTest(program=name, input=data):
                    if not shutil.which(program.command[0]):
                        self.skipTest(f"needs {program.command[0]}")
                    self.assertTrue(features.accepts(program, data, folder))
                    self.assertCountEqual(
                        [feature.name for feature in program.features
                         if features.is_reached(program, feature, [data], folder)],
                        expected.split())

    def test_the_usual_programs_have_146_features(self):
        counts = [len(each.features) for each in PROGRAMS.values()
                  if each.features and not each.extra]
        self.assertEqual((len(counts), sum(counts)), (11, 146))
