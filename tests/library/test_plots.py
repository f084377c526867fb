import inspect
import re
from fractions import Fraction
from itertools import pairwise

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_rgb

from readleft.browser import grids
from readleft.plots import heatmaps


@pytest.fixture
def show(monkeypatch):
    """Call heatmaps, and return the axes of the panels that it shows."""

    def show(*args, **options):
        figures = []
        monkeypatch.setattr(plt, "show", lambda: figures.append(plt.gcf()))
        heatmaps(*args, **options)
        (figure,) = figures
        return [ax for ax in figure.axes if ax.images]

    return show


def contrast(*colours):
    """Return the contrast ratio of two colours, as WCAG defines it."""
    rgb = np.array([to_rgb(colour) for colour in colours])
    linear = np.where(
        rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92
    )
    dark, light = sorted(linear @ [0.2126, 0.7152, 0.0722])
    return (light + 0.05) / (dark + 0.05)


def ticks(axis):
    labels = [label.get_text() for label in axis.get_ticklabels()]
    return dict(zip(axis.get_ticklocs(), labels))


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


def test_queries_run_down_and_keys_run_across(show):
    (ax,) = show({"w": [[1, 2, 3], [4, 5, 6]]})
    assert ax.images[0].get_array().tolist() == [[1, 2, 3], [4, 5, 6]]
    assert ax.yaxis_inverted()
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("query", "key")
    assert ticks(ax.xaxis) == {0: "0", 1: "1", 2: "2"}
    assert ticks(ax.yaxis) == {0: "1", 1: "2"}


def test_fewer_queries_than_keys_take_the_last_tokens(show):
    (ax,) = show({"cache": np.ones((2, 3))}, ["a", "b", "c", "unused"])
    assert ticks(ax.xaxis) == {0: "a", 1: "b", 2: "c"}
    assert ticks(ax.yaxis) == {0: "b", 1: "c"}


def test_keys_beyond_the_last_token_are_numbered(show):
    (ax,) = show({"cache": np.ones((3, 4))}, ["a", "b"])
    assert ticks(ax.xaxis) == {0: "a", 1: "b", 2: "2", 3: "3"}
    assert ticks(ax.yaxis) == {0: "b", 1: "2", 2: "3"}


@pytest.mark.parametrize(("keys", "named"), [(20, True), (21, False)])
def test_tokens_label_a_grid_until_it_is_crowded(show, keys, named):
    (ax,) = show({"mask": np.tri(keys)}, ["word"] * keys)
    assert ("word" in ticks(ax.xaxis).values()) == named


@pytest.mark.parametrize(("keys", "every"), [(12, True), (13, False)])
def test_every_position_is_numbered_until_the_grid_is_crowded(
    show, keys, every
):
    (ax,) = show({"mask": np.tri(keys)})
    assert (list(ticks(ax.xaxis)) == list(range(keys))) == every


def test_tokens_slant_to_make_room_and_numbers_stand_upright(show):
    (words,) = show({"mask": np.tri(6)}, ["greenhouse"] * 6)
    (numbers,) = show({"mask": np.tri(6)})
    assert 0 < words.get_xticklabels()[0].get_rotation() < 90
    assert numbers.get_xticklabels()[0].get_rotation() == 0


def test_panels_stand_left_to_right_in_the_order_given(show):
    panels = show({"mask": np.tri(2), "big": np.eye(9) / 2, "w": [[0.5]]})
    figure = panels[0].get_figure(root=True)
    figure.draw_without_rendering()
    assert [ax.get_title() for ax in panels] == ["mask", "big", "w"]
    for left, right in pairwise(panels):
        assert left.bbox.x1 < right.bbox.x0
    for ax in figure.axes:  # no title, label or colour bar is cut off
        page, box = figure.bbox, ax.get_tightbbox()
        assert page.contains(*box.min) and page.contains(*box.max)


@pytest.mark.parametrize(
    ("first", "second", "scale"),
    [
        ([0.25, 0.5], [0.125, 0.75], (0, 0.75)),
        ([-2, np.inf], [3, np.nan], (-2, 3)),
        ([0.5, 0], [0.25, -np.inf], (0, 0.5)),
        ([0, 0], [0, 0], (0, 1)),
        ([-2, -1], [-0.5, -0.25], (-2, 0)),
    ],
)
def test_panels_share_one_scale_that_includes_zero(show, first, second, scale):
    panels = show({"first": [first], "second": [second]})
    assert [ax.images[0].get_clim() for ax in panels] == [scale, scale]


def test_hatching_shows_through_zero_and_non_finite_cells_only(show):
    (ax,) = show({"w": [[0, -np.inf, np.inf, np.nan, 1e-30, -1, 1]]})
    image = ax.images[0]
    opacity = image.to_rgba(image.get_array())[..., 3]
    assert opacity.tolist() == [[0, 0, 0, 0, 1, 1, 1]]
    assert ax.patch.get_hatch()
    assert contrast(ax.patch.get_edgecolor(), ax.get_facecolor()) > 2


def test_each_value_is_centred_in_its_own_cell(show):
    (ax,) = show({"w": [[Fraction(1, 4), 0, -3], [1, 0.126, 0]]})
    assert {text.get_position(): text.get_text() for text in ax.texts} == {
        (0, 0): "0.25",
        (2, 0): "-3.00",
        (0, 1): "1.00",
        (1, 1): "0.13",
    }
    assert {(t.get_ha(), t.get_va()) for t in ax.texts} == {("center",) * 2}


def test_values_fit_their_cells_in_panels_that_fill_the_picture(show):
    ax, *_ = show({title: np.eye(8) / 2 for title in "abc"})
    figure = ax.get_figure(root=True)
    figure.draw_without_rendering()
    assert ax.texts[0].get_window_extent().width < ax.bbox.width / 8
    assert ax.bbox.height > figure.bbox.height / 2


def test_cells_are_sharp_and_legible_whatever_the_readers_style(show):
    values = np.linspace(-3, 5, 64)
    style = {"image.cmap": "Greys", "image.interpolation": "bilinear"}
    with matplotlib.rc_context(style):
        (ax,) = show({"w": values.reshape(8, 8)})
    assert ax.images[0].get_interpolation() in ("none", "nearest")
    cells = ax.images[0].to_rgba(values)
    for text, cell in zip(ax.texts, cells, strict=True):
        assert contrast(text.get_color(), cell) > 3, text


@pytest.mark.parametrize(("keys", "values", "bars"), [(8, 8, 0), (9, 0, 1)])
def test_a_colour_bar_replaces_values_that_do_not_fit(show, keys, values, bars):
    (ax,) = show({"w": np.full((1, keys), 0.5)})
    assert len(ax.texts) == values
    assert len(ax.figure.axes) == 1 + bars
    assert bool(ax.images[0].colorbar) == bars


def test_a_mask_has_lines_between_its_cells_and_no_values(show):
    (ax,) = show({"mask": np.tri(3, 4, 1, dtype=bool)})
    across, down = (np.array(c.get_segments()).tolist() for c in ax.collections)
    assert across == [[[-0.5, y], [3.5, y]] for y in (0.5, 1.5)]
    assert down == [[[x, -0.5], [x, 2.5]] for x in (0.5, 1.5, 2.5)]
    assert not ax.texts


def test_lines_do_not_bury_the_cells_of_a_large_mask(show):
    (ax,) = show({"mask": np.tri(128)})
    cell = ax.bbox.width / 128 * 72 / ax.figure.dpi  # points
    assert max(lines.get_linewidth()[0] for lines in ax.collections) < cell / 4


def test_closing_the_window_leaves_the_readers_own_figure_open(monkeypatch):
    monkeypatch.setattr(plt, "show", plt.close)
    own = plt.figure()
    heatmaps({"w": np.eye(2)})
    assert plt.fignum_exists(own.number)
    plt.close(own)


def test_a_saved_picture_is_not_shown_or_left_open(tmp_path, monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: pytest.fail("it was shown"))
    before = plt.get_fignums()
    heatmaps({"w": np.eye(2)}, path=str(tmp_path / "grid.png"))
    assert (tmp_path / "grid.png").read_bytes().startswith(b"\x89PNG")
    assert plt.get_fignums() == before


def test_the_browsers_twin_takes_the_same_arguments():
    assert inspect.signature(grids.heatmaps) == inspect.signature(heatmaps)
