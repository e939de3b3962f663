"""A crontab entry."""

import shlex

from retest.model.errors import RetestError
from retest.reports.schedules.job import HOUR, Job, Setup, minute_for

LONGEST_LINE = 990  # bytes; Debian's and macOS's cron stop at 1,000
_PIECE = 200  # characters, of up to four bytes each

_HEADER = """\
# A nightly sweep. It prints, and so cron mails, only when a rule's status changes.
# Install it: (crontab -l; retest schedule cron) | crontab -
"""
_HEADER_WITH_REPLAY = """\
# A nightly replay and sweep. They print, and so cron mails, only at a new miss or a new status.
# Install it: (crontab -l; retest schedule cron --replay) | crontab -
"""


def cron_setup(job: Job) -> Setup:
    values = {name: _quoted(value) for name, value in job.environment.items()}
    settings: list[str] = []
    # If the line is too long, values move to lines of their own, under names that no other
    # job in the crontab will notice.
    for name in sorted(values, key=lambda name: len(values[name]), reverse=True):
        if len(_line(job, values).encode()) <= LONGEST_LINE:
            break
        parts = {f"RETEST_{name}_{n}": part for n, part in enumerate(_parts(job, name), 1)}
        settings += (f'{key}="{part}"' for key, part in parts.items())
        values[name] = '"' + "".join(f"${key}" for key in parts) + '"' if parts else values[name]
    line = _line(job, values)
    if len(line.encode()) > LONGEST_LINE:
        cause = f"the line would pass cron's limit of about {LONGEST_LINE:,} bytes"
        raise RetestError(f"{cause}; use shorter paths, or `retest schedule systemd`")
    header = _HEADER_WITH_REPLAY if job.replay else _HEADER
    return Setup({"retest.cron": header + "\n".join([*settings, line]) + "\n"})


def _line(job: Job, values: dict[str, str]) -> str:
    settings = " ".join(f"{name}={value}" for name, value in values.items())
    sweep, replay = (" ".join(map(_quoted, each)) for each in (job.command, job.replay or ()))
    work = f"export {settings}; {replay}; {sweep}" if replay else f"{settings} {sweep}".lstrip()
    return f"{minute_for(job.root)} {HOUR} * * * {work}"


def _parts(job: Job, name: str) -> list[str]:
    value = job.environment[name]
    if '"' in value:  # cron has no way to escape one in a setting
        return []
    return [value[start : start + _PIECE] for start in range(0, len(value), _PIECE)]


def _quoted(word: str) -> str:
    """For `sh`, by way of cron, which takes a bare % for the end of the command."""
    # Crons disagree about two backslashes running, so none is left next to another, or to a %.
    return shlex.quote(word).replace("\\", "\\''").replace("%", "\\%")
