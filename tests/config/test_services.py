"""`[service.NAME]`, and the entries that name one."""

import pytest

from retest.config.loading import load_config
from retest.model.directive import digest
from retest.repo.files import WorkTree

DB = '[service.db]\nstart = "serve"\nready = "ask"\n'
USER = '[directive.user]\nrule = "A."\nholds_while = "look"\nservices = ["db"]\n'
OTHER = '[directive.other]\nrule = "A."\nholds_while = "look"\n'


def loaded(repo, text, local=""):
    repo.write({"retest.toml": text, "retest.local.toml": local})
    config = load_config(WorkTree(repo.root))
    return {entry.directive.id: entry.directive for entry in config.entries}, config.problems


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (USER, '4: there is no service named "db"; add [service.NAME] to retest.toml'),
        (
            DB + USER.replace('"db"', '"dbs"'),
            '7: there is no service named "dbs"; did you mean `db`',
        ),
        (
            DB + USER.replace('["db"]', '"db"'),
            '7: `services` is the string "db"; it must be a list',
        ),
        (DB + USER + "on_host = true\n", "7: `services` run in a sandbox, which `on_host` leaves"),
        (DB.replace('ready = "ask"\n', "") + USER, "1: `ready` is missing"),
        (DB.replace('"serve"', '" "') + USER, "2: `start` is empty"),
        (DB.replace('"ask"', "5432") + USER, "3: `ready` is the number 5432"),
        (DB + 'name = "x"\n' + USER, "4: unknown key `name`; use one of start, ready"),
        (DB.replace('"ask"', '"ask') + USER, "3: not valid TOML"),
        (DB.replace(".db", "") + USER, "2: this service has no name"),
        (DB.replace("db", '"d b"') + USER, '1: "d b" can\'t name a service'),
        (DB.replace("service", "services") + USER, "1: unknown table or key `services`; did you"),
    ],
)
def test_a_fault_is_placed_and_costs_only_the_entries_that_need_the_service(repo, text, said):
    directives, problems = loaded(repo, text + OTHER)
    assert str(problems[0]).startswith(f"retest.toml:{said}")
    assert (directives["user"].testable, directives["other"].testable) == (False, True)


def test_a_fingerprint_has_what_its_own_services_run_and_nothing_else(repo):
    def fingerprints(text, local=""):
        directives, problems = loaded(repo, text + OTHER, local)
        assert problems == ()
        assert directives["other"].fingerprint == digest(["A.", {"holds_while": "look"}])
        return directives["user"].fingerprint

    usual = fingerprints(DB + USER)
    assert fingerprints((DB + USER).replace("db", "store")) == usual
    assert fingerprints(DB + USER + DB.replace("db", "unused")) == usual
    assert fingerprints(DB.replace("ask", "ping") + USER) != usual
    assert fingerprints(DB + USER, local='[service.db]\nstart = "serve --fast"\n') != usual
    assert fingerprints(DB + USER.replace('["db"]', "[]")) == digest(
        ["A.", {"holds_while": "look"}]
    )


def test_a_claim_may_name_a_service(repo):
    directives, _ = loaded(repo, DB + USER.replace("directive", "claim").replace("rule", "text"))
    assert directives["user"].check.written() == {"holds_while": "look", "services": ["db"]}
