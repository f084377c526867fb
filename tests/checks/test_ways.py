"""Two ways of running a text: verdicts, causes and the forms of an example."""

import numpy as np
import pytest
from checks import zoo

import readleft
from readleft import (
    CannotJudge,
    check_batch,
    check_cache,
    check_packing,
    check_padding,
    check_prefix,
    masks,
)

WORDS, PLACES = zoo.vectors(50, 8, seed=2), zoo.vectors(50, 8, seed=3)
IDS = np.array([3, 44, 17, 9, 30, 8, 21, 5, 12, 40])


def embed(ids, positions):
    return WORDS[ids] + PLACES[positions]


def padded(masked=True, counted=False):
    def fn(ids, real):
        length = ids.shape[1]
        positions = np.arange(length) if counted else real.cumsum(1) - 1
        keys = masks.padding(real) | np.eye(length, dtype=bool) | (not masked)
        return zoo.attend(embed(ids, positions), masks.causal(length) & keys)

    return fn


def packed(masked=True, restart=True):
    def fn(ids, documents):
        own, all_ = masks.packed(documents), masks.causal(ids.shape[1])
        positions = (own if restart else all_).sum(-1) - 1
        return zoo.attend(embed(ids, positions), own if masked else all_)

    return fn


def cached(mask=masks.causal, restart=False, keep=99):
    def fn(ids, cache):
        past, seen = cache or (np.zeros((0, 8)), 0)
        x = embed(ids, np.arange(len(ids)) + (0 if restart else seen))
        keys = np.concatenate([past[len(past) - min(keep, len(past)) :], x])
        allowed = (mask if cache else masks.causal)(len(x), len(keys))
        weights = zoo.softmax(np.where(allowed, x @ keys.T / 8, -np.inf))
        return x + weights @ keys, (keys, seen + len(ids))

    return fn


def plain(ids):
    return zoo.attend(WORDS[ids])


def empty_rows(ids, real):
    allowed = masks.causal(ids.shape[1]) & masks.padding(real)
    return zoo.attend(zoo.attend(WORDS[ids], allowed), allowed)


def first_rows_pads(ids, real):
    return padded()(ids, np.broadcast_to(real[0], real.shape))


def mean_over_the_padded_length(ids, real):
    return (padded()(ids, real) * real[..., None]).mean(1)


def top_left(queries, keys):
    return np.tri(queries, keys, dtype=bool)


HONEST = {
    "padding": padded(),
    "packing": packed(),
    "cache": cached(),
    "batch": plain,
    "prefix": plain,
}
FAULTY = [
    ("padding", padded(masked=False), "the pads are read"),
    ("padding", padded(counted=True), "positions count the pads"),
    ("padding", empty_rows, "no open key"),
    ("padding", first_rows_pads, "one row's mask is applied to another"),
    ("padding", mean_over_the_padded_length, "the padded length has"),
    ("packing", packed(masked=False), "one document reads another"),
    ("packing", packed(restart=False), "positions do not restart"),
    ("cache", cached(top_left), "wrong corner"),
    ("cache", cached(lambda *shape: True), "no mask on a chunk"),
    ("cache", cached(restart=True), "its positions restart"),
    ("cache", cached(keep=0), "no cached token is read"),
    ("cache", cached(keep=2), "a window or eviction"),
    ("batch", lambda x: plain(x) - plain(x).mean(0) / 9, "text reads another"),
    ("batch", lambda x: plain(x) + PLACES[: len(x), None], "a text's place"),
    ("prefix", lambda x: plain(x) / len(x), "their number matters"),
    ("prefix", lambda x: zoo.attend(WORDS[x], True), "read ahead"),
]


@pytest.mark.parametrize("kind", HONEST)
def test_an_honest_function_passes(kind):
    report = getattr(readleft, f"check_{kind}")(HONEST[kind], IDS)
    assert report and report.first is None and report.cause is None
    assert " agree " in str(report) and "Tokens on axis" in str(report)
    assert getattr(readleft, f"assert_{kind}")(HONEST[kind], IDS) is None


@pytest.mark.parametrize(("kind", "fn", "cause"), FAULTY)
def test_a_bug_fails_with_its_cause_and_its_lesson(kind, fn, cause):
    report = getattr(readleft, f"check_{kind}")(fn, IDS)
    assert not report and cause in report.cause
    with pytest.raises(AssertionError, match="in the lesson") as failure:
        getattr(readleft, f"assert_{kind}")(fn, IDS)
    assert str(failure.value) == str(report)


def test_a_failure_says_where_the_ways_first_part_and_by_how_much():
    def fn(ids, cache):
        output, (keys, seen) = cached()(ids, cache)
        late = np.arange(seen - len(ids), seen) - 6
        return output + bool(cache) * late.clip(0)[:, None] / 2, (keys, seen)

    report = check_cache(fn, IDS)
    assert report.first == (0, 7) and report.size == pytest.approx(1.5)
    assert "token 7 of text 0, by 0.5" in " ".join(str(report).split())
    assert report.cause is None


def test_the_hard_cases_are_chosen_by_the_check():
    def fails_on(is_hard):
        def fn(ids, real):
            return padded()(ids, real) + is_hard(ids, real)

        return not check_padding(fn, IDS)

    assert fails_on(lambda ids, real: not real[:, 0].all())
    assert fails_on(lambda ids, real: not real[:, -1].all())
    assert fails_on(lambda ids, real: len({*real.sum(1)}) > 2)
    assert fails_on(lambda ids, real: {*ids[~real]} == {IDS.min()})


@pytest.mark.parametrize(
    "example",
    [
        IDS.tolist(),
        np.stack([IDS, IDS[::-1]]),
        [IDS.tolist(), [7, 8, 9]],
        {"input_ids": [IDS.tolist(), [7, 8, 9]]},
        {"input_ids": IDS[None], "attention_mask": IDS[None] != 3},
    ],
)
def test_the_texts_may_come_in_any_usual_form(example):
    assert check_padding(padded(), example)
    assert not check_padding(padded(counted=True), example)
    assert check_packing(packed(), example)


def test_a_row_of_one_document_is_packed_beside_others():
    def finds_boundaries_in_the_flat_batch(ids, documents):
        numbers = np.cumsum(np.diff(documents.ravel(), prepend=0) != 0)
        return packed()(ids.reshape(1, -1), numbers[None]).reshape(
            *ids.shape, -1
        )

    assert not check_packing(finds_boundaries_in_the_flat_batch, IDS)


def test_a_tuple_is_padded_as_one_text():
    def attend(q, k, v, real):
        scores = np.where(real[:, None], q @ k.swapaxes(1, 2), -np.inf)
        return zoo.softmax(scores) @ v

    qkv = tuple(zoo.vectors(3, 2, 6, 4))
    assert check_padding(attend, qkv)
    assert not check_padding(lambda *x: attend(*x[:3], x[3] | True), qkv)


@pytest.mark.parametrize("check", [check_batch, check_prefix])
@pytest.mark.parametrize(
    ("fn", "example", "message"),
    [
        (np.tanh, zoo.vectors(2, 6, 4), "No position reads another"),
        (np.ones_like, zoo.vectors(2, 6, 4), "never responds"),
        (lambda x: x * np.nan, zoo.vectors(2, 6, 4), "NaN"),
        (lambda x: x + np.random.random(), zoo.vectors(6, 4), "identical"),
        (plain, IDS[:3], "at least four"),
    ],
)
def test_no_verdict_is_given_without_grounds(check, fn, example, message):
    with pytest.raises(CannotJudge, match=message):
        check(fn, example)


def test_rounding_of_float16_behind_ids_is_not_a_difference():
    def fn(ids):
        return zoo.total_minus_suffix(WORDS.astype(np.float16)[ids])

    report = check_prefix(fn, IDS)
    assert report and report.size > 1e-3


def test_a_function_that_returns_no_cache_is_told_so():
    with pytest.raises(TypeError, match=r"\(output, cache\)"):
        check_cache(lambda ids, cache: plain(ids), IDS)


def test_an_error_says_which_case_raised_it():
    def one_at_a_time(ids, cache):
        assert cache is None or len(ids) == 1
        return cached()(ids, cache)

    with pytest.raises(AssertionError, match="a chunk of the rest"):
        check_cache(one_at_a_time, IDS)
