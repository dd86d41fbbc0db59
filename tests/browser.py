"""Checks a report in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

OVERLAPS = """() => [...document.querySelectorAll('svg')].flatMap(svg => {
  const frame = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll('text')].map(text => [text.textContent, text.getBoundingClientRect()]);
  const slack = 3 * frame.width / 500;  // A label's box includes its line spacing.
  const crosses = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
                         && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack;
  const clipped = labels.filter(([, a]) => a.left < frame.left - 2 || a.right > frame.right + 2).map(([name]) => name);
  return clipped.concat(labels.flatMap(([name, a], i) =>
    labels.slice(0, i).filter(([, b]) => crosses(a, b)).map(([other]) => `${name} over ${other}`)));
})"""


def check_page(path):
    """Gives the page's visible text, once it has passed wide and narrow."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--no-sandbox"] * (os.geteuid() == 0)
        )
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for width in (1400, 360):
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate(OVERLAPS) == []
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert requests == [path.as_uri()]
        assert page.locator("b, script").count() == 0
        return page.inner_text("body")
