"""The report as one HTML page, which fetches nothing and can be read with scripts off."""

import base64
import functools
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import jinja2
from markupsafe import Markup

from retest import __version__
from retest.config.editing import entry_text
from retest.model.directive import Directive
from retest.model.evidence import Evidence, Outcome, Run
from retest.model.output import printable
from retest.model.status import State
from retest.model.units import counted, percent
from retest.reports import key_evidence, wording
from retest.reports.contents import Report
from retest.reports.flags import MEND_OR_SILENCE, remedies
from retest.reports.prose import pieces
from retest.reports.timeline import MARKS, Timeline, timeline

TEMPLATES = Path(__file__).with_name("templates")

# A mark's top and height. It rises for holds and drops for lapsed, so colour is not needed.
_MARK_SHAPES = {Outcome.HOLDS: (1, 9), Outcome.LAPSED: (12, 9), Outcome.INCONCLUSIVE: (9, 4)}
_MARK_PITCH = 6


def html_report(report: Report) -> str:
    title = f"{report.project.root.name}: {report.headline}"
    return whole_page(title, report_body(report), scripts=["report.js"])


def report_body(report: Report) -> Markup:
    def timeline_of(state: State) -> Timeline:
        return timeline(report.project.ledger.history(state.directive.id), state.decisions)

    files = {_file(state.directive) for state in report.states}
    files |= {finding.path for finding in report.false_claims}
    return render(
        "report.html",
        report=report,
        groups=[(status, report.having(status)) for status in wording.DISPLAY_ORDER],
        files=sorted(files),
        ages={lapse.directive: lapse.age for lapse in report.census.lapses},
        timeline_of=timeline_of,
    )


def whole_page(title: str, body: Markup, scripts: Sequence[str], styles: Sequence[str] = ()) -> str:
    """`scripts` and `styles` name files in `templates`, to follow those that every page has."""
    style, script = _joined("page.css", *styles), _joined("page.js", *scripts)
    # Should any text ever escape its escaping, the browser will still neither run nor fetch it.
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    page = render("page.html", title=title, body=body, style=style, script=script, policy=policy)
    return str(page)


def render(template: str, **values: object) -> Markup:
    return Markup(_environment().get_template(template).render(values))


def _joined(*names: str) -> Markup:
    return Markup("\n".join((TEMPLATES / name).read_text("utf-8") for name in names))


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "prose": _prose,
        "day": lambda time: _in_utc(time, "%Y-%m-%d"),
        "minute": lambda time: _in_utc(time, "%Y-%m-%d %H:%M UTC"),
        "number": "{:,}".format,
        "counted": counted,
        "percent": percent,
        "file": _file,
        "written_check": _written_check,
        "arms": _arms,
        "strokes": _strokes,
        "remedies": remedies,
        "telling_records": key_evidence.telling_records,
        "ending": key_evidence.ending,
        "last_lines": key_evidence.last_lines,
        "authorship": wording.authorship,
        "live_guards": wording.live_guards,
        "meaning": wording.meaning,
        "provenance": wording.provenance,
        "kind_in_words": wording.kind_in_words,
    }
    environment.globals["version"] = __version__
    environment.globals["dispute"] = key_evidence.DISPUTE
    environment.globals["mend_or_silence"] = MEND_OR_SILENCE
    return environment


def _printable(value: object) -> object:
    return printable(value) if type(value) is str else value


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _prose(text: str) -> Markup:
    parts = []
    for words, is_code, is_strong in pieces(text):
        part = Markup("<code>{}</code>" if is_code else "{}").format(words)
        parts.append(Markup("<strong>{}</strong>").format(part) if is_strong else part)
    return Markup().join(parts)


def _in_utc(time: datetime, layout: str) -> str:
    return time.astimezone(UTC).strftime(layout)


def _file(directive: Directive) -> str:
    return directive.source.path if directive.source else directive.declared_in or ""


def _written_check(directive: Directive) -> str:
    return entry_text(directive.id, directive.check.written()).partition("\n")[2].strip()


def _arms(record: Evidence) -> dict[str, list[Run]]:
    """The runs by arm: `violate: verify` is a part of `violate`."""
    arms = defaultdict(list)
    for run in key_evidence.telling_runs(record):
        arms[run.label.partition(":")[0]].append(run)
    return dict(arms)


def _strokes(marks: list[Outcome]) -> dict[Outcome, str]:
    """An SVG path for each outcome, with the latest result at the right."""
    paths: dict[Outcome, str] = defaultdict(str)
    for slot, outcome in enumerate(marks, MARKS - len(marks)):
        top, height = _MARK_SHAPES[outcome]
        paths[outcome] += f"M{slot * _MARK_PITCH + 3} {top}v{height}"
    return dict(paths)
