"""The book builds without a warning, and reads in Chromium with no network."""

import os
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urldefrag

import pytest

from fuzzygrain.cli import ipynb

ROOT = Path(__file__).parents[2]
NAMES = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
pytestmark = pytest.mark.book

SURVEY = """async () => {
    await window.MathJax?.startup?.promise;
    const all = (selector) => [...document.querySelectorAll(selector)];
    const solutions = all("details.solution");
    const folded = solutions.filter((fold) => !fold.open && fold.children.length > 1).length;
    all("details").forEach((fold) => (fold.open = true));
    await Promise.allSettled(all("img").map((image) => image.decode()));
    const prose = document.querySelector("article").cloneNode(true);
    prose.querySelectorAll("pre, code, .math").forEach((part) => part.remove());
    const tex = /.{0,30}(\\$\\$|\\\\[a-z]{3,}|\\$[^$\\n]*[_^][^$\\n]*\\$).{0,30}/g;
    const faults = {
        "maths not rendered": all(".math").filter((m) => !m.querySelector("svg")).map((m) => m.textContent),
        "maths in error": all("[data-mjx-error], mjx-container [fill=red]").map(
            (m) => m.closest(".math").textContent),
        "TeX left in the prose": prose.textContent.match(tex) ?? [],
        "broken image": all("img").filter((image) => !image.naturalWidth).map((image) => image.src),
        "no alt text": all("img").filter((i) => !i.alt || /\\.png$/.test(i.alt)).map((i) => i.src),
        "scrolls sideways": document.documentElement.scrollWidth > innerWidth ? [innerWidth] : [],
    };
    return {
        faults: Object.entries(faults).filter(([, found]) => found.length),
        maths: all(".math svg").length,
        folded,
        links: all("a[href]").map((link) => link.href),
        ids: all("[id]").map((element) => element.id),
    };
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def read_book(browser, book, site):
    """Every page at a phone's size, and the answer to one search."""
    page, requests = browser.new_page(viewport={"width": 375, "height": 700}), []

    def only_this_site(route):
        if route.request.url.startswith(site):
            return route.continue_()
        requests.append(f"outside request: {route.request.url}")
        route.abort()

    page.route("**/*", only_this_site)
    page.on("response", lambda answer: answer.status < 400 or requests.append(f"missing: {answer.url}"))
    page.on("pageerror", lambda error: requests.append(f"script error: {error}"))
    pages = {}
    for path in sorted(book.rglob("*.html")):
        if "_modules" not in path.parts:  # listings of the source code
            name = path.relative_to(book).as_posix()
            page.goto(site + name, timeout=120_000)
            pages[name] = page.evaluate(SURVEY)
    page.goto(site + "search.html?q=reachability")
    page.wait_for_selector("ul.search li a[href*='00_foundations']", timeout=120_000)
    return pages, requests


def broken_links(pages, book, site):
    for name, page in pages.items():
        for link in sorted({link for link in page["links"] if link.startswith(site)}):
            target, anchor = map(unquote, urldefrag(link.removeprefix(site)))
            if not (book / target).is_file() or (
                anchor and target in pages and anchor not in pages[target]["ids"]
            ):
                yield f"{name}: {link}"


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs chromium on PATH, or $CHROMIUM")
def test_the_book_builds_and_reads_offline(tmp_path):
    from playwright.sync_api import sync_playwright

    # CI names the book that `make book` has just built.
    book = Path(os.environ.get("FUZZYGRAIN_BOOK", tmp_path / "book")).resolve()
    if "FUZZYGRAIN_BOOK" not in os.environ:
        options = ["-b", "html", "-W", "--keep-going", "-q", "-c", "docs/book", "-d", tmp_path / "trees"]
        subprocess.run([sys.executable, "-m", "sphinx", *options, ".", book], cwd=ROOT, check=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=book)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}/"
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])
                pages, requests = read_book(browser, book, site)
        finally:
            server.shutdown()

    faults = [f"{name}: {fault}" for name, page in pages.items() for fault in page["faults"]]
    faults += [*requests, *broken_links(pages, book, site)]
    assert not faults, "\n".join(faults)
    assert "fuzzygrain.FuzzySVC.fit" in pages["docs/api.html"]["ids"]
    for path in ipynb.bundled():
        assert f"{site}notebooks/{path.stem}.html" in pages["index.html"]["links"]
        if path.stem[:2] in ("00", "01", "02", "03", "04"):
            page = pages[f"notebooks/{path.stem}.html"]
            assert page["maths"] > 20 and page["folded"] >= 4, path.stem
