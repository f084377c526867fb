"""The worker's Python gives what a fresh run from the top would give."""

import pytest
from support.course import PAGES
from support.running import printed, program, run_here

from readleft.browser.session import may_leave_traces

NUMPY = "import numpy as np\n"


def events_of(*blocks):
    return run_here(list(blocks))[1]


@pytest.mark.parametrize(
    ("change", "probe", "fresh"),
    [
        ("x = 1", "print('x' in globals())", "False"),
        ("np.set_printoptions(precision=1)", "print(np.r_[0.125])", "[0.125]"),
        ("np.seterr(all='raise')", "print(np.geterr()['divide'])", "warn"),
        (
            "import warnings; warnings.simplefilter('ignore')",
            "np.log(0)",
            "RuntimeWarning: divide by zero encountered in log",
        ),
        ("import sys, io; sys.stdout = io.StringIO()", "print(1)", "1"),
        (
            "import os; os.rename(os.listdir()[0], 'x'); os.chdir('..')",
            "import os; print(sorted(os.listdir()))",
            "['LICENSE.txt', 'greenhouse_token_vectors.csv']",
        ),
    ],
)
def test_one_run_leaves_nothing_for_the_next(change, probe, fresh):
    assert printed([NUMPY + change]) == [""]
    assert printed([NUMPY + probe]) == [fresh]


@pytest.mark.parametrize(
    "code",
    [
        "import builtins; builtins.abs = str",
        "import math, random\nrandom.seed(0)",
        "def f():\n    from os import environ",
        "__import__('logging').basicConfig()",
        "np.tril = np.triu",
        "np.mine = 1",
        "np.pi += 1",
        "np.random.default_rng = None",
        "from readleft import masks as m\nm.causal = None",
        "setattr(np.linalg, 'norm', None)",
    ],
)
def test_a_run_that_cannot_be_undone_asks_for_a_new_python(code):
    assert may_leave_traces(NUMPY + code)


@pytest.mark.parametrize("name", [x for x in PAGES if x.startswith("core/")])
def test_a_core_lesson_keeps_its_python(name):
    assert not may_leave_traces("\n".join(program(name)))


def test_the_blocks_are_the_main_module():
    code = """
import doctest, pickle
class A:
    '''
    >>> 1
    2
    '''
pickle.dumps(A())
print(doctest.testmod(verbose=False))
"""
    assert printed([code])[0].endswith("(failed=1, attempted=1)")


def test_a_seed_that_was_deleted_no_longer_holds():
    draws = set()
    for _ in range(2):
        printed([NUMPY + "np.random.seed(0)"])
        draws |= {*printed([NUMPY + "print(np.random.rand())"])}
    assert len(draws) == 2


@pytest.mark.parametrize(
    ("above", "change", "expected"),
    [
        ("x = iter([1, 2])", "print(next(x))", "1"),
        ("x = np.zeros(2); v = x[1:]", "v += 1; print(x)", "[0. 1.]"),
        ("r = np.random.default_rng(0)", "print(r.integers(100))", "85"),
        ("np.random.seed(0)", "print(np.random.randint(100))", "44"),
        (
            "import time; time.sleep(0.2)\ndef f(n=1): return n",
            "print(f()); f.__defaults__ = (2,)",
            "1",
        ),
        (
            "from pathlib import Path; log = Path('log'); log.touch()",
            "log.write_text(log.read_text() + 'a'); print(log.read_text())",
            "a",
        ),
    ],
)
def test_a_block_that_changes_what_is_above_it_prints_the_same_each_time(
    above, change, expected
):
    for _ in range(3):
        events = events_of(NUMPY + above, change)
        assert "".join(x.get("text", "") for x in events) == expected + "\n"


def test_an_error_names_the_readers_lines_and_ends_the_run():
    blocks = ["def f():\n    return 1 / 0", "print('a')\n\nf()", "print('b')"]
    assert printed(blocks) == [
        "",
        "a\nLine 3: f()\n"
        "In a block above, line 2: return 1 / 0\n"
        "ZeroDivisionError: division by zero",
    ]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1\ny = (", "Line 2: y = (\nSyntaxError: '(' was never closed"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("input()", "EOFError: EOF when reading a line"),
        ("import nowhere", "the browser has no nowhere"),
        ("def f(): f()\nf()", "Line 2: f()\nLine 1: def f(): f()\nRecursion"),
    ],
)
def test_a_failure_is_explained(code, message):
    assert message in printed([code])[0]
    assert printed(["print('alive')"]) == ["alive"]


def test_a_warning_shows_on_every_run():
    for _ in range(2):
        (text,) = printed([NUMPY + "np.log(0)"])
        assert text == "RuntimeWarning: divide by zero encountered in log"


def test_a_warning_from_the_compiler_shows_on_every_run():
    for _ in range(2):
        assert printed(["x = 1\nx is 1"])[0].startswith("SyntaxWarning")


def test_a_flood_is_cut_and_the_next_block_still_prints():
    flood, after = printed(["for i in range(10**5): print(i)", "print(1)"])
    assert len(flood) < 20_100
    assert flood.count("[Output cut at 20,000 characters.]") == 1
    assert after == "1"


HEATMAPS = NUMPY + "def heatmaps():\n    import matplotlib\n"


def test_heatmaps_hands_over_each_of_its_grids():
    call = "heatmaps({'a': [[2, -np.inf]], 'b': -np.eye(2)}, ['x', 'y'])"
    first, second, _ = events_of(HEATMAPS + call)
    assert first["picture"]["table"] == [
        ["query", "x", "y"],
        ["y", "2", "-inf"],
    ]
    assert second["picture"]["alt"] == "b. 2 queries by 2 keys."


def test_pictures_are_limited_in_number():
    loop = "for _ in range(50): heatmaps({'a': [[1]]})"
    assert sum("picture" in e for e in events_of(HEATMAPS + loop)) == 12


def test_a_readers_own_heatmaps_is_not_swapped():
    assert printed(["def heatmaps(): print(1)\nheatmaps()"]) == ["1"]
