"""python3 -m benchmarks.runners MODULE NAME [prepare|verdicts|green]"""

import argparse
import importlib

from .case import Case

parser = argparse.ArgumentParser(prog="python3 -m benchmarks.runners")
parser.add_argument("module", help="a file of this folder, such as c")
parser.add_argument("name", help="one of its cases")
parser.add_argument("measure", choices=["prepare", "verdicts", "green"])
parser.add_argument("--repeats", type=int, default=3)
arguments = parser.parse_args()

cases: list[Case] = importlib.import_module(f".{arguments.module}", __package__).CASES
case = next(case for case in cases if case.name == arguments.name)
case.prepare()
if arguments.measure == "verdicts":
    case.verdicts()
elif arguments.measure == "green":
    case.green(arguments.repeats)
