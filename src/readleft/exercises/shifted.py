"""Hint: The last token has nothing after it to predict, and the first is
never a target.
"""

from readleft.browser import judge


def starter(text):  # a list of tokens
    inputs, targets = text, text
    return inputs, targets


def solution(text):  # a list of tokens
    inputs, targets = text[:-1], text[1:]
    return inputs, targets


def check(answer: judge.Answer) -> str:
    for text in ["soil", "is", "very", "dry"], list("abcdefg"):
        result = judge.call(answer, text)
        try:
            inputs, targets = map(list, result)
        except (TypeError, ValueError):
            raise judge.Mistake("return two lists: inputs, targets") from None
        if (inputs, targets) == solution(text):
            continue
        # The last token may stay, with an end mark or an ignored target.
        ends_in_mark = targets[:-1] == text[1:] and targets[-1] not in text
        if inputs == text and ends_in_mark:
            continue
        if inputs == targets:
            problem = "each target is its own input, so copying would do"
        elif (targets, inputs) == solution(text):
            problem = "each target is the token before, not the next"
        elif len(inputs) != len(targets):
            problem = f"{len(inputs)} inputs have {len(targets)} targets"
        elif inputs[:1] == text[:1] and targets[:1] == text[2:3]:
            problem = "each target is two tokens ahead, not one"
        elif targets == text[1:] + text[:1]:
            problem = "the first token wraps round to become the last target"
        else:
            problem = "each token but the last needs the next one as its target"
        raise judge.Mistake(problem)
    return "Position i reads tokens 0 to i, and its target is token i + 1."
