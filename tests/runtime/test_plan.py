"""Which blocks get a Run button."""

import pytest

from readleft.course import controls
from readleft.course.plan import Step, plan


def planned(*blocks, torch=False):
    return plan(list(blocks), load=lambda: "LOAD", torch=torch)


@pytest.mark.parametrize(
    ("later", "runs"),
    [
        ("print(x)", False),
        ("x = x + 1", False),
        ("def f():\n    return x", False),
        ("print(seen)", False),
        ("print(np.pi, y)", True),
        ("x = 1\nprint(x)", True),
        ("def f(x):\n    return x", True),
        ("for x in range(2):\n    print(x)", True),
        ("print([x for x in range(2)])", True),
    ],
)
def test_a_block_runs_unless_it_reads_what_a_library_made(later, runs):
    first = (
        "import numpy as np\nimport torch\nseen, y = [], 2\n"
        "x = torch.ones(y)\nseen.append(x)"
    )
    skipped, step = planned(first, later)
    assert skipped == Step(
        "Needs PyTorch, so it does not run here.",
        "import numpy as np\nseen, y = ([], 2)",
    )
    assert (step.stand_in is None) == runs


def test_numpy_loads_the_data_that_pandas_would():
    steps = planned(
        "import pandas as pd\ntable = pd.read_csv('a')",
        "tokens, vectors = table.a, table.b",
        "print(vectors)",
    )
    assert [step.stand_in for step in steps] == ["", "\nLOAD", None]


def test_only_heatmaps_may_import_matplotlib():
    steps = planned(
        "def heatmaps():\n    import matplotlib.pyplot",
        "heatmaps()",
        "import matplotlib.pyplot as plt\nplt.show()",
        "report.draw(plt.gca())",
    )
    assert ["Needs Matplotlib" in s.note for s in steps] == [0, 0, 1, 1]


def test_a_methods_name_decides_nothing():
    assert planned("deck.draw()") == [Step()]
    for change in "x.push(t)", "x.rows[0].push(t)", "x.last = t", "x[0] = t":
        *_, step = planned("x = X()", f"import torch as t\n{change}", "f(x)")
        assert "Needs PyTorch" in step.note


def test_numpy_blocks_keep_run_after_a_drawing_or_a_framework():
    steps = planned(
        "import numpy as np\ntokens, x = ['a'], np.eye(2)",
        "import matplotlib.pyplot as plt\n_, ax = plt.subplots()\n"
        "for i, token in enumerate(tokens):\n"
        "    ax.text(tokens.index(token), x.max(), token)",
        "import torch\nfrom readleft import check_causal\n"
        "np.testing.assert_equal(x, torch.eye(2))",
        "for i, token in enumerate(tokens):\n    print(i, token, np.sum(x))",
        "from readleft.masks import causal\nprint(check_causal(np.exp, x))",
    )
    assert [step.stand_in is None for step in steps] == [1, 0, 0, 1, 1]


def test_the_subset_is_labelled():
    (step,) = planned("import torch", torch=True)
    assert step.stand_in is None and "subset of PyTorch" in step.note


def test_only_the_programs_own_listings_get_controls():
    def listing(code):
        return (
            f'<div class="language-python"><pre><code>{code}</code></pre></div>'
        )

    html = listing("example()") + listing("<b>1</b> &lt; 2")
    equipped = controls.add(html, ["1 < 2"], [Step()], "")
    assert equipped.startswith(listing("example()"))
    assert equipped.count(">Run<") == 1


def test_a_block_that_is_not_found_in_the_html_is_an_error():
    with pytest.raises(controls.NotShown):
        controls.add("<pre>1 &lt; 2</pre>", ["1 < 2"], [Step()], "")
