"""A user's service, and the timer that starts it."""

import re
import shlex

from retest.model.directive import digest
from retest.reports.schedules.job import HOUR, Job, Setup, minute_for

_SERVICE = """\
# {name}.service
# Write both units: retest schedule systemd -o ~/.config/systemd/user
# Read the results: journalctl --user -u {name}
[Unit]
Description=Re-test the agents' rules in {title}

[Service]
Type=oneshot
Nice=10
{environment}
ExecStart={command}
"""
_TIMER = """\
# {name}.timer
# Start it: systemctl --user enable --now {name}.timer
# Let it run while you are logged out: loginctl enable-linger
[Unit]
Description=Re-test the agents' rules in {title} every night

[Timer]
OnCalendar=*-*-* {hour:02}:{minute:02}:00
Persistent=true

[Install]
WantedBy=timers.target
"""


def systemd_setup(job: Job) -> Setup:
    title = "-".join(re.findall(r"[A-Za-z0-9]+", job.root.name))[:40] or "project"
    name = f"retest-{title}-{digest(str(job.root))[:6]}"
    settings = (_quoted(f"{variable}={value}") for variable, value in job.environment.items())
    service = _SERVICE.format(
        name=name,
        title=title,
        environment="\n".join(f"Environment={setting}" for setting in settings),
        command=_line(_both(job.replay, job.command) if job.replay else job.command),
    )
    timer = _TIMER.format(name=name, title=title, hour=HOUR, minute=minute_for(job.root))
    return Setup({f"{name}.service": service, f"{name}.timer": timer})


def _both(first: list[str], second: list[str]) -> list[str]:
    """Either fails the unit. systemd itself would not start the second after a failure."""
    script = f"{shlex.join(first)}; first=$?; {shlex.join(second)} && exit $first"
    return ["/bin/sh", "-c", script]


def _line(command: list[str]) -> str:
    if re.search(r"""["'\\$*?[]""", command[0]):  # systemd allows these only in arguments
        command = ["/bin/sh", "-c", 'exec "$@"', "sh", *command]
    return " ".join(_quoted(word).replace("$", "$$") for word in command)


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w/.:=+,-]+", word):
        return word
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
