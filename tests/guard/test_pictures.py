"""A picture is tied to its alternative text by its values and labels."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib import colors, patches, rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from support.project import lesson

from readleft.guard import figures
from readleft.guard.compare import same_picture
from readleft.guard.plotted import digest

GRID = np.tril(np.arange(1, 17).reshape(4, 4)) / 16
# Each is drawn with both values of `v`, which must make a difference.
CHANGES = {
    "ax.plot(v)": ([1, 2, 3], [3, 2, 1]),
    "ax.plot(np.multiply([1, 2, 3], v))": (1, 2),
    "ax.plot(np.add([1, 2, 3], v))": (2020, 2021),
    "ax.plot(np.add(v, 1e6))": ([1, 2, 3], [3, 2, 1]),
    "ax.plot([1, v, 3])": (2, np.nan),
    "ax.semilogy([1, v, 1e-9])": (1e-5, 1e-7),
    "ax.plot([1, 2]); ax.set_yscale(v)": ("linear", "log"),
    "ax.plot([1, 9]); ax.set_ylim(0, v)": (10, 5),
    "ax.plot([1, 2], label=v); ax.legend()": ("up", "down"),
    "ax.plot([1e-6, v]); ax.axhline(0)": (2e-6, 3e-6),
    "ax.plot([1, 2]); ax.twinx().plot(v)": ([1, 2], [2, 1]),
    "ax.plot([1, 2]); ax.inset_axes([0, 0, .4, .4]).plot(v)": ([1, 2], [2, 1]),
    "ax.plot(np.array(['2020', v], 'M8[D]'), [1, 2])": ("2021", "2022"),
    "ax.imshow(v)": (GRID, GRID.T),
    "ax.imshow(GRID, origin=v)": ("upper", "lower"),
    "ax.imshow(GRID, vmax=v)": (1, 2),
    "ax.imshow(np.ma.masked_less(GRID, v))": (0, 0.01),
    "ax.imshow(np.where(GRID, GRID * v, -1e9), vmin=0, vmax=1)": (1, 0.5),
    "ax.imshow([[1, v, 1e-9]], norm=colors.LogNorm())": (1e-5, 1e-7),
    "ax.imshow(np.dstack([GRID, GRID, v]))": (GRID, GRID.T),
    "ax.imshow(GRID); ax.set_xticks(range(4), v)": ("abcd", "abdc"),
    "ax.figure.colorbar(ax.imshow(GRID), label=v)": ("weight", "score"),
    "ax.pcolormesh(v)": (GRID, GRID.T),
    "ax.contourf(v)": (GRID, GRID.T),
    "ax.bar(['a', 'b'], v)": ([1, 2], [2, 1]),
    "ax.barh(list(v), [1, 2])": ("ab", "ba"),
    "ax.hist(v)": ([1, 1, 2], [1, 2, 2]),
    "ax.pie(v)": ([1, 2], [2, 1]),
    "ax.boxplot([1, 2, v, 9])": (3, 5),
    "ax.errorbar([0, 1], [1, 2], v)": (0.1, 0.2),
    "ax.fill_between([0, 1], v)": ([1, 2], [2, 1]),
    "ax.scatter([0, 1], v)": ([1, 2], [2, 1]),
    "ax.scatter([0, 1], [0, 1], c=v)": ([1, 2], [2, 1]),
    "ax.scatter([0, 1], [0, 1], s=v)": ([9, 90], [90, 9]),
    "ax.hexbin([0, 1, 2], v, gridsize=3)": ([0, 1, 2], [2, 1, 0]),
    "ax.quiver([0, 1], [0, 1], v, [1, 1])": ([1, 1], [-1, 1]),
    "ax.add_patch(patches.FancyArrowPatch((0, 0), v))": ((1, 1), (1, 0)),
    "ax.annotate('a', v, (0, 0), arrowprops={})": ((1, 1), (1, 0)),
    "ax.text(0, 0, 'a'); ax.text(*v, 'b')": ((1, 0), (0, 1)),
    "ax.imshow(GRID); ax.patch.set_hatch(v)": ("//", None),
    "ax.figure.colorbar(ax.imshow(GRID)).set_ticks([0, 1], labels=v)": (
        "ab",
        "ba",
    ),
    "ax.plot([1, 2]); ax.yaxis.set_major_formatter(v)": ("${x}", "{x} kg"),
    "ax.plot([1, 2]); ax.set_xticks([0.3], v, minor=True)": ("a", "b"),
    "ax.figure.add_subplot(projection='3d').scatter(0, [0, 1], v)": (
        [1, 2],
        [10, 20],
    ),
    "ax.table([[v]])": ("a", "b"),
    "ax.set_title(v, loc='left')": ("a", "b"),
    "ax.set_xlabel(v)": ("query", "key"),
    "ax.figure.suptitle(v)": ("a", "b"),
    "ax.figure.add_subplot(1, 2, v).plot([1, 2])": (1, 2),
    "ax.figure.add_subplot(projection='3d').plot([0, 1], [0, 1], v)": (
        [1, 2],
        [2, 1],
    ),
    "pd.DataFrame({'a': [1, 2]}, list(v)).plot.bar(ax=ax)": ("xy", "yx"),
}
OTHER_LOOK = {
    "font.family": "serif",
    "font.size": 17,
    "figure.figsize": (9, 4),
    "figure.dpi": 45,
    "figure.constrained_layout.use": True,
    "image.cmap": "gray",
    "lines.markersize": 2,
}


def drawn(code, v=None):
    figure = Figure(dpi=None)
    names = {"np": np, "pd": pd, "colors": colors, "patches": patches}
    exec(code, names | {"ax": figure.subplots(), "v": v, "GRID": GRID})
    FigureCanvasAgg(figure).draw()
    return digest(figure)


@pytest.mark.parametrize("code", CHANGES)
def test_the_digest_follows_what_is_shown_and_not_the_look(code):
    one, other = (drawn(code, v) for v in CHANGES[code])
    assert not same_picture(one, other)
    with rc_context(OTHER_LOOK):
        assert same_picture(one, drawn(code, CHANGES[code][0]))


def test_rounding_never_changes_a_digest_and_one_cell_always_does():
    rng = np.random.default_rng(0)
    figure = Figure()
    image = figure.subplots().imshow(np.zeros((40, 40)), vmin=0, vmax=1)

    def of(values):
        image.set_data(values)
        return digest(figure)

    for _ in range(100):
        values = rng.uniform(0.1, 0.9, (40, 40))
        rounded = values * (1 + 1e-6 * rng.normal(size=values.shape))
        assert same_picture(of(values), of(rounded))
        rounded[*rng.integers(40, size=2)] += 0.02
        assert not same_picture(of(values), of(rounded))


def test_the_digest_is_the_same_under_every_supported_matplotlib():
    """Pages store digests, so a new way to compute them needs a migration."""
    code = """ax.plot(GRID); ax.imshow(GRID); ax.bar(1, 2); ax.set_title("a")
ax.fill_between([0, 1], 1); ax.scatter([0], [1]); ax.axvspan(0, 1)"""
    assert same_picture(drawn(code), "112da206")


def test_a_subfigure_carries_only_itself_and_shapes_that_it_shares(monkeypatch):
    monkeypatch.setattr(figures, "shown", shown := [])
    figure = Figure()
    for name, part in zip(["one", "two", "three"], figure.subfigures(1, 3)):
        part.subplots().set_title(name)  # the first defines the ticks' mark
    figures.FigureManager(figures.FigureCanvas(figure), 0).show()
    svg = shown[2]["svg"]
    assert ">three<" in svg and ">two<" not in svg
    used = set(re.findall(r'href="#(\w+)"', svg))
    assert used and used <= set(re.findall(r'id="(\w+)"', svg))


@pytest.mark.main
def test_a_changed_picture_fails_until_its_text_is_accepted(sample):
    code = "import matplotlib.pyplot as plt\nplt.plot([1, 2, 3]); plt.show()"
    sample.write("docs/index.md", lesson(code, prose="![Sales rise.](#figure)"))
    sample.accept()
    sample.build()
    assert 'alt="Sales rise."' in sample.read("site/index.html")
    sample.edit("docs/index.md", "1, 2, 3", "3, 2, 1")
    said = sample.build(ok=False)
    assert "index.md:8: this text was not written for this picture" in said
    assert "true of the new picture?\n    Sales rise." in sample.accept()


def test_a_picture_with_no_text_fails_and_accept_starts_one(sample, check):
    code = """import matplotlib.pyplot as plt
print(1)
for title in "Sales", "lr = 0.5 [a]":
    plt.title(title); plt.show()"""
    assert check(lesson(code)).count("has no alternative text") == 2
    sample.accept()
    assert (
        re.sub(r"-\w{8}\)", ")", sample.read("docs/index.md"))
        == lesson(
            code,
            "1",
            "![Sales](#figure)\n\n![A figure drawn by the code](#figure)",
        )
        + "\n\n"
    )
