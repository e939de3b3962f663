import re

import pytest
from playwright.sync_api import expect

from retest.cli.demo_project import FILES
from retest.operations.project import Project
from tests.browser import is_dark, luminance, style
from tests.reports.rig import HOSTILE, bakery, hostile, lapsing, result, run


@pytest.fixture
def visit(open_file, tmp_path):
    """Opens a project's report."""
    file = tmp_path / "report.html"

    def open_report(repo, anchor="", **options):
        if not file.exists():
            assert repo.retest("report", "-o", file).code == 0
        return open_file(file, anchor, **options)

    return open_report


def shown(page):
    return page.locator(".rule:visible").evaluate_all("rules => rules.map(rule => rule.id)")


def test_what_needs_review_comes_first_and_open_even_with_scripts_off(repo, visit):
    page = visit(bakery(repo), java_script_enabled=False)
    expect(page.locator("h1")).to_have_text("1 of 6 rules needs review")
    assert shown(page) == ["migrate", "root", "prices", "cache", "force", "short"]
    obey, violate = page.locator("#migrate .arm").all_inner_texts()
    assert re.search("Obeying the rule.*sh both.sh.*migrated", obey, re.DOTALL)
    assert re.search("Breaking the rule.*sh seed.sh.*seeded anyway", violate, re.DOTALL)
    expect(page.locator("#migrate .timeline li")).to_contain_text(["2 times", "Holds"])
    expect(page.locator("aside")).to_contain_text("checkable without violation")
    expect(page.locator("form")).to_be_hidden()


@pytest.mark.docker
def test_a_real_experiment_shows_both_arms(repo, visit):
    repo.write(FILES).retest("run", "migrate-first")
    page = visit(repo, "#migrate-first")
    arms = page.locator("#migrate-first .arm")
    expect(arms.first).to_be_visible()
    expect(arms).to_contain_text(["seeded", "no such table: loaves"])


def test_a_decision_is_on_the_timeline(repo, visit):
    bakery(repo).retest("confirm", "migrate", "--note", "<b>still wanted</b>")
    latest = visit(repo, "#migrate").locator("section.kept .timeline li").first
    expect(latest).to_contain_text(re.compile("Confirmed by Test.*<b>still wanted</b>"))


def test_the_filters_combine_and_clear(repo, visit):
    page = visit(bakery(repo))
    page.locator(".tile.holding").click()
    page.locator(".tile.needs-review").press("Enter")
    assert shown(page) == ["migrate", "prices"]
    page.get_by_label("Kind").select_option("violation")
    assert shown(page) == ["migrate"]
    expect(page.locator("output")).to_have_text("Showing 1 of 6 rules.")
    page.get_by_text("Show all").click()
    assert len(shown(page)) == 6
    for words, ids in {"SEEDED anyway": ["migrate"], "overwrites": ["prices"], "zebra": []}.items():
        page.get_by_label("Search").fill(words)
        assert shown(page) == ids


def test_verified_untested_and_unverifiable_differ_without_colour(repo, visit):
    page = visit(bakery(repo))
    icons = [page.locator(f"#{id} summary use") for id in ("prices", "cache", "force")]
    shapes = {page.locator(f'[id="{use.get_attribute("href")[1:]}"]').inner_html() for use in icons}
    assert len(shapes) == 3
    assert style(page, "section.holding .rules", "borderStyle") == "solid"
    assert style(page, "section.untested .rules", "borderStyle") == "dashed"
    assert "repeating-linear-gradient" in style(page, "#force summary", "backgroundImage")
    expect(page.locator("#cache summary")).to_contain_text("never tested")
    expect(page.locator("#force summary")).to_contain_text("unverifiable by design")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_follows_the_systems_theme_legibly_and_can_be_switched(repo, visit, scheme):
    page = visit(bakery(repo), color_scheme=scheme)
    assert is_dark(page) == (scheme == "dark")
    ground = luminance(style(page, "body", "backgroundColor"))
    for text in ("h1", "footer", ".age", "#cache .tag", "#force .tag", ".outcome.holds"):
        low, high = sorted([ground, luminance(style(page, text, "color"))])
        assert (high + 0.05) / (low + 0.05) >= 4.5, text
    page.get_by_label("Light or dark").click()
    assert is_dark(page) == (scheme == "light")


def test_hostile_text_stays_text_and_fits_a_phone(repo, visit):
    # With the page's policy lifted, so that only the escaping is on trial.
    page = visit(hostile(repo), bypass_csp=True, viewport={"width": 320, "height": 2000})
    assert page.locator("#evil .text").inner_text() == HOSTILE
    assert f"::error::no\n{HOSTILE}" in page.locator("#evil samp").inner_text()
    assert page.evaluate("[window.hit, document.scripts.length, document.images.length]") == [
        None,
        1,
        0,
    ]
    edges = "parts => parts.map(part => part.getBoundingClientRect().right)"
    assert max(page.locator("body *").evaluate_all(edges)) <= 320


def test_printing_is_light_and_opens_all_that_needs_review(repo, visit):
    lapsing(repo, 7).retest("sweep")
    page = visit(repo, color_scheme="dark")
    page.evaluate(
        "addEventListener('beforeprint', () => window.printed = "
        "document.querySelectorAll('.rule[open]').length)"
    )
    assert page.pdf().startswith(b"%PDF")
    assert (page.evaluate("window.printed"), page.locator(".rule[open]").count()) == (7, 5)
    page.emulate_media(media="print")
    assert not is_dark(page)
    expect(page.locator("form")).to_be_hidden()


def test_a_thousand_rules_and_long_histories_make_a_small_page(repo, visit, tmp_path):
    with Project(lapsing(repo, 1000).root) as project:
        runs = (run("probe", "make", "a line of output\n" * 230),)
        flapping, rest = project.directives[:5], project.directives[5:]
        project.ledger.merge(result(rule, "holds", 0, runs=runs) for rule in rest)
        project.ledger.merge(
            result(rule, ("holds", "lapsed")[day % 2], day)
            for rule in flapping
            for day in range(1000)
        )
    page = visit(repo)
    assert (tmp_path / "report.html").stat().st_size < 2_500_000
    page.get_by_label("Search").fill("thing 999")
    assert shown(page) == ["r999"]
    expect(page.locator("#r0")).to_contain_text("992 earlier entries left out")


def test_false_claims_follow_what_needs_review_and_can_be_filtered(repo, visit):
    link = "See [the plan](<plan &amp; more.md>).\n\nSee [the menu](menu.md).\n"
    page = visit(bakery(repo).write({"docs/AGENTS.md": link}))
    assert page.locator("main h2").all_inner_texts()[:2] == ["Needs review 1", "False claims 2"]
    page.locator(".tile.false").click()
    expect(page.locator(".rule:visible")).to_have_count(2)
    page.get_by_label("Search").fill("menu")
    expect(page.locator(".rule:visible")).to_contain_text("docs/AGENTS.md:3")
