"""The manual's links lead somewhere, and its reference says what the code does."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest
from programs import program

import warpgauge

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
REFERENCE = ROOT / "docs/reference"
# What one of our processes tells another.
INTERNAL = {"CALL_LOG", "CHANNEL", "GATE_SOCKET", "PYTEST_FOLDER", "SLOW_ONLY"}
INTERNAL |= {"CODE_DIR", "FIRST_MODULES", "SIDE", "TRACE_DIR", "TRACE_RANGE", "TUNING_DIR"}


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


def unlisted(names, page):
    """Those that no code span of the page holds."""
    spans = " ".join(re.findall(r"`([^`\n]+)`", prose(REFERENCE / page)))
    assert names
    return set(names) - set(re.findall(r"[\w-]+", spans))


def test_the_programs_flags_are_listed_and_no_others():
    programs = [program("warpgauge_bench"), program("warpgauge_tune")]
    texts = "".join(subprocess.check_output([each, "--help"], text=True) for each in programs)
    flags = set(re.findall(r"^ +(--[\w-]+)", texts, re.MULTILINE)) - {"--help", "--version"}
    assert set(re.findall(r"`(--[\w-]+)", (REFERENCE / "programs.md").read_text())) == flags


@pytest.mark.parametrize("name", ["Benchmark", "Buffer", "Case", "Shape"])
def test_the_cpp_reference_has_every_public_method(name):
    header = (ROOT / f"include/warpgauge/{name.lower()}.hpp").read_text()
    public = re.search(rf"^class {name} {{\n public:(.*?)^ private:", header, re.M | re.S)[1]
    methods = re.findall(r"^  (?! |/|explicit|operator)[^(\n]* (\w+)\(", public, re.MULTILINE)
    assert unlisted(methods, "cpp-api.md") == set()


def test_the_cpp_reference_has_every_macro():
    headers = "".join(each.read_text() for each in ROOT.glob("include/warpgauge/*.hpp"))
    assert not unlisted(re.findall(r"#define (WARPGAUGE_(?!DETAIL)\w+)", headers), "cpp-api.md")


def test_the_python_reference_has_every_name_method_and_argument():
    names = set(warpgauge.__all__)
    for module in ROOT.glob("bindings/warpgauge_bindings/*.py"):
        for top in ast.parse(module.read_text()).body:
            if getattr(top, "name", None) in warpgauge.__all__:
                for each in top.body if isinstance(top, ast.ClassDef) else [top]:
                    if isinstance(each, ast.FunctionDef) and not each.name.startswith("_"):
                        keywords = [*each.args.args, *each.args.kwonlyargs]
                        names |= {each.name, *(keyword.arg for keyword in keywords)}
    assert unlisted(names - {"self"}, "python-api.md") == set()
