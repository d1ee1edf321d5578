"""Measure a release build of firstfail: `python3 -m benchmarks PART [SUBJECT ...]`."""

import argparse

from . import faults, green, verdicts, waits
from .subjects import CRATES, PYGMENTS, TIMED, WITH_PLUGINS

PARTS = {
    "draw": [*TIMED, PYGMENTS, *CRATES],
    "waits": TIMED,
    # marshmallow has the time in its ids, so pytest-xdist's workers can disagree on them.
    "green": [*(subject for subject in TIMED if subject.name != "marshmallow"), PYGMENTS, *CRATES],
    "verdicts": WITH_PLUGINS + CRATES,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS, help="`draw` only sets up subjects and their faults")
    parser.add_argument("subjects", nargs="*", help="names; by default all that the part has")
    parser.add_argument("--faults", type=int, help="by default 10, or 3 for verdicts")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_intermixed_args()
    known = {subject.name: subject for subject in PARTS[arguments.part]}
    if unknown := set(arguments.subjects) - set(known):
        parser.error(f"no subject {', '.join(unknown)}; choose from {', '.join(known)}")
    for subject in [known[name] for name in arguments.subjects or known]:
        subject.prepare()
        if arguments.part == "waits":
            waits.measure(subject, arguments.faults or 10, arguments.repeats)
        elif arguments.part == "green":
            green.measure(subject, arguments.repeats)
        elif arguments.part == "verdicts":
            verdicts.measure(subject, arguments.faults or 3)
        else:
            print(*faults.draw(subject, arguments.faults or 10), sep="\n")


main()
