"""The evidence worth showing in full."""

from retest.model.evidence import Evidence, Run
from retest.model.excerpts import telling_lines
from retest.model.status import State
from retest.model.units import counted, format_duration

DISPUTE = "Machines disagree, so the rule may still be needed where it holds."
_AVERAGE_LINE = 120  # characters


def telling_records(state: State) -> list[Evidence]:
    """The records that the status rests on, open lapses first."""
    records = [*(lapse.evidence for lapse in state.lapses), state.latest, *state.results]
    return list({record.id: record for record in records if record}.values())


def telling_runs(record: Evidence) -> list[Run]:
    """Of several trials of one command, the last speaks for all."""
    return list({(run.label, run.command): run for run in record.runs}.values())


def ending(run: Run) -> str:
    """Such as `exit 1, 2.5s`."""
    how = "stopped" if run.exit_code is None else f"exit {run.exit_code}"
    return f"{how}, {format_duration(run.seconds)}"


def last_lines(output: str, count: int) -> str:
    """The end of some output, after the earlier lines that say what went wrong."""
    output = output.strip("\n")
    end = "\n".join(output.split("\n")[-count:])[-count * _AVERAGE_LINE :]
    cut = len(output) - len(end)
    if not cut:
        return end
    lines = output.split("\n")
    earlier = (place for place in telling_lines(lines, count // 2) if place < len(lines) - count)
    kept = [lines[place][: 2 * _AVERAGE_LINE] for place in earlier]
    left_out = counted(cut - sum(map(len, kept)), "earlier character")
    return "\n".join([*kept, f"… {left_out} left out", end])
