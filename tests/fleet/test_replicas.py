from contextlib import ExitStack, closing
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from retest.model.evidence import Evidence, Method, Outcome
from retest.store.ledger import Ledger
from retest.store.replicas import holdings_of, records_after, starts_with, take_records
from retest.system.stamps import new_id


def record():
    return Evidence(
        id=new_id(),
        time=datetime(2026, 1, 1, tzinfo=UTC),
        directive="a",
        fingerprint="f",
        method=Method.PREDICATE,
        outcome=Outcome.HOLDS,
        detail="",
        machine="m",
    )


# Which worker a visit goes to, how many records it makes, and how often its reply arrives.
visits = st.tuples(st.integers(0, 2), st.integers(0, 3), st.integers(0, 2))


@settings(max_examples=30)
@given(st.lists(visits, max_size=8))
def test_replies_may_be_lost_or_repeated_and_no_record_is(tmp_path_factory, visits):
    with ExitStack() as stack:
        client, *workers = (
            stack.enter_context(closing(Ledger(tmp_path_factory.mktemp("ledger"))))
            for _ in range(4)
        )
        made, in_step = [], None
        for number, count, arrivals in [*visits, (0, 0, 1), (1, 0, 1), (2, 0, 1)]:
            worker, holdings = workers[number], holdings_of(client)
            is_behind = not starts_with(worker, holdings)
            assert not (is_behind and worker is in_step)
            if is_behind:
                take_records(worker, records_after(client), "the client")
            for new in (record() for _ in range(count)):
                worker.append(new)
                made.append(new.id)
            reply = records_after(worker, holdings.count if starts_with(worker, holdings) else 0)
            assert worker is not in_step or reply.count(b"\n") == count
            for _ in range(arrivals):
                take_records(client, reply, "a worker")
            in_step = worker if arrivals else None
        assert sorted(client.ids()) == sorted(made)
