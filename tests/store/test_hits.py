"""The hook's log."""

from concurrent.futures import ProcessPoolExecutor

from retest.model.guard import Guard
from retest.store import hits
from retest.store.hits import Done, Hit
from retest.system.places import user_data


def hit(number, **fields):
    return Hit(time=number, done=Done.REFUSED, directive="rule", call=f"call-{number}", **fields)


def test_hooks_that_write_at_once_lose_and_repeat_nothing(tmp_path):
    batches = [[hit(number // 2)] for number in range(80)]
    with ProcessPoolExecutor(4) as pool:
        list(pool.map(hits.append, [tmp_path] * len(batches), batches))
    assert sorted(each.time for each in hits.read(tmp_path).hits) == list(range(40))


def test_it_is_bounded_and_says_from_when_it_is_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(hits, "LARGEST", 2000)
    for number in range(1, 101):
        hits.append(tmp_path, [hit(number)])
    log = hits.read(tmp_path)
    assert [each.time for each in log.hits] == list(range(int(log.whole_since), 101))
    assert (log.whole_since > 80, log.unread) == (True, 0)


def test_a_torn_line_or_a_later_format_is_counted_and_costs_no_other(tmp_path):
    hits.append(tmp_path, [hit(1, session="\ud800" * 10_000), hit(2, version=2)])
    (file,) = user_data().glob("hits/*/log.jsonl")
    file.write_bytes(file.read_bytes() + b'{"time": 3, "do')
    hits.append(tmp_path, [hit(4)])
    log = hits.read(tmp_path)
    assert ([each.time for each in log.hits], log.unread) == ([1, 4], 2)
    assert file.stat().st_size < 1000


def test_a_guard_is_dated_anew_only_when_it_changes(tmp_path):
    same, old, new = (hits.guard_key("rule", Guard(runs=each)) for each in ("a", "b", "c"))
    hits.note_armed(tmp_path, [same, old])
    first = hits.armed_since(tmp_path)
    hits.note_armed(tmp_path, [same, new])
    second = hits.armed_since(tmp_path)
    assert (list(second), second[same]) == ([same, new], first[same])
    assert second[new] > first[old]
