import base64
import re
import zlib

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from retest.reports.fleet import fleet_page
from tests.browser import is_dark, luminance, style
from tests.fleet.page_rig import PASTED, UNCHECKED, failed, fleet_of, service, swept, varied_service
from tests.reports.rig import HOSTILE, hostile
from tests.support import Repo

MIGRATE = PASTED["migrate"][0]
CLIENT = PASTED["client"][0]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "fleet.html"


@pytest.fixture
def visit(open_file, file):
    def open_fleet(projects, anchor="", **options):
        file.write_text(fleet_page(fleet_of(*projects)), "utf-8")
        return open_file(file, anchor, **options)

    return open_fleet


@pytest.fixture
def projects(tmp_path):
    broken_link = {"api/AGENTS.md": "See [the runbook](runbook.md).\n"}
    respelt = ["Always **migrate**\n  before you seed", CLIENT]
    return [
        swept(service(tmp_path / "cart", lapsed=["migrate"], files=broken_link, days=9)),
        swept(service(tmp_path / "billing", lapsed=["migrate", "proxy"], days=40)),
        swept(service(tmp_path / "search", holds=["migrate"], unchecked=[CLIENT])),
        swept(service(tmp_path / "mail", unchecked=respelt)),
        swept(service(tmp_path / "empty")),
        failed("legacy", "it can't be cloned"),
    ]


def section(page, name):
    return page.locator(f'[id=":{name}"]')


def listed(page):
    names = "cells => cells.map(cell => cell.firstChild.textContent.trim())"
    return page.locator(".projects tbody tr:not([hidden]) th").evaluate_all(names)


def everything_in(html):
    packed = re.findall(r'<script type="text/plain"[^>]*>([^<]*)', html)
    return html + "".join(zlib.decompress(base64.b64decode(each)).decode() for each in packed)


def headline(*projects):
    return re.search("<h1>(.*)</h1>", fleet_page(fleet_of(*projects)))[1]


def test_a_pasted_rule_is_one_item_that_says_how_it_fares_where_with_scripts_off(projects, visit):
    page = visit(projects, java_script_enabled=False)
    expect(page.locator("h1")).to_have_text("2 rules need review, in 2 of 6 repositories")
    items = section(page, "review").locator(".rule")
    expect(items.locator(".text")).to_have_text([MIGRATE, PASTED["proxy"][0]])
    expect(items.first.locator("summary")).to_contain_text("oldest lapse 40 days ago")
    items.first.locator("summary").press("Enter")
    fates = ["Needs review in 2", "Still holds in 1", "No check in 1"]
    expect(items.first.locator("dt")).to_have_text(fates)
    lapsed, holds, unchecked = items.first.locator("dd").all_inner_texts()
    assert re.search("billing.*40 days ago.*cart.*9 days ago", lapsed, re.DOTALL)
    assert (holds, unchecked) == ("search", "mail")
    expect(section(page, "false")).to_contain_text("runbook.md")
    expect(section(page, "not-swept").locator(".rule")).to_have_text("legacy it can't be cloned")
    expect(section(page, "unchecked").locator(".text")).to_have_text([CLIENT.replace("`", "")])
    assert len(listed(page)) == 6
    expect(page.locator("form")).to_be_hidden()


def test_what_is_new_since_the_last_run_is_marked_and_comes_first(projects, visit):
    cart, billing, *_ = projects
    proxy = [state for state in billing.states if state.directive.id == "proxy"]
    page = visit([replace(cart, new_claims=cart.false_claims), replace(billing, changed=proxy)])
    expect(section(page, "review").locator(".text")).to_have_text([PASTED["proxy"][0], MIGRATE])
    expect(page.locator("summary:has(.new) .text")).to_have_text([PASTED["proxy"][0], "runbook.md"])
    page = visit([replace(cart, changed=cart.states), billing])
    expect(page.locator("summary .new")).to_have_text(["new in 1"])
    expect(page.locator(".places li:has(.new) a")).to_have_text(["cart"])


def test_copies_in_one_project_count_once_and_other_words_stay_apart(tmp_path, visit):
    twice = {"api/AGENTS.md": f"- {CLIENT}\n"}
    alone = swept(service(tmp_path / "a", unchecked=[CLIENT], files=twice))
    other = swept(service(tmp_path / "b", unchecked=[CLIENT.replace("Never", "Do not")]))
    expect(section(visit([alone, other]), "unchecked")).to_have_count(0)
    page = visit([alone, other, replace(alone, name="c")])
    expect(section(page, "unchecked").locator(".tag")).to_have_text(["2 repositories"])


def test_the_share_with_a_check_is_of_rules_and_the_rest_is_counted(tmp_path, visit):
    claim = '[claim.api]\ntext = "There is a client"\nholds_while = { exists = "api/client.ts" }'
    some = service(tmp_path / "some", holds=["client", "proxy"], unchecked=UNCHECKED)
    page = visit(
        [
            swept(some, most=1),
            swept(service(tmp_path / "claims", files={"retest.toml": claim})),
            failed("gone", "no such folder"),
        ]
    )
    expect(page.locator(".tile", has_text="with a check")).to_contain_text("40%")
    expect(page.locator(".lede")).to_have_text(
        "Swept 2 of 3 repositories, of which 1 has no rules. "
        "This run tried 2 checks, and left 1 for later."
    )
    for words in (
        "1 holding",
        "1 never tested",
        "1 repository that was not swept, 1 written claim",
    ):
        expect(page.locator("aside")).to_contain_text(words)
    rows = ["gone not swept", "claims 0 0 0 no rules", "some 1 left for later 0 0 5 40%"]
    assert [
        " ".join(row.split()) for row in page.locator("main tbody tr").all_inner_texts()
    ] == rows


def test_the_headline_is_calm_only_when_all_was_swept_and_something_was_tested(tmp_path):
    holding = swept(service(tmp_path / "a", holds=["client"]))
    unchecked = swept(service(tmp_path / "b", unchecked=UNCHECKED))
    faulty = swept(service(tmp_path / "c", files={"retest.toml": "[retest]\nzebra = 1"}))
    assert headline() == "No rules to report"
    assert headline(unchecked) == "No rule has been tested yet"
    assert headline(holding, unchecked) == "No rule needs review"
    assert headline(holding, failed("d", "gone")) == "1 of 2 repositories could not be swept"
    assert headline(holding, faulty) == "1 of 2 repositories could not be read in full"
    assert headline(replace(holding, report=b"\x80")) == "1 of 1 repository could not be swept"


def test_what_is_personal_or_secret_is_nowhere_in_the_file(tmp_path):
    repo = service(tmp_path / "a", lapsed=["migrate"])
    entry = '[directive.z]\nrule = "Never feed the zebra."\nholds_while = { exists = "no" }'
    notes = "See [the plan](zebra.md).\n"
    repo.write({"retest.local.toml": f"[retest]\nzebra = 1\n{entry}", "CLAUDE.local.md": notes})
    result = swept(repo)
    assert "zebra" in result.error
    assert any("zebra" in state.directive.rule for state in result.states)
    html = fleet_page(fleet_of(result, failed("b", "https://me:zebra@example.invalid is gone")))
    assert "retest confirm migrate" in everything_in(html)
    assert "zebra" not in everything_in(html)
    assert "1 personal rule, 1 personal false claim" in html
    assert "Swept in part" in html


def test_a_failure_after_the_sweep_is_shown_beside_its_results(tmp_path):
    result = replace(swept(service(tmp_path / "a", lapsed=["migrate"])), error="the disk is full")
    assert headline(result) == "1 rule needs review, in 1 of 1 repository"
    assert "the disk is full" in fleet_page(fleet_of(result))


def test_a_projects_own_report_is_a_click_away_and_back_returns(projects, visit, open_file, file):
    page = visit(projects, viewport={"width": 1200, "height": 500})
    page.get_by_label("Search repositories").fill("bill")
    link = page.locator(".projects").get_by_text("billing")
    link.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    assert scrolled
    for go_back in (page.go_back, page.locator(".back").click):
        link.press("Enter")
        expect(page.locator("h1")).to_have_text("2 of 2 rules need review")
        expect(page).to_have_title("billing: 2 of 2 rules need review")
        page.get_by_label("Search").fill("proxy")
        expect(page.locator(".rule:visible")).to_have_count(1)
        go_back()
        expect(link).to_be_focused()
        assert (listed(page), page.evaluate("scrollY")) == (["billing"], scrolled)

    item = section(page, "review").locator(".rule").first
    item.locator("summary").click()
    item.get_by_role("link", name="search").click()
    expect(page.locator("#migrate .record")).to_be_visible()
    shared = open_file(file, "#" + page.url.partition("#")[2])
    expect(shared.locator(".masthead b")).to_have_text("search")
    expect(shared.locator("#migrate .record")).to_be_visible()


def test_a_link_to_a_project_with_no_report_says_so(visit):
    page = visit([failed("legacy", "gone")], "#project=legacy")
    expect(section(page, "missing")).to_have_text("This page has no report for legacy.")


def test_the_table_is_filtered_and_sorted(projects, visit):
    page = visit(projects)
    assert listed(page) == ["billing", "cart", "legacy", "empty", "mail", "search"]
    for trait, names in {"no-check": ["mail"], "needs-review": ["billing", "cart"]}.items():
        page.get_by_label("Show", exact=True).select_option(trait)
        assert listed(page) == names
    page.get_by_label("Search repositories").fill("CAR")
    expect(page.locator("output")).to_have_text("Showing 1 of 6 repositories.")
    page.get_by_text("Show all").click()
    page.get_by_role("button", name="With a check").click()
    assert listed(page) == ["billing", "cart", "search", "mail", "legacy", "empty"]
    page.get_by_role("button", name="With a check").click()
    assert listed(page) == ["mail", "search", "billing", "cart", "legacy", "empty"]
    page.get_by_role("button", name="Repository").click()
    assert listed(page) == sorted(project.name for project in projects)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_legible_in_both_themes_and_a_report_keeps_the_choice(projects, visit, scheme):
    page = visit(projects, color_scheme=scheme)
    assert is_dark(page) == (scheme == "dark")
    ground = luminance(style(page, "body", "backgroundColor"))
    for text in (".lede", ".age >> nth=0", "td.inconclusive", "td.lapsed >> nth=0"):
        low, high = sorted([ground, luminance(style(page, text, "color"))])
        assert (high + 0.05) / (low + 0.05) >= 4.5, text
    page.get_by_label("Light or dark").click()
    page.locator(".projects").get_by_text("mail").click()
    expect(page.locator(".back")).to_be_visible()
    assert is_dark(page) == (scheme == "light")


def test_hostile_text_stays_text_and_fits_a_phone(tmp_path, visit):
    name = f"\"'{HOSTILE}&rule=a+b#é"
    evil = swept(hostile(Repo(tmp_path / "evil")), name, most=0)
    projects = [evil, replace(evil, name="not utf-8 \udcff"), failed(HOSTILE, HOSTILE)]
    # With the page's policy lifted, so that only the escaping is on trial.
    page = visit(projects, bypass_csp=True, viewport={"width": 320, "height": 2000})

    def assert_harmless():
        harm = "[window.hit, document.images.length, document.querySelector('a[href^=http]')]"
        assert page.evaluate(harm) == [None, 0, None]
        assert page.evaluate("document.documentElement.scrollWidth") <= 320

    section(page, "review").locator("summary").click()
    assert section(page, "review").locator(".text").inner_text() == HOSTILE
    expect(section(page, "not-swept").locator(".text, .seen")).to_have_text([HOSTILE] * 2)
    assert_harmless()
    page.locator(".places a").first.click()
    expect(page.locator(".masthead b")).to_have_text(name)
    assert page.locator("#evil .text").inner_text() == HOSTILE
    assert_harmless()
    page.get_by_role("link", name="Census").click()
    expect(page.locator("aside")).to_be_in_viewport()
    page.go_back()
    page.locator(".projects").get_by_text("not utf-8").click()
    expect(page.locator("#evil")).to_be_visible()


def test_five_hundred_projects_make_a_page_of_modest_size(tmp_path, visit, file):
    sizes = enumerate([10, 30, 60, 100, 250])
    real = [swept(varied_service(tmp_path / f"s{seed}", seed, size)) for seed, size in sizes]
    projects = [replace(real[n % len(real)], name=f"team/service-{n}") for n in range(480)]
    projects += [failed(f"old/service-{n}", "it can't be cloned") for n in range(20)]
    page = visit(projects)
    rules = sum(len(project.states) for project in projects)
    waiting = sum(project.exit_code == 1 for project in projects)
    assert rules > 40_000
    assert file.stat().st_size < 6_000_000
    assert page.evaluate("document.querySelectorAll('*').length") < 20_000
    expect(page.locator("h1")).to_contain_text(f"in {waiting} of 500 repositories")
    expect(page.locator("aside")).to_contain_text(f"Of {rules:,} rules")
    expect(section(page, "not-swept").locator(".rule:visible")).to_have_count(5)
    section(page, "not-swept").get_by_text("15 more").click()
    expect(section(page, "not-swept").locator(".rule:visible")).to_have_count(20)
    assert len(listed(page)) == 500
    page.get_by_label("Search repositories").fill("service-479")
    page.locator(".projects a:visible").click()
    expect(page.locator(".masthead b")).to_have_text("team/service-479")
    expect(page.locator("details.rule")).to_have_count(len(projects[479].states))
