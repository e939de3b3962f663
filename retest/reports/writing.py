"""The job behind `retest report`. It lays results out, so it stands above the other jobs."""

from pathlib import Path

from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.model.errors import RetestError
from retest.model.status import State
from retest.operations.census import Census
from retest.operations.job import NOBODY, JobResult, Listener, Location, Unread
from retest.operations.project import Project
from retest.reports.contents import Report, gather
from retest.store.folder import FOLDER, refuse_to_replace_records
from retest.system.text import write_atomically


class ReportResult(JobResult, frozen=True, kw_only=True):
    document: bytes  # empty if no format was asked for
    states: list[State]
    census: Census
    left_out: int
    headline: str
    personal_notice: str | None


def write_report(
    location: Location,
    format: str | None,
    output: Path | None = None,
    personal: bool = False,
    listener: Listener = NOBODY,
) -> ReportResult:
    """As html, markdown or sarif, saved to `output` if there is one. No format, no document."""
    with location.read(listener) as project:
        if output:
            _refuse_to_replace_input(project, output)
        contents = gather(project, personal=personal)
        text = _render(contents, format) if format else ""
        document = text.encode(errors="replace")  # a file's name need not be UTF-8
        if output and format:
            save_report(output, document)
        return ReportResult(
            document=document,
            states=contents.states,
            census=contents.census,
            left_out=contents.left_out,
            headline=contents.headline,
            personal_notice=contents.personal_notice,
            unread=Unread.of(project),
            exit_code=2 if project.problems else 0,
        )


def _render(contents: Report, format: str) -> str:
    if format == "html":
        from retest.reports.page import html_report

        return html_report(contents)
    if format == "sarif":
        from retest.reports.sarif import sarif_report

        return sarif_report(contents)
    from retest.reports.markdown import markdown_report

    return markdown_report(contents)


def _refuse_to_replace_input(project: Project, output: Path) -> None:
    inputs = {
        project.root / name for name in (SHARED_FILE, LOCAL_FILE, *project.rulebook.documents)
    }
    refuse_to_replace_records(output)
    target = output.resolve()
    # Such as an export, or a copy of the ledger, that was put beside it.
    stored = target.parent == project.root / FOLDER and target.name.startswith(("evid", "decis"))
    if target in inputs or stored:
        raise RetestError(f"the report is made from {output}, and won't replace it; name another")


def save_report(output: Path, data: bytes) -> None:
    try:
        if output.exists() and not output.is_file():  # a pipe, or /dev/stdout
            output.write_bytes(data)
        else:
            write_atomically(output, data)
    except OSError as error:
        raise RetestError(f"{output} can't be written: {error.strerror}") from None
