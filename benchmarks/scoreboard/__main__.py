"""Print the score of one part, and each wrong run by name."""

import argparse
import sys
from importlib.util import module_from_spec, spec_from_file_location

import readleft
from benchmarks.scoreboard import PARTS, load, peer
from benchmarks.scoreboard.runner import SEEDS, score, summary


def import_file(path: str):
    spec = spec_from_file_location("scored_checker", path)
    # A dataclass looks its module up while the file runs.
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    rival = parser.add_mutually_exclusive_group()
    rival.add_argument("--checker", metavar="FILE", help="score this file")
    rival.add_argument("--peer", action="store_true", help="score pytest-torch")
    parser.add_argument(
        "--only", metavar="TEXT", default="", help="cases with this in the name"
    )
    parser.add_argument("--seeds", metavar="N", type=int, default=SEEDS)
    args = parser.parse_args()

    cases = [case for case in load(args.part) if args.only in str(case)]
    module = import_file(args.checker) if args.checker else readleft
    if args.peer:
        cases, module = peer.covered(cases), peer
    if not cases or args.seeds < 1:
        parser.error("nothing to run: see --only and --seeds")

    result = score(cases, module, args.seeds)
    for line in result.wrong:
        print(line)
    print(f"{len(cases) - result.skipped} cases run, {result.skipped} skipped")
    for bits, counts in result.counts.items():
        print(f"{bits}: {summary(counts)}")


main()
