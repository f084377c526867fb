import os
import signal
import sys

import pytest
from hypothesis import settings

pytest_plugins = ["support.course", "support.chromium", "support.project"]

# A shell starts background jobs with Ctrl-C ignored, and the servers that the
# tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    if sys.platform == "win32":
        posix = [item for item in items if item.get_closest_marker("posix")]
        config.hook.pytest_deselected(items=posix)
        items[:] = [item for item in items if item not in posix]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    # A file that needs a framework is skipped before markers can deselect it.
    quick = "not frameworks" in collector.config.option.markexpr
    return report if quick else fail_a_skip_in_ci(report)


def fail_a_skip_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skipped test fails in CI: {report.longrepr}"
    return report
