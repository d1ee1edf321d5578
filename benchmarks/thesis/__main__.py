"""Repeat the thesis's study: `python3 -m benchmarks.thesis [--step STEP] [SUBJECT ...]`."""

import argparse
from pathlib import Path

from . import analysis, trials
from .flex import FLEX
from .gnu import GREP, SED
from .make import MAKE

SUBJECTS = {subject.name: subject for subject in (GREP, SED, FLEX, MAKE)}
STEPS = ["faults", "times", "study"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="*", help=f"by default {', '.join(SUBJECTS)}")
    parser.add_argument(
        "--step", choices=STEPS, help="only this one; `times` needs a quiet machine"
    )
    parser.add_argument("--faults", type=int, default=15, help="the fewest for each subject")
    parser.add_argument("--sir", type=Path, help="study the suite folders in this folder instead")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.subjects) - set(SUBJECTS):
        parser.error(f"no subject {', '.join(unknown)}; choose from {', '.join(SUBJECTS)}")
    if arguments.sir:
        analysis.sir(arguments.sir)
        return
    subjects = [SUBJECTS[name] for name in arguments.subjects or SUBJECTS]
    steps = [arguments.step] if arguments.step else STEPS
    for subject in subjects:
        subject.prepare()
        if "faults" in steps:
            trials.seed_faults(subject, arguments.faults)
        if "times" in steps:
            trials.take_times(subject)
    if "study" in steps:
        analysis.live(subjects)


main()
