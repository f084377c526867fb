"""Each check accepts right answers and names what is wrong with the others."""

import ast
import re
from textwrap import indent

import pytest
from support.answers import RIGHT, STARTER, WRONG
from support.course import PAGES, READER
from support.running import EXERCISES, program, run_here

from readleft.course import live, practice


@pytest.fixture
def check(name):
    """Check an answer as the page would; gives the reply and the output."""
    page = PAGES[EXERCISES[name]]
    blocks, torch = program(EXERCISES[name]), page.name == live.TORCH_PAGE

    def check(answer):
        verdict, events = run_here(
            [*blocks, answer], torch=torch, exercise=name
        )
        own = [x for x in events if x["block"] == len(blocks)]
        shown = [x.get("text", "") + x.get("error", "") for x in own]
        return *verdict, "".join(shown)

    return check


def function(name, body):
    starter = practice.read(name).starter
    if body is STARTER:
        return starter
    first_line = starter.partition("\n")[0]
    return f"{first_line}\n{indent(body, '    ')}"


def test_every_exercise_is_on_a_page_and_has_answers():
    assert len(EXERCISES) >= 10
    assert {*practice.names()} == {*EXERCISES} == {*RIGHT} == {*WRONG}


@pytest.mark.parametrize("name", EXERCISES)
def test_different_right_answers_are_accepted(name, check):
    others = [function(name, body) for body in RIGHT[name]]
    for answer in [practice.read(name).solution, *others]:
        right, message, shown = check(answer)
        assert right and message.startswith("Right."), (answer, message, shown)


@pytest.mark.parametrize("name", EXERCISES)
def test_wrong_answers_are_rejected_with_their_mistake_named(name, check):
    assert STARTER in WRONG[name], "say how the starter's mistake is named"
    wrong = WRONG[name] | {"pass": "returns nothing", "return 'a'": "return "}
    for body, says in wrong.items():
        right, message, shown = check(function(name, body))
        assert right is False, (body, message, shown)
        assert says in message.removeprefix("Not yet"), (body, message, shown)
        assert re.search(r"(?ms)^Input .*^Expected:.*^Yours:", shown), body


@pytest.mark.parametrize("name", EXERCISES)
def test_an_exercise_is_short_and_has_a_hint(name):
    starter, hint, solution = practice.read(name)
    assert len(hint) > 30
    for code in starter, solution:
        assert ast.parse(code).body[0].name == name
        assert max(map(len, code.splitlines())) <= 80


@pytest.mark.parametrize("name", ["cache_mask"])
def test_a_refusal_shows_the_input_and_both_results(name, check):
    answer = function(name, "return np.eye(queries, keys) > 0")
    assert check(answer) == (
        False,
        "Not yet: row 0 reads keys [0], and should read [0 1 2 3 4].",
        "Input queries: 2\nInput keys: 6\n"
        "Expected:\n"
        "[[ True  True  True  True  True False]\n"
        " [ True  True  True  True  True  True]]\n"
        "Yours:\n"
        "[[ True False False False False False]\n"
        " [False  True False False False False]]\n",
    )


@pytest.mark.parametrize("name", ["prefix_rule"])
@pytest.mark.parametrize(
    "rule",
    [
        "kv_idx <= q_idx or kv_idx < sizes[b]",
        "kv_idx < max(q_idx + 1, sizes[b])",
    ],
)
def test_a_refusal_shows_the_input_that_fails(name, rule, check):
    right, message, shown = check(function(name, f"return {rule}"))
    assert right is False and "many at once" in message
    assert "Input kv_idx: [1 4]" in shown and "Yours" not in shown


@pytest.mark.parametrize("name", ["future_shares"])
def test_a_mistake_with_no_name_is_given_its_place(name, check):
    answer = function(name, "return np.triu(weights, 1).sum(1) + [0, 0, 7]")
    assert check(answer)[1] == "Not yet: entry [2] is 7, not 0."


@pytest.mark.parametrize("name", ["triangle"])
def test_a_refusal_shows_what_was_taken_from_outside_the_function(check):
    *_, shown = check("size = 6\ndef triangle(n): return np.tri(size) > 0")
    assert "length: 1\nRead from outside the function, size: 6" in shown


@pytest.mark.parametrize("name", ["triangle"])
def test_an_error_is_shown_with_the_answers_output_and_input(check):
    *reply, shown = check("def triangle(n):\n    print(n + 1)\n    1 / 0")
    assert reply == [False, "Not yet: the code stops at an error."]
    assert shown.startswith("7\nInput length: 6\nExpected:\n")
    assert shown.endswith("Line 3: 1 / 0\nZeroDivisionError: division by zero")


@pytest.mark.parametrize("name", ["triangle"])
def test_a_renamed_function_is_asked_for_by_name(check):
    assert "keep the function's name, triangle" in check("def f(n): ...")[1]


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("causal_weights", "return torch.special.softmax(scores, -1)"),
        ("causal_weights", "try: scores.erf()\nexcept Exception: return 0"),
        ("row_softmax", "import not_in_the_browser"),
    ],
)
def test_what_the_browser_lacks_gets_no_verdict(name, body, check):
    right, message, _ = check(function(name, body))
    assert right is None and message.startswith("Not checked")


def test_an_unknown_exercise_is_refused_with_its_line(tmp_path):
    path = tmp_path / "page.md"
    path.write_text("# Title\n\n```exercise\ntriangel\n```\n")
    [problem] = practice.check(READER.read(path))
    assert "md:3: no exercise is named 'triangel'" in str(problem)
