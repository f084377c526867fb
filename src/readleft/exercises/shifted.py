"""Hint: The last token has nothing after it to guess, and the first is never
guessed.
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
        if inputs == targets:
            problem = "each target is its own input, so copying would do"
        elif (targets, inputs) == solution(text):
            problem = "each target is the token before, not the next"
        elif len(inputs) != len(targets):
            problem = f"{len(inputs)} inputs have {len(targets)} targets"
        elif inputs[:1] == text[:1] and targets[:1] == text[2:3]:
            problem = "each target is two tokens ahead, not one"
        else:
            problem = f"for {text}, your targets are {targets} after {inputs}"
        raise judge.Mistake(problem)
    return "Position i reads tokens 0 to i, and is graded on token i + 1."
