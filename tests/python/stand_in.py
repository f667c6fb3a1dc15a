"""Writes the executables that stand in for benchmark programs."""

import sys
from pathlib import Path


def install(path, module, arguments):
    """It calls the module's main() with these keyword arguments."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"#!{sys.executable} -S\n"
        "# It takes --out-dir, and writes warpgauge_schema 1.\n"
        f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
        f"import {module}; sys.exit({module}.main(**{arguments!r}))\n"
    )
    path.chmod(0o755)
    return str(path)
