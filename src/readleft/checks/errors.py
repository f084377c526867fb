"""Why a check may give no verdict."""


class CannotJudge(Exception):
    """No verdict would be honest. The message gives the cause and a remedy."""


class NotApplicable(CannotJudge):
    """The model has nothing for this check to test, such as a cache."""
