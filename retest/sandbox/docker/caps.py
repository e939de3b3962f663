"""Reading a container's caps from inside it, since an engine may take one and not apply it."""

from shlex import quote

from retest.sandbox.box import Box
from retest.sandbox.channel import run_own_script
from retest.sandbox.plan import Plan
from retest.sandbox.protocol import Cap

_ROUNDING = 2**16  # a size goes up to whole pages
# Prints a cap and its value on each line, for either version of cgroups.
_SCRIPT = """(
show() {{ read -r value <"/sys/fs/cgroup/$2" && echo "$1 $value"; }}
show memory memory.max || show memory memory/memory.limit_in_bytes
show processes pids.max || show processes pids/pids.max
for folder in {folders}; do
    [ ! -w "$folder" ] || df -Pk "$folder" | {{ read -r _; read -r _ size _; echo "disk $size"; }}
done
) 2>/dev/null"""


def unenforced_in(box: Box, plan: Plan) -> tuple[Cap, ...]:
    """The caps that can't be seen to be in force."""
    folders = (str(plan.workdir), plan.environment["HOME"], "/tmp", "/var/tmp", "/run", "/dev/shm")
    printed = run_own_script(box, _SCRIPT.format(folders=" ".join(map(quote, folders))))
    seen = [line.partition(" ") for line in printed.decode(errors="replace").splitlines()]
    most = {
        Cap.MEMORY: plan.limits.memory + _ROUNDING,
        Cap.PROCESSES: plan.limits.processes,
        Cap.DISK: (plan.limits.disk + _ROUNDING) // 1024,
    }

    def is_in_force(cap: Cap) -> bool:
        values = [value for name, _, value in seen if name == cap]
        return bool(values) and all(each.isdecimal() and int(each) <= most[cap] for each in values)

    return tuple(cap for cap in most if not is_in_force(cap))
