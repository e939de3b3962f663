import copy
import json
import re

from hypothesis import given
from hypothesis import strategies as st

from retest.hosts.hook.install.json_text import JsonText

WORDS = st.text(alphabet='a/*"\\,:[]{}é ', max_size=4)
VALUES = st.recursive(
    WORDS | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)
TABLES = st.dictionaries(WORDS, VALUES, max_size=4)
GAPS = st.sampled_from(["", " ", "\n  ", "\r\n", ' // #N, "]\n', "/* #N }\n * b */", "/*#N*/"])
TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[-\w]+|\S')


def holders(value, keys=()):
    if isinstance(value, dict | list):
        yield keys, value
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from holders(each, (*keys, key))


@given(TABLES, st.data())
def test_an_edit_changes_its_value_alone_and_loses_no_comment(table, data):
    tokens = enumerate(TOKEN.findall(json.dumps(table)))
    text = "".join(token + data.draw(GAPS).replace("N", str(n)) for n, token in tokens)
    edited, expected = JsonText(text), copy.deepcopy(table)
    for number in range(3):
        keys, holder = data.draw(st.sampled_from(list(holders(expected))))
        if holder and data.draw(st.booleans()):
            key = data.draw(st.sampled_from(list(holder if isinstance(holder, dict) else [0, -1])))
            del holder[key]
            edited.remove((*keys, len(holder) if key == -1 else key))
        elif isinstance(holder, dict):
            holder[f"new{number}"] = {"b": [1]}
            edited.add(keys, {"b": [1]}, f"new{number}")
        else:
            holder.append("x")
            edited.add(keys, "x")
        assert edited.data == expected
    assert re.findall(r"#\d+", edited.text) == re.findall(r"#\d+", text)


@given(TABLES, st.sampled_from([None, 2, 4, "\t"]), st.data())
def test_what_is_added_looks_like_the_rest_and_can_be_taken_out_again(table, indent, data):
    table = {"first": 1} | table
    edited = JsonText(before := json.dumps(table, indent=indent))
    keys, holder = data.draw(st.sampled_from([each for each in holders(table) if each[1]]))
    key = "new" if isinstance(holder, dict) else len(holder)
    edited.add(keys, {"b": [1]}, key if key == "new" else None)
    assert edited.text == json.dumps(edited.data, indent=indent)
    edited.remove((*keys, key))
    assert edited.text == before
