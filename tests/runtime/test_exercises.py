"""Each check accepts right answers and names what is wrong with the others."""

import ast
from textwrap import indent

import pytest
from support.answers import RIGHT, WRONG
from support.course import PAGES, READER
from support.running import EXERCISES, steps, worker_session

from readleft.course import live, practice


@pytest.fixture
def check(name):
    """Check an answer as the page would; gives the verdict and the output."""
    page = PAGES[EXERCISES[name]]
    blocks = [
        block.code if step.stand_in is None else step.stand_in
        for block, step in zip(page.blocks, steps(EXERCISES[name]))
    ]

    def check(answer):
        events = []
        right, message = session.check(name, answer, blocks, events.append)
        shown = [x.get("text", "") + x.get("error", "") for x in events]
        return right, message + "".join(shown)

    with worker_session(torch=page.name == live.TORCH_PAGE) as session:
        yield check


def function(name, body):
    first_line = practice.read(name).starter.partition("\n")[0]
    return f"{first_line}\n{indent(body, '    ')}"


def test_every_exercise_is_on_a_page_and_has_answers():
    assert len(EXERCISES) >= 10
    assert {*practice.names()} == {*EXERCISES} == {*RIGHT} == {*WRONG}


@pytest.mark.parametrize("name", EXERCISES)
def test_different_right_answers_are_accepted(name, check):
    others = [function(name, body) for body in RIGHT[name]]
    for answer in [practice.read(name).solution, *others]:
        right, message = check(answer)
        assert right and message.startswith("Right."), (answer, message)


@pytest.mark.parametrize("name", EXERCISES)
def test_wrong_answers_are_rejected_with_their_mistake_named(name, check):
    wrong = {function(name, body): says for body, says in WRONG[name].items()}
    wrong[function(name, "pass")] = "returns nothing"
    wrong[function(name, "return 'text'")] = "return "
    wrong[""] = f"keep the function's name, {name}"
    wrong[practice.read(name).starter] = "Not yet"
    for answer, says in wrong.items():
        right, message = check(answer)
        assert not right and says in message, (answer, message)
        assert "stops at an error" not in message, (answer, message)


@pytest.mark.parametrize("name", EXERCISES)
def test_an_exercise_is_short_and_has_a_hint(name):
    starter, hint, solution = practice.read(name)
    assert len(hint) > 30
    for code in starter, solution:
        assert ast.parse(code).body[0].name == name
        assert max(map(len, code.splitlines())) <= 80


@pytest.mark.parametrize("name", ["triangle"])
def test_an_answers_own_output_and_error_are_shown(check):
    right, message = check("def triangle(n):\n    print(tokens[0])\n    1 / 0")
    assert not right
    assert message == (
        "Not yet: the code stops at an error."
        "greenhouse\nLine 3: 1 / 0\nZeroDivisionError: division by zero"
    )


def test_an_unknown_exercise_is_refused_with_its_line(tmp_path):
    path = tmp_path / "page.md"
    path.write_text("# Title\n\n```exercise\ntriangel\n```\n")
    [problem] = practice.check(READER.read(path))
    assert "md:3: no exercise is named 'triangel'" in str(problem)
