"""Bringing out of a sandbox what a command did to the project, for probes of files to see.

The two scripts run before and after it. They ask nothing of a back end but a shell.
"""

from base64 import b64decode

from retest.model.errors import CannotTell
from retest.sandbox.diagnosis import failure
from retest.sandbox.protocol import Ran

# A line for each path: what a write would change, a slash, and the path.
_LIST = (
    "find . -name .git -prune -o -name .retest -prune -o -type d -exec stat -c /%n {} + "
    r"-o \( -type f -o -type l \) -exec stat -L -c '%s %y %z/%n' {} + 2>/dev/null"
)
_NOTES = "/tmp/.retest-before"
_REMOVED = "-"

BEFORE = f"command -v stat base64 sort uniq cut >/dev/null || exit; {_LIST} >{_NOTES}; :"
# A line for each change: the new content, a space, and the path. An empty folder has no content.
AFTER = f"""
export LC_ALL=C
[ -s {_NOTES} ] || {{ echo "it removed {_NOTES}"; exit 1; }}
{_LIST} | sort - {_NOTES} | uniq -u | cut -d/ -f2- | sort -u | while IFS= read -r path; do
    if [ -f "$path" ]; then content=$(base64 <"$path") || exit
    elif [ -d "$path" ]; then content=; [ -z "$(ls -A "$path")" ] || continue
    elif [ -d "${{path%/*}}" ]; then content={_REMOVED}
    else continue
    fi
    printf %s $content; printf ' %s\\n' "$path"
done
"""


def changes_in(ran: Ran) -> dict[str, bytes | None]:
    """From the last of the scripts that ran, in the form that an Overlay takes."""
    unseen = "what `lapses_after` changed could not be read from the sandbox"
    if ran.exit_code != 0 or ran.hit:
        raise CannotTell(f"{unseen}: the listing {failure(ran)}")
    try:
        rows = (line.split(" ./", 1) for line in ran.output.split("\n")[:-1])
        return {p: None if data == _REMOVED else b64decode(data, validate=True) for data, p in rows}
    except ValueError:
        raise CannotTell(f"{unseen}: its listing is garbled") from None
