"""The page in headless Chromium, at desktop and phone widths."""

import html
import json
import re
import shutil
import subprocess

import pytest

import synthetic
from warpgauge.cli import main

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(
    not BROWSER, reason="neither chromium nor google-chrome is installed"
)

WIDTHS = (1280, 360)
NAME = "scan<b>&amp;|$x$<script>document.title='ran'</script>" + "_long" * 20
# Frames give exact widths; a headless window is never as narrow as a phone.
PROBE = """<!doctype html><meta charset="utf-8"><body>%s<pre></pre><script>
onload = () => document.querySelector("pre").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
    all("details").forEach(details => details.open = true);
    return {
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      verdictTop: page.querySelector("h1").getBoundingClientRect().top,
      verdict: page.querySelector("h1").innerText,
      sections: all("h2").map(heading => heading.id),
      reasonsHidden: Math.max(...all(".stacked .scroll").map(e => e.scrollWidth - e.clientWidth)),
      headings: all("h3").map(heading => heading.innerText),
      scripts: page.scripts.length,
      images: all("img").map(image => [image.naturalWidth, image.width, image.alt]),
      outside: all("[src], [href]")
        .map(each => each.getAttribute("src") ?? each.getAttribute("href"))
        .filter(url => !url.startsWith("data:") && !page.getElementById(url.slice(1))),
    };
  }));
</script>"""


@pytest.fixture(scope="module")
def views(tmp_path_factory):
    directory = tmp_path_factory.mktemp("browser")
    base = synthetic.curve({128: 44.0, 256: 40.0}, benchmark=NAME)
    results = synthetic.curve({128: 44.0, 256: 43.0}, benchmark=NAME)
    results += synthetic.failed_rows("<img src=x>" + "x" * 300, benchmark="other")
    flags = ["--baseline", synthetic.write_result(directory / "base.json", base)]
    flags += [synthetic.write_result(directory / "results.json", results)]
    assert main(["report", *map(str, flags), "--out", str(directory / "out")]) == 0
    shutil.copy(directory / "out" / "index.html", directory)  # away from its PNG files
    frames = "".join(f'<iframe src="index.html" width="{width}"></iframe>' for width in WIDTHS)
    (directory / "probe.html").write_text(PROBE % frames)
    command = [
        BROWSER,
        "--headless",
        "--no-sandbox",  # Containers run as root.
        "--disable-gpu",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--allow-file-access-from-files",
        f"--user-data-dir={directory / 'profile'}",
        "--dump-dom",
        (directory / "probe.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    found = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1]))
    return dict(zip(WIDTHS, found, strict=True))


@pytest.mark.parametrize("width", WIDTHS)
def test_opens_with_the_verdict_and_fits_the_screen(views, width):
    view = views[width]
    assert view["verdict"].startswith("Broken")
    assert view["verdictTop"] < 120
    assert view["overflow"] == 0
    assert view["sections"][:2] == ["regressions", "overview"]
    assert view["reasonsHidden"] == 0


@pytest.mark.parametrize("width", WIDTHS)
def test_plots_load_from_the_page_alone_at_a_readable_size(views, width):
    view = views[width]
    assert view["outside"] == []
    changes, curve = view["images"]
    for natural, shown, _ in (changes, curve):
        assert natural > 0
        assert min(0.85 * width, 550) <= shown <= width
    assert NAME in curve[2]


def test_names_stay_text(views):
    assert views[1280]["headings"] == [f"{NAME} n=1000"]
    assert views[1280]["scripts"] == 0
