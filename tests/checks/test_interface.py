"""Arguments, refusals, the report and what a check leaves behind."""

import itertools
import random
import re
import sys
import tracemalloc
import warnings

import numpy as np
import pytest
from checks import zoo
from matplotlib.figure import Figure

from readleft import CannotJudge, assert_causal, check_causal
from readleft.checks import model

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
        (lambda x: x * np.nan, X, "NaN.*no open key.*unused slot of a cache"),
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
        (np.tanh, X, "No position reads another along axis 0.*input_axis"),
        (
            lambda x: zoo.attend(x.T).T,
            X,
            "axis 1 reads only left.*input_axis=1",
        ),
        (zoo.attend, np.eye(4, dtype=int), "input_axis"),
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
    with pytest.raises(TypeError, match=r"floats or token ids.*not str"):
        check_causal(zoo.attend, "a text")
    with pytest.raises(TypeError, match=r"none of .*attention_mask"):
        check_causal(zoo.attend, {"attention_mask": [1, 1]})
    with pytest.raises(ValueError, match=r"have \[6, 5\] tokens"):
        check_causal(np.add, (X, X[1:]))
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
        report = check_causal(counted, example, input_axis=0)
        assert report.calls == len(seen)
        assert len(seen) <= (1 if report else 3) * length + 64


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


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_shows_only_on_a_terminal(is_terminal, capsys, monkeypatch):
    monkeypatch.setattr(model.time, "monotonic", itertools.count().__next__)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    check_causal(zoo.attend, X)
    out, err = capsys.readouterr()
    assert out == "" and ("call 9 of at most 70" in err) == is_terminal
    assert is_terminal or not err


def test_the_report_gives_the_verdict_the_worst_leak_and_the_grid():
    def fn(ids):
        return np.array([[1, 0, 3], [0, 1, 2], [0, 1, 1]]) @ ids

    report = check_causal(fn, [0, 1, 0])
    run = f"3 tokens, {report.calls} calls"
    assert str(report).splitlines() == [
        f"Not causal: 2 of 3 future pairs leak ({run}).",
        "Worst leak: output 0 moves by 3 when input 2 changes.",
        "Tokens on axis 0; judged the output.",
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
    narrow = check_causal(zoo.fft_conv, X.astype(np.float32))
    assert "Could not widen the floats: the output is no PyTorch" in str(narrow)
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
        (zoo.LEAKY["0/1 mask added"], "float mask of 0 and 1"),
        (zoo.LEAKY["flipped"], "flipped triangle"),
        (lambda x: zoo.attend(x, ~zoo.triangle(6), -1e30), "flipped triangle"),
        (one_ahead, "one step ahead"),
        (lambda x: one_ahead(one_ahead(x)), "up to 2 steps ahead"),
        (zoo.LEAKY["fill of -1e9 added"], "only at large inputs"),
        (one_batch_row, "only batch row 2"),
    ],
)
def test_a_usual_cause_is_named(fn, cause):
    assert cause in check_causal(fn, zoo.vectors(3, 6, 4)).cause


def test_assert_causal_fails_with_the_report():
    assert assert_causal(zoo.attend, X) is None
    with pytest.raises(AssertionError) as failure:
        assert_causal(one_ahead, X)
    report = str(check_causal(one_ahead, X))
    # It stops sooner, so only the count of calls differs.
    assert re.sub(r"\d+ calls", "", report) == re.sub(
        r"\d+ calls", "", str(failure.value)
    )


def test_the_drawing_tells_leaks_from_reads():
    ax = check_causal(one_ahead, X[:3]).draw(Figure().subplots())
    assert ax.images[0].get_array().tolist() == [
        [1, 2, 0],
        [1, 1, 2],
        [1, 1, 1],
    ]


def test_a_tuple_is_edited_at_one_position_and_a_mask_in_it_is_not():
    def attend(q, k, v, allowed):
        return zoo.softmax(np.where(allowed, q @ k.T, -np.inf)) @ v

    assert check_causal(attend, (X, X, 2 * X, zoo.triangle(6)))
    assert check_causal(attend, (X, X, X, zoo.triangle(6, 1))).leaks == AHEAD


def test_the_pads_of_a_mapping_are_not_judged():
    def fn(input_ids, attention_mask):
        allowed = zoo.triangle(6) & (attention_mask[:, None] == 1)
        return zoo.attend(X[input_ids], allowed, fill=-1e30)

    ids, mask = np.array([[0, 0, 2, 3, 4, 5]]), np.array([[0, 0, 1, 1, 1, 1]])
    assert check_causal(fn, {"attention_mask": mask, "input_ids": ids})
    assert "first 2 outputs" in check_causal(lambda x: fn(x, mask), ids).cause


def test_the_report_says_which_of_several_outputs_it_judged():
    report = check_causal(lambda x: (zoo.attend(x), one_ahead(x)), X)
    assert "judged only the first of 2 outputs" in str(report)
