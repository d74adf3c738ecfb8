"""Grammars that make the recall sets of the invented languages. The learner never sees them."""

Grammar = dict[str, list[list[str]]]

LOOM: Grammar = {
    "<start>": [["<item>"], ["<item>", "<start>"]],
    "<item>": [["motif ", "<name>", "<parameters>", "=>", "<choice>", "."],
               ["weave ", "<choice>", "<upon>", ".", "<gap>"]],
    "<parameters>": [["<gap>"], ["(", "<names>", ")", "<gap>"]],
    "<names>": [["<name>"], ["<name>", ",", "<gap>", "<names>"]],
    "<upon>": [[], [" upon ", "<frames>"]],
    "<frames>": [["<name>"], ["<name>", "<gap>", "&", "<frames>"]],
    "<choice>": [["<unit>"], ["<unit>"], ["<unit>", "<gap>", "|", "<choice>"],
                 ["<unit>", "~", "<gap>", "<choice>"]],
    "<unit>": [["<gap>", "<atom>"], ["<atom>"], ["<atom>", "<gap>", "*", "<count>"]],
    "<atom>": [["<name>"], ["<name>"], ["#", "<hex>", "<hex>", "<hex>"], ["'", "<text>", "'"],
               ["<name>", "(", "<choices>", ")"], ["<", "<choice>", ">"], ["flip ", "<atom>"],
               ["[", "<ranges>", "]"],
               ["when ", "<name>", "<equals>", "<count>", "<gap>", "yield ", "<choice>",
                "<otherwise>", " done"]],
    "<choices>": [["<choice>"], ["<choice>", ",", "<choices>"]],
    "<ranges>": [[], ["<count>", " ", "<ranges>"], ["<count>", "..", "<count>", " ", "<ranges>"]],
    "<equals>": [["=="], [" != "]],
    "<otherwise>": [[], [" otherwise ", "<choice>"]],
    "<name>": [["x"], ["warp"], ["row-2"], ["k9"], ["flipped"]],
    "<count>": [["0"], ["7"], ["12"], ["300"]],
    "<hex>": [[digit] for digit in "0123456789abcdef"],
    "<text>": [[], *([piece, "<text>"] for piece in ["wool", " %", "\\'", "\\n\\\\"])],
    "<gap>": [[], [], [], [" "], [" "], ["\n\t"], [" % a note\n"]],
}

ORRERY: Grammar = {
    "<start>": [["<system>"], ["<system>", "<start>"]],
    "<system>": [["system ", "<name>", "<gap>", "{", "<members>", "}", "<gap>"]],
    "<members>": [["<gap>"], ["<member>", "<members>"], ["<gap>", "<member>", "<members>"]],
    "<member>": [["body ", "<name>", "<orbit>", "<properties>", ";"],
                 ["every ", "<sum>", "~>", "<gap>", "<action>"], ["<system>"]],
    "<orbit>": [[], [" orbits ", "<path>"]],
    "<path>": [["<name>"], ["<name>", "/", "<gap>", "<path>"]],
    "<properties>": [[], ["<gap>", "[", "<settings>", "]"]],
    "<settings>": [["<name>", ":", "<sum>"], ["<name>", ": ", "<sum>", ",", "<gap>", "<settings>"]],
    "<action>": [["track ", "<path>", ";"], ["emit ", "<values>", ";"],
                 ["unless", "<gap>", "(", "<test>", ")", "<block>", "<alternative>"]],
    "<alternative>": [[], ["elsewise", "<block>"]],
    "<block>": [["<gap>", "{", "<actions>", "}", "<gap>"]],
    "<actions>": [[], ["<gap>", "<action>", "<actions>"]],
    "<values>": [["<value>"], ["<value>", ",", "<gap>", "<values>"]],
    "<value>": [["<sum>"], ['"', "<text>", '"'], ["nothing"]],
    "<test>": [["<sum>", "=<", "<sum>"], ["<sum>", " = ", "<sum>"], ["!", "<test>"]],
    "<sum>": [["<factor>"], ["<factor>"], ["<factor>", "<gap>", "+", "<sum>"],
              ["<factor>", "*", "<gap>", "<sum>"]],
    "<factor>": [["<number>"], ["<name>"], ["<name>", " of", "<gap>", "<", "<path>", ">"],
                 ["(", "<sum>", ")"], ["-", "<factor>"]],
    "<name>": [["m"], ["Sol"], ["moon_2"], ["tracker"]],
    "<number>": [["0"], ["365"], ["27.32"]],
    "<text>": [[], *([piece, "<text>"] for piece in ["dusk", " #", '\\"', "\\\\"])],
    "<gap>": [[], [], [], [" "], [" "], ["\n\t"], [" # a note\n"]],
}

# Not invented, but no public set is small enough. Keys have a space, so that no tag is one.
XML: Grammar = {
    "<start>": [["<an element>"], ["<an element>", "\n"], ["<!--", "<a text>", "-->", "<start>"]],
    "<an element>": [symbols for name in ["a", "item", "B2"] for symbols in [
        ["<" + name, "<an attribute>", "/>"],
        ["<" + name, "<an attribute>", ">", "<a content>", f"</{name}>"]]],
    "<an attribute>": [[], [], [' id="', "<a text>", '"'], [" x='", "<a text>", "' y='1'"]],
    "<a content>": [[], ["<a text>"], ["<an element>", "<a content>"],
                    ["<![CDATA[", "<a text>", "]]>", "<a content>"]],
    "<a text>": [[], [], *([piece, "<a text>"] for piece in ["word", " ", "&amp;", "&#65;"])],
}

GRAMMARS = {"loom": LOOM, "orrery": ORRERY}
