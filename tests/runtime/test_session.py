"""The worker's Python gives what a fresh run from the top would give."""

import sys

import pytest
from support.running import printed, worker_session

from readleft.browser import session as sessions

NUMPY = "import numpy as np\n"


@pytest.fixture
def session():
    with worker_session() as session:
        yield session


@pytest.fixture
def runs(monkeypatch):
    """Treat every block as slow, and count calls of `sys.ran`."""
    calls = []
    monkeypatch.setattr(sessions, "SLOW", -1)
    monkeypatch.setattr(sys, "ran", lambda: calls.append(1), raising=False)
    return calls


def events_of(session, *blocks):
    events = []
    session.run(list(blocks), len(blocks) - 1, events.append)
    return events


@pytest.mark.parametrize(
    ("change", "probe", "fresh"),
    [
        ("x = 1", "print('x' in globals())", "False"),
        ("np.set_printoptions(precision=1)", "print(np.r_[0.125])", "[0.125]"),
        ("np.seterr(all='raise')", "print(np.geterr()['divide'])", "warn"),
        ("np.tril = np.triu", "print(np.tril([[1, 1]]))", "[[1 0]]"),
        ("import builtins; builtins.abs = str", "print(abs(-2))", "2"),
        ("import sys, io; sys.stdout = io.StringIO()", "print(1)", "1"),
        (
            "import os; os.rename(os.listdir()[0], 'x'); os.chdir('..')",
            "import os; print(sorted(os.listdir()))",
            "['LICENSE.txt', 'greenhouse_token_vectors.csv']",
        ),
    ],
)
def test_one_run_leaves_nothing_for_the_next(change, probe, fresh, session):
    assert printed(session, [NUMPY + change]) == [""]
    assert printed(session, [NUMPY + probe]) == [fresh]


def test_a_seed_that_was_deleted_no_longer_holds(session):
    draws = set()
    for _ in range(2):
        printed(session, [NUMPY + "np.random.seed(0)"])
        draws |= {*printed(session, [NUMPY + "print(np.random.rand())"])}
    assert len(draws) == 2


@pytest.mark.parametrize(
    ("slow", "change", "expected"),
    [
        ("x = [1]", "x.append(2); print(x)", "[1, 2]"),
        ("x = {'w': np.zeros(1)}", "x['w'] += 1; print(x['w'])", "[1.]"),
        ("x = np.zeros(2); v = x[1:]", "v += 1; print(x)", "[0. 1.]"),
        (
            "x = np.broadcast_to(np.zeros(1), 2)",
            "x.base[0] += 1; print(x)",
            "[1. 1.]",
        ),
        ("r = np.random.default_rng(0)", "print(r.integers(100))", "85"),
        ("np.random.seed(0)", "print(np.random.randint(100))", "44"),
        ("def f(a=[]): a.append(1); return a", "print(f())", "[1]"),
        ("x = 1\ndef f(): return x", "x += 1; print(f())", "2"),
        (
            "def g(n):\n def f():\n  nonlocal n; n += 1; return n\n return f\n"
            "f = g(0)",
            "print(f())",
            "1",
        ),
        (
            "class A: n = 0\na = A(); a.m = 0",
            "A.n += 1; a.m += 1; print(a.n, a.m)",
            "1 1",
        ),
        (
            "open('log', 'w').close()",
            "print(1, file=open('log', 'a'), flush=True)\n"
            "print(len(open('log').read()))",
            "2",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_slow_block_runs_once_and_its_state_comes_back(
    slow, change, expected, session, runs
):
    blocks = [f"{NUMPY}import sys; sys.ran(); print('slow')\n{slow}", change]
    for _ in range(3):
        assert printed(session, blocks) == ["slow", expected]
    assert len(runs) == 1


@pytest.mark.parametrize(
    ("slow", "change", "expected"),
    [
        ("x = iter([1, 2])", "print(next(x))", "1"),
        (
            "x = np.zeros(1)",
            "x.resize(len(x) + 1, refcheck=False); print(x)",
            "[0. 0.]",
        ),
        ("class L(list): pass\nx = L()", "x.append(1); print(x)", "[1]"),
    ],
)
def test_state_that_cannot_come_back_is_made_again(
    slow, change, expected, session, runs
):
    blocks = [f"{NUMPY}import sys; sys.ran()\n{slow}", change]
    for _ in range(2):
        assert printed(session, blocks) == ["", expected]
    assert len(runs) == 2


def test_a_slow_block_runs_again_when_asked_for_or_edited(session, runs):
    slow = "import sys; sys.ran(); x = 1"
    printed(session, [slow])
    printed(session, [slow])
    assert len(runs) == 2
    assert printed(session, [slow + "0", "print(x)"]) == ["", "10"]


def test_an_error_names_the_readers_lines_and_ends_the_run(session):
    blocks = ["def f():\n    return 1 / 0", "print('a')\n\nf()", "print('b')"]
    assert printed(session, blocks) == [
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
        ("input()", "cannot ask for input"),
        ("import nowhere", "the browser has no nowhere"),
        ("def f(): f()\nf()", "Line 2: f()\nLine 1: def f(): f()\nRecursion"),
    ],
)
def test_a_failure_is_explained(code, message, session):
    assert message in printed(session, [code])[0]
    assert printed(session, ["print('alive')"]) == ["alive"]


def test_a_warning_shows_on_every_run(session):
    for _ in range(2):
        (text,) = printed(session, [NUMPY + "np.log(0)"])
        assert text == "RuntimeWarning: divide by zero encountered in log"


def test_a_flood_is_cut_and_the_next_block_still_prints(session):
    flood, after = printed(
        session, ["for i in range(10**5): print(i)", "print(1)"]
    )
    assert len(flood) < 20_100
    assert flood.count("[Output cut at 20,000 characters.]") == 1
    assert after == "1"


HEATMAPS = NUMPY + "def heatmaps():\n    import matplotlib\n"


def test_heatmaps_hands_over_its_grids_on_one_scale(session):
    call = "heatmaps({'a': [[2, -np.inf]], 'b': -np.eye(2)}, ['x', 'y'])"
    first, second, _ = events_of(session, HEATMAPS + call)
    assert first["picture"] == {
        "title": "a",
        "down": "query",
        "across": "key",
        "queries": ["y"],
        "keys": ["x", "y"],
        "values": [[2, None]],
        "low": -1,
        "high": 2,
    }
    assert second["picture"]["values"] == [[-1, 0], [0, -1]]


def test_pictures_are_limited_in_size_and_number(session):
    large, _ = events_of(session, HEATMAPS + "heatmaps({'a': np.eye(600)})")
    assert len(large["picture"]["values"]) == 200
    loop = "for _ in range(50): heatmaps({'a': [[1]]})"
    assert (
        sum("picture" in e for e in events_of(session, HEATMAPS + loop)) == 12
    )


def test_a_readers_own_heatmaps_is_not_swapped(session):
    assert printed(session, ["def heatmaps(): print(1)\nheatmaps()"]) == ["1"]
