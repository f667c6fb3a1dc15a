"""The manual's links lead somewhere, and its reference says what the code does."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
REFERENCE = ROOT / "docs/reference"
# What one of our processes tells another.
INTERNAL = {"CALL_LOG", "CHANNEL", "GATE_SOCKET", "PYTEST_FOLDER", "SLOW_ONLY"}
INTERNAL |= {"TRACE_DIR", "TRACE_RANGE"}


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).replace(" ", "-").lower() for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    broken = []
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^\s)"]+)', text):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_page_of_commands_is_up_to_date():
    script = ROOT / "scripts/support/write_command_reference.py"
    written = subprocess.check_output([sys.executable, script], text=True)
    assert (REFERENCE / "commands.md").read_text() == written, f"run {script.name}"


def test_every_variable_that_users_can_set_is_listed():
    sources = [*ROOT.glob("src/**/*.[ch]pp"), *ROOT.glob("scripts/**/*.py")]
    sources += ROOT.glob("bindings/warpgauge_bindings/*.py")
    read = {name for each in sources for name in re.findall(r'"WARPGAUGE_(\w+)"', each.read_text())}
    listed = re.findall(r"`WARPGAUGE_(\w+)`", (REFERENCE / "environment.md").read_text())
    assert read - INTERNAL - set(listed) == set()
