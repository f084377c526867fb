"""Arguments, refusals, the report and what a check leaves behind."""

import itertools
import random
import shutil
import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pytest
from checks import zoo
from matplotlib.figure import Figure

from readleft import CannotJudge, assert_causal, check_causal

X = zoo.vectors(6, 4)
AHEAD = [(i, i + 1) for i in range(5)]
one_ahead = zoo.LEAKY["one ahead"]


def dropout(x):
    return zoo.attend(x) * (np.random.random(x.shape) < 0.5)


def fails_on_any_edit(x):
    return x if (x == X).all() else x * np.nan


@pytest.mark.parametrize("check", [check_causal, assert_causal])
@pytest.mark.parametrize(
    ("fn", "example", "message"),
    [
        (lambda x: x * np.nan, X, "NaN.*no open key"),
        (lambda x: zoo.attend(x, ~zoo.triangle(6)), X, "NaN"),
        (dropout, X, "identical calls.*dropout"),
        (dropout, 0 * X, "identical calls"),
        (np.ones_like, X, "never responds.*uses its argument"),
        (lambda x: x.mean(0), X, "no sequence axis.*before any pooling"),
        (np.sum, X, "no sequence axis"),
        (lambda x: x[1:], X, r"shape \(5, 4\)"),
        (lambda x: x.mean(0), zoo.vectors(4, 4), "no sequence axis"),
        (lambda x: x[:, -1], zoo.vectors(2, 4, 4), "no sequence axis"),
        (lambda x: x[:, x[0] > 0], X, "shape changed"),
        (lambda x: None, X, "no sequence axis"),
        (fails_on_any_edit, X, "Every edit of input 1"),
        (zoo.attend, X[:1], "at least two tokens"),
        (np.cumsum, [7, 7, 7], "two different ids"),
    ],
)
def test_no_verdict_is_given_without_grounds(check, fn, example, message):
    with pytest.raises(CannotJudge, match=message):
        check(fn, example)


def test_randomness_that_starts_late_is_not_called_a_leak():
    calls = itertools.count()
    with pytest.raises(CannotJudge, match="identical calls"):
        check_causal(lambda x: x + max(next(calls), 3), X)


def test_a_bad_example_or_axis_is_named():
    with pytest.raises(TypeError, match=r"input_ids.*dict"):
        check_causal(zoo.attend, {"input_ids": [1, 2]})
    with pytest.raises(ValueError, match="no axis 2"):
        check_causal(zoo.attend, X, input_axis=2)


def test_keywords_move_the_axes():
    assert (
        check_causal(lambda x: one_ahead(x.T).T, X.T, input_axis=-1).leaks
        == check_causal(lambda x: one_ahead(x).T, X, output_axis=-1).leaks
        == AHEAD
    )


@pytest.mark.parametrize(
    "wrap",
    [
        lambda y: (y, None),
        lambda y: [y, y.T],
        lambda y: {"loss": 0.0, "logits": y},
        lambda y: {"hidden": y},
        lambda y: y[:, 0],
        lambda y: y * 1j,
        lambda y: (1000 * y).astype(int),
        np.ndarray.tolist,
        list,
    ],
)
def test_the_output_may_come_in_any_usual_form(wrap):
    assert check_causal(lambda x: wrap(one_ahead(x)), X).leaks == AHEAD


def test_lists_and_flat_signals_are_examples():
    assert check_causal(one_ahead, X.tolist()).leaks == AHEAD
    assert check_causal(np.cumsum, [0.5, 1.5, -1.0]).is_causal


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.int64])
def test_replacement_ids_keep_the_range_shape_and_dtype(dtype):
    seen = []

    def fn(ids):
        seen.append(ids)
        return ids.cumsum(-1)

    check_causal(fn, np.array([[200, 255, 230, 201]], dtype))
    assert np.min(seen) == 200 and np.max(seen) == 255
    assert {(ids.dtype, ids.shape) for ids in seen} == {
        (np.dtype(dtype), (1, 4))
    }


@pytest.mark.parametrize("length", [2, 3, 5, 17])
@pytest.mark.parametrize(
    "name", ["FFT in float32", "faint", "fill of -1e9 set"]
)
def test_the_calls_are_counted_and_within_budget(name, length):
    fn, table = (zoo.HONEST | zoo.LEAKY)[name], zoo.vectors(20, 2)
    seen = []

    def counted(x):
        seen.append(x)
        return fn(table[x] if x.dtype.kind == "i" else x)

    for example in (table[:length], 0 * table[:length], np.arange(length)):
        seen.clear()
        assert check_causal(counted, example).calls == len(seen)
        assert len(seen) <= 3 * length + 8


@pytest.mark.parametrize("step", [1, -1])
def test_only_a_few_outputs_are_held(step):
    table = zoo.vectors(64, 4096, dtype=np.float32)
    tracemalloc.start()
    check_causal(lambda ids: table[ids[::step]], np.arange(64))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * table.nbytes


def test_the_example_and_random_states_are_left_as_found():
    def meddles(x):
        np.random.random(), random.random()
        return zoo.overwrites_input(x)

    example = X.copy()
    np.random.seed(5), random.seed(5)
    expected = np.random.random(), random.random()
    np.random.seed(5), random.seed(5)
    check_causal(meddles, example)
    assert (np.random.random(), random.random()) == expected
    assert (example == X).all()


def test_a_short_check_is_silent_even_when_probes_overflow(capsys):
    with warnings.catch_warnings(action="error"):
        check_causal(zoo.unguarded_exp, X.astype(np.float16))
    assert capsys.readouterr() == ("", "")


def test_a_long_check_shows_progress_on_stderr(capsys, monkeypatch):
    monkeypatch.setattr(causality.time, "monotonic", itertools.count().__next__)
    check_causal(zoo.attend, X)
    out, err = capsys.readouterr()
    assert out == "" and " 50%" in err and err.endswith("100%\n")


def test_the_report_gives_the_verdict_the_worst_leak_and_the_grid():
    def fn(ids):
        return np.array([[1, 0, 3], [0, 1, 2], [0, 1, 1]]) @ ids

    report = check_causal(fn, [0, 1, 0])
    run = f"3 tokens, {report.calls} calls"
    assert str(report).splitlines() == [
        f"Not causal: 2 of 3 future pairs leak ({run}).",
        "Worst leak: output 0 moves by 3 when input 2 changes.",
        "",
        "  0 1 2",
        "0 o . X",
        "1 . o X",
        "2 . o o",
        "Rows are outputs, columns inputs: o reads, X leaks.",
    ]
    assert {
        type(n) for pair in [*report.leaks, report.worst] for n in pair
    } == {int}
    assert not report and report.mode is None


def test_a_pass_says_whether_anything_moved():
    assert "rounding" not in str(check_causal(zoo.attend, X))
    report = check_causal(zoo.fft_conv, X)
    assert 0 < report.size < 1e-14 and "look like rounding" in str(report)


def test_a_long_grid_stays_small_and_keeps_a_single_leak():
    allowed = zoo.triangle(101)
    allowed[51, 52] = True
    text = str(check_causal(lambda x: allowed @ x, zoo.vectors(101, 2)))
    rows = [line for line in text.splitlines() if line[:3].strip().isdigit()]
    assert len(rows) <= 24 and max(map(len, text.splitlines())) <= 80
    assert "".join(rows).count("X") == 1


def one_batch_row(x):
    return zoo.attend(x, np.stack([zoo.triangle(6, k) for k in (0, 0, 1)]))


@pytest.mark.parametrize(
    ("fn", "cause"),
    [
        (zoo.LEAKY["no mask"], "no mask"),
        (zoo.LEAKY["flipped"], "flipped triangle"),
        (lambda x: zoo.attend(x, ~zoo.triangle(6), -1e30), "flipped triangle"),
        (one_ahead, "one step ahead"),
        (lambda x: one_ahead(one_ahead(x)), "up to 2 steps ahead"),
        (zoo.LEAKY["fill of -1e9 added"], "only at large inputs"),
        (one_batch_row, "only batch row 2"),
    ],
)
def test_a_usual_cause_is_named(fn, cause):
    assert cause in str(check_causal(fn, zoo.vectors(3, 6, 4)))


def test_assert_causal_fails_with_the_report():
    assert assert_causal(zoo.attend, X) is None
    with pytest.raises(AssertionError) as failure:
        assert_causal(one_ahead, X)
    assert str(failure.value) == str(check_causal(one_ahead, X))


def test_the_drawing_tells_leaks_from_reads():
    ax = check_causal(one_ahead, X[:3]).draw(Figure().subplots())
    assert ax.images[0].get_array().tolist() == [
        [1, 2, 0],
        [1, 1, 2],
        [1, 1, 1],
    ]


def test_the_file_works_alone_and_under_optimisation(tmp_path):
    shutil.copy(causality.__file__, tmp_path)
    program = """
import sys
sys.modules["readleft"] = None
import causality
try:
    causality.assert_causal(lambda x: x[::-1], [1.0, 2.0, 3.0])
except AssertionError as error:
    print(error)
print(sorted({"torch", "jax", "matplotlib", "pandas"} & set(sys.modules)))
"""
    result = subprocess.run(
        [sys.executable, "-O", "-c", program],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert result.stdout.startswith("Not causal: 1 of 3")
    assert result.stdout.endswith("[]\n")
