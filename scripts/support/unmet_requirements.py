"""Prints which of pyproject.toml's requirements this interpreter lacks, and exits 1 if any.

It runs before anything is installed, so it uses the standard library of Python 3.10 alone, which
cannot parse TOML.
"""

import argparse
import re
import sys
from importlib import metadata
from pathlib import Path

PYPROJECT = Path(__file__).parents[2] / "pyproject.toml"


def listed(key: str) -> list[str]:
    """The packages in one of its lists, such as an extra. None has a marker but tomli."""
    found = re.search(rf"^{re.escape(key)} = \[(.*?)\]$", PYPROJECT.read_text("utf-8"), re.M | re.S)
    names = re.findall(r'"([\w-]+)[^"]*"', found[1]) if found else []
    return [each for each in names if each != "tomli" or sys.version_info < (3, 11)]


def lowest_version(package: str) -> str:
    stated = re.search(rf'"{re.escape(package)}>=([0-9.]+)', PYPROJECT.read_text("utf-8"))
    return stated[1] if stated else "0"


def numbers(version: str) -> list[int]:
    return [int(each) for each in re.findall("[0-9]+", version)]


def is_met(package: str) -> bool:
    try:
        return numbers(metadata.version(package)) >= numbers(lowest_version(package))
    except metadata.PackageNotFoundError:
        return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="print the met requirements too")
    parser.add_argument("packages", nargs="*", help="packages or extras, beyond the dependencies")
    args = parser.parse_args()
    needed = [name for each in ("dependencies", *args.packages) for name in listed(each) or [each]]
    unmet = [each for each in needed if not is_met(each)]
    for package in needed if args.all else unmet:
        print(f"{package}>={lowest_version(package)}".removesuffix(">=0"))
    return 1 if unmet else 0


if __name__ == "__main__":
    sys.exit(main())
