"""Writing entries and reading back their evidence."""

from retest.config.editing import entry_text


def declare(repo, extra="", **entries):
    tables = (entry_text(id, {"rule": f"Rule {id}."} | keys) for id, keys in entries.items())
    return repo.write({"retest.toml": "\n".join([*tables, extra]).encode()})


def retested(repo, *arguments, env=None):
    (evidence,) = repo.retest("run", *arguments, "--json", env=env).json["evidence"]
    return evidence


def swept(repo, *arguments, env=None):
    evidence = repo.retest("sweep", *arguments, "--json", env=env).json["evidence"]
    return {record["directive"]: record for record in evidence}
