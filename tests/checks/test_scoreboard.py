"""The scoreboard's small GPT: one seed of each bug, in every precision."""

import pytest

pytestmark = pytest.mark.frameworks
pytest.importorskip("jax")

from benchmarks.scoreboard import load  # noqa: E402
from benchmarks.scoreboard.runner import score  # noqa: E402

GPTS = [case for case in load("open") if case.name.startswith("GPT")]


@pytest.mark.parametrize("case", GPTS, ids=str)
def test_the_verdict_and_the_cause_are_right(case):
    assert score([case], seeds=1).wrong == []
