"""The pictures, judged by what is painted."""

import base64
import inspect
import io
import re
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex, to_rgb

from readleft.browser import grids
from readleft.guard.compare import same_picture
from readleft.guard.plotted import digest
from readleft.plots import arrows, heatmaps

CSS = (Path(__file__).parents[2] / "docs/assets/course.css").read_text("utf-8")
COLOURS = re.findall(r"--readleft-(\w+): (#\w{6})", CSS)
LIGHT, DARK = dict(COLOURS[::-1]), dict(COLOURS)
FUTURE = ~np.tri(3, dtype=bool)


@pytest.fixture
def show(monkeypatch):
    """Call heatmaps, and return the axes of the panels that it shows."""

    def show(*args, **options):
        figures = []
        monkeypatch.setattr(plt, "show", lambda: figures.append(plt.gcf()))
        heatmaps(*args, **options)
        (figure,) = figures
        figure.draw_without_rendering()
        return figure.axes

    return show


@pytest.fixture
def run(monkeypatch):
    """Call the browser's heatmaps, and return the pictures that it hands on."""

    def run(*args, **options):
        pictures = []
        monkeypatch.setattr(grids, "show", pictures.append)
        grids.heatmaps(*args, **options)
        return pictures

    return run


def contrast(*colours):
    """Return the contrast ratio of two colours, as WCAG defines it."""
    rgb = np.array([to_rgb(colour) for colour in colours])
    linear = np.where(
        rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92
    )
    dark, light = sorted(linear @ [0.2126, 0.7152, 0.0722])
    return (light + 0.05) / (dark + 0.05)


def words(ax):
    return [text.get_text() for text in ax.texts]


def at(ax, word):
    """Where a word stands: from the top left, each time that it does."""
    found = (text for text in ax.texts if text.get_text() == word)
    return sorted((text.get_position() for text in found), key=lambda x: x[1])


def fills(ax):
    return [to_hex(colour) for colour in ax.collections[0].get_facecolors()]


def strokes(ax, colour):
    lines = ax.collections[-1]
    pairs = zip(lines.get_segments(), lines.get_edgecolors())
    return [points for points, own in pairs if to_hex(own) == LIGHT[colour]]


def test_blocked_small_nan_and_a_leak_are_four_looks(show):
    grid = [[0, -np.inf, 1e-30, np.nan, 1, 0.5]]
    (ax,) = show({"w": grid}, leaks=np.arange(6) == 5)
    assert fills(ax) == [LIGHT[x] for x in ("pale", "nan", "deep", "leak")]
    assert words(ax)[-4:] == ["≈0", "NaN", "1.00", "0.50"]
    hatching = np.concatenate(strokes(ax, "hatch"))[:, 0]
    assert hatching.min() < at(ax, "0")[0][0] < at(ax, "1")[0][0]
    assert at(ax, "1")[0][0] < hatching.max() < at(ax, "≈0")[0][0]


def test_nan_is_marked_where_there_is_no_room_to_write_it(show):
    (ax,) = show({"w": np.where(np.eye(16), np.nan, 0.5)})
    assert words(ax).count("×") == 16


def test_a_blocked_cell_is_no_leak(show):
    open_, masked = show({"a": np.ones((3, 3)), "b": np.tri(3)}, leaks=FUTURE)
    assert [x == LIGHT["leak"] for x in fills(open_)] == [*FUTURE.flat]
    assert fills(masked) == [LIGHT["deep"]] * 6


def test_each_panel_may_have_its_own_leaks(show):
    panels = show(dict.fromkeys("ab", np.ones((3, 3))), leaks=[False, FUTURE])
    assert [fills(ax).count(LIGHT["leak"]) for ax in panels] == [0, 3]


def test_the_followed_row_is_outlined_and_has_its_note(show):
    notes = [["", "note", ""]]
    (ax,) = show({"w": np.eye(3)}, [*"abc"], row=1, notes=notes)
    (outline,) = strokes(ax, "ink")
    (_, top), (right, bottom) = outline.min(axis=0), outline.max(axis=0)
    a, b, c = (at(ax, token)[1][1] for token in "abc")
    assert a < top < b < bottom < c
    [(x, y)] = at(ax, "note")
    assert x > right and y == b


def test_each_value_stands_under_its_key_and_beside_its_query(show):
    grid = [[Fraction(1, 4), 0, -3], [1, 0.126, 0]]
    (ax,) = show({"w": grid}, ["a", "b", "c", "unused"])
    cells = {"0.25": "ba", "-3.00": "bc", "1.00": "ca", "0.13": "cb"}
    for value, (query, key) in cells.items():
        assert at(ax, value) == [(at(ax, key)[0][0], at(ax, query)[1][1])]
    assert {"query ↓", "key →"} < set(words(ax))
    assert "unused" not in words(ax)


def test_the_rows_may_have_tokens_of_their_own(show):
    (ax,) = show({"w": np.ones((3, 2))}, ["a", "b"], queries=[*"xyz"])
    assert words(ax)[-5:] == [*"abxyz"]


def test_keys_beyond_the_last_token_are_numbered(show):
    (ax,) = show({"cache": np.ones((3, 4))}, ["a", "b"])
    assert words(ax)[-7:] == [*"ab23", *"b23"]


@pytest.mark.parametrize(("keys", "named"), [(20, True), (21, False)])
def test_tokens_label_a_grid_until_it_is_crowded(show, keys, named):
    (ax,) = show({"mask": np.tri(keys)}, ["word"] * keys)
    assert words(ax).count("word") == 2 * keys * named


@pytest.mark.parametrize(("keys", "written"), [(12, True), (16, False)])
def test_a_scale_replaces_values_that_do_not_fit(show, keys, written):
    (ax,) = show({"w": np.full((keys, keys), 0.25)})
    assert words(ax).count(".25") == keys * keys * written
    assert ("0.25" in words(ax)) != written


def test_panels_share_one_scale_that_includes_zero(show):
    first, second = show({"a": [[1e-9, 0.5]], "b": [[0.5, 2]]})
    assert fills(first)[0] == LIGHT["pale"]
    assert fills(first)[1] == fills(second)[0]
    assert fills(second)[1] == LIGHT["deep"]


@pytest.mark.parametrize(
    "options",
    [{}, {"small": True}, {"layout": arrows}, {"notes": [["100.0%"] * 6] * 3}],
)
def test_panels_stand_in_order_and_no_text_leaves_its_own(show, options):
    tokens = ["greenhouse", "sensor", "reports", "soil", "is", "antidisestab"]
    titles = ["a", "A title that is too long for one line\nand a remark", "c"]
    panels = show(dict.fromkeys(titles, np.tri(6) / 2), tokens, **options)
    assert [ax.get_title() for ax in panels] == titles
    for left, right in pairwise(panels):
        assert left.bbox.x1 <= right.bbox.x0 + 1e-6
    for ax in panels:
        for text in ax.texts:
            box = text.get_window_extent()
            assert ax.bbox.contains(*box.min), text
            assert ax.bbox.contains(*box.max), text


def test_an_arrow_runs_from_each_open_key_to_its_query(show):
    grid = [[0, 0, 1], [0, 0, 0], [0.5, 0, 0]]
    (ax,) = show({"w": grid}, [*"abc"], leaks=FUTURE, layout=arrows)
    a, c = at(ax, "a")[0][0], at(ax, "c")[0][0]
    [back], [forward] = strokes(ax, "leak"), strokes(ax, "deep")
    assert back[[0, -1], 0].tolist() == [c, a]
    assert forward[[0, -1], 0].tolist() == [a, c]
    thick, thin = ax.collections[1].get_linewidths()
    assert thick == 2 * thin


@pytest.mark.parametrize(
    ("panels", "options", "message"),
    [
        ({}, {}, "give panels"),
        ({"w": [1, 2]}, {}, r"'w' has shape \(2,\)"),
        ({"w": np.eye(2)}, {"leaks": FUTURE}, r"leaks has shape \(3, 3\)"),
        ({"w": np.eye(2)}, {"leaks": [False] * 2}, "an entry for each"),
        ({"w": np.eye(2)}, {"row": 2}, "`row` or `notes` does not fit"),
        ({"w": np.eye(2)}, {"notes": [["a"]]}, "`row` or `notes` does not fit"),
        ({"w": [[1], [1]]}, {"layout": arrows}, "as many keys as queries"),
    ],
)
def test_what_cannot_be_drawn_is_refused(panels, options, message):
    with pytest.raises(ValueError, match=message):
        heatmaps(panels, **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"small": True}, {"layout": arrows}])
@pytest.mark.parametrize("value", [0, -1, 1e-300, -1e9, np.nan, np.inf])
def test_a_grid_of_any_one_value_is_drawn(show, run, value, options):
    panels, notes = {"": np.full((2, 3), value)}, [np.arange(2) + 7]
    (ax,) = show(panels, np.array([*"abc"]), notes=notes, **options)
    assert {"a", "7", "8"} < set(words(ax))
    [picture] = run(panels, notes=notes, **options)
    assert "nan" not in picture["svg"]


@pytest.mark.parametrize("side", [16, 64])
def test_the_guard_sees_values_and_leaks_that_are_only_colours(show, side):
    grid = np.random.default_rng(0).random((side, side))
    seen = digest(*show({"w": grid}))
    assert same_picture(seen, digest(*show({"w": grid + 1e-9})))
    assert not same_picture(seen, digest(*show({"w": grid.T})))
    leak = grid == grid.max()
    assert not same_picture(seen, digest(*show({"w": grid}, leaks=leak)))


@pytest.mark.parametrize("look", [LIGHT, DARK])
def test_values_are_legible_and_a_leak_shows_without_hue(look):
    for fill in "pale", "deep":
        assert contrast(look["ink"], look[fill]) > 4.5
        assert contrast(look["leak"], look[fill]) > 2
    for fill in "leak", "nan":
        assert contrast(look["paper"], look[fill]) > 4.5


def test_tokens_and_titles_stay_text(tmp_path, run):
    panels, tokens = {"$t$ <b>": np.eye(2)}, [r"$\oops$", "</text>&"]
    path = tmp_path / "grid.svg"
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        heatmaps(panels, tokens, str(path))
    for svg in path.read_text("utf-8"), run(panels, tokens)[0]["svg"]:
        drawn = [*ElementTree.fromstring(svg).itertext()]
        assert [drawn.count(x) for x in (*panels, *tokens)] == [1, 2, 2]
    [picture] = run({"w": [[1]]}, ["a\x01"])
    assert r"a\x01" in ElementTree.fromstring(picture["svg"]).itertext()


def test_closing_the_window_leaves_the_readers_own_figure_open(monkeypatch):
    monkeypatch.setattr(plt, "show", plt.close)
    own = plt.figure()
    heatmaps({"w": np.eye(2)})
    assert plt.fignum_exists(own.number)
    plt.close(own)


def test_a_saved_picture_is_not_shown_or_left_open(tmp_path, monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: pytest.fail("it was shown"))
    before = plt.get_fignums()
    with plt.style.context("dark_background"):
        heatmaps({"w": np.eye(2)}, path=str(tmp_path / "grid.png"))
    assert to_hex(plt.imread(tmp_path / "grid.png")[0, 0]) == LIGHT["paper"]
    assert plt.get_fignums() == before


def test_the_browser_takes_the_same_arguments_and_paints_the_same(show, run):
    assert inspect.signature(grids.heatmaps) == inspect.signature(heatmaps)
    panels = {"w": [[1, 0.5, np.nan], [0, 1e-9, 0.5], [1, 1, 0]]}
    (ax,), [picture] = show(panels, leaks=FUTURE), run(panels, leaks=FUTURE)
    svg = ElementTree.fromstring(picture["svg"])
    assert [*svg.itertext()] == words(ax)
    painted = [x.get("fill") for x in svg if x.get("d", "").endswith("z")]
    assert painted == fills(ax)
    assert picture["table"][1] == ["0", "1", "0.5", "nan"]


def test_the_browser_paints_a_large_grid_with_a_pixel_for_each_cell(run):
    [picture] = run({"w": np.tri(200, 300)}, leaks=np.arange(300) == 7)
    png = base64.b64decode(re.search('base64,(.*?)"', picture["svg"])[1])
    pixels = plt.imread(io.BytesIO(png))
    assert (pixels[..., 3] == np.tri(200, 300)).all()
    assert [*map(to_hex, pixels[-1, 6:8])] == [LIGHT["deep"], LIGHT["leak"]]
    assert picture["table"] == []
