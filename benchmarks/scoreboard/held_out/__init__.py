"""Cases written without sight of the judge. Fit no rule to them."""

from benchmarks.scoreboard.held_out import other_libraries, reading, two_ways

CASES = [*reading.CASES, *two_ways.CASES, *other_libraries.CASES]
