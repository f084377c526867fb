import inspect
import re

import matplotlib
import numpy as np

from readleft.browser import grids
from readleft.plots import heatmaps


def texts(tmp_path, panels, tokens=None):
    path = tmp_path / "grid.svg"
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        heatmaps(panels, tokens, str(path))
    return re.findall(r">([^<>]+)</text>", path.read_text("utf-8"))


def test_a_small_weight_is_written_and_a_blocked_cell_is_not(tmp_path):
    drawn = texts(tmp_path, {"w": np.array([[0.001, 0], [0.25, -np.inf]])})
    assert [text for text in drawn if "." in text] == ["0.00", "0.25"]
    assert {"query", "key"} <= set(drawn)


def test_tokens_and_titles_stay_text(tmp_path):
    drawn = texts(tmp_path, {"$t$": np.eye(2)}, ["$x$", r"$\oops$"])
    assert (drawn.count("$x$"), drawn.count(r"$\oops$")) == (2, 2)
    assert "$t$" in drawn


def test_fewer_queries_than_keys_take_the_last_tokens(tmp_path):
    drawn = texts(tmp_path, {"cache": np.ones((1, 3))}, ["a", "b", "c"])
    assert [drawn.count(token) for token in "abc"] == [1, 1, 2]


def test_the_browsers_twin_takes_the_same_arguments():
    assert inspect.signature(grids.heatmaps) == inspect.signature(heatmaps)
