"""A real browser, and ways to look at a page in it."""

import re

import pytest

from tests.reports.rig import program


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_file(browser):
    """Opens a page. Any request, error or blocked resource fails the test."""
    pages, noise = [], []

    def open_page(file, anchor="", **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.on("request", lambda sent: sent.url.startswith(file.as_uri()) or noise.append(sent))
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", lambda error: noise.append(error))
        page.goto(file.as_uri() + anchor)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not noise


def style(page, selector, name):
    return page.locator(selector).evaluate(f"element => getComputedStyle(element).{name}")


def luminance(colour):
    channels = [float(number) / 255 for number in re.findall(r"[\d.]+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def is_dark(page):
    return luminance(style(page, "body", "backgroundColor")) < 0.1
