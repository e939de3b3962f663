"""How far a check reaches past the default sandbox, and whether the user has allowed that."""

import os
from enum import StrEnum
from functools import cached_property

import msgspec
from msgspec import Struct

from retest.checks.code_digest import TrackedCode
from retest.checks.hidden_paths import outside_paths, secrets_read
from retest.model.config import Config, Profile, is_entry_file
from retest.model.directive import Directive, digest
from retest.model.errors import CannotTell
from retest.model.evidence import Method
from retest.model.issue import Address
from retest.probes import Issue
from retest.repo.files import OutsideProject, Secret, WorkTree
from retest.sandbox import profiles
from retest.store.trust import Grant, Trust, file_subject
from retest.store.versions import keeps_versions
from retest.system.forges.servers import is_stranger

ON_HOST = "runs on the host itself, with your files, environment and network"


class Refusal(StrEnum):
    """Why a request is not allowed. Each value ends a sentence about the check."""

    NO_GRANT = "it is not trusted"
    TERMS_CHANGED = "its check or its sandbox has changed since it was trusted"
    OLD_COMMIT = "it was trusted without --any-commit"
    CODE_CHANGED = "the project's code has changed since it was trusted"
    BY_A_MODEL = "a check in the header of a model's note is never trusted; copy it to retest.toml"


class Request(Struct, frozen=True):
    """Something that a person can grant."""

    subject: str
    terms: str  # a digest of all that the grant covers
    commands: dict[str, str]  # by the key that holds each
    reach: tuple[str, ...]  # in words; empty if no trust is needed
    binds_code: bool  # the project's own code would get the reach
    by_a_model: bool = False  # it stands where the memory tool writes


def file_request(path: str, why: str = OutsideProject.why) -> Request:
    what = "whatever is in it" if os.path.isdir(path) else "it"
    reach = (f"{why}. With trust, {what} is read, and your decisions can edit it",)
    return Request(file_subject(path), path, {}, reach, binds_code=False)


def asking(address: Address) -> str:
    return f"asks {address.host}, which only the project names, about an issue"


class Permissions:
    def __init__(self, tree: WorkTree, config: Config, trust: Trust) -> None:
        self._tree = tree
        self._config = config
        self._trust = trust
        self._code = TrackedCode(tree)

    def sandbox_name(self, directive: Directive) -> str:
        return directive.check.sandbox or self._config.settings.sandbox

    def profile(self, name: str) -> Profile:
        if name not in self.profiles:
            raise CannotTell(f"there is no sandbox named {name}")
        profile = self.profiles[name]
        if profile is None:
            raise CannotTell(f"[sandbox.{name}] has a fault")
        return profile

    @cached_property
    def profiles(self) -> dict[str, Profile | None]:
        return {"host": Profile(), **profiles.bundled_profiles(), **self._config.sandboxes}

    def request(self, directive: Directive) -> Request:
        """All that a rule's check would need."""
        check = directive.check
        profile = self.profiles.get(self.sandbox_name(directive)) or Profile()
        commands = _commands(directive)
        outside = outside_paths(self._tree, directive)
        reach = []
        if check.has_command_probe:
            reach += [ON_HOST] if check.on_host else self.sandbox_reach(directive, Method.PREDICATE)
        if check.violation or check.lapses_after:
            reach += self.sandbox_reach(directive, Method.VIOLATION)
        reach += [f"reads {path}, outside the project" for path in outside]
        secrets = secrets_read(self._tree, directive)
        reach += [f"reads {path}, which {Secret.why}" for path in secrets]
        issues = (probe.address for probe in check.probes if isinstance(probe, Issue))
        reach += [asking(address) for address in issues if is_stranger(address)]
        if commands and profile.image:
            reach.append(f"pulls the image {profile.image}, if it is not here yet")
        if commands and profile.dockerfile:
            reach.append(f"builds {profile.dockerfile}, with the network")
        exposed = check.on_host or profiles.reach(profile)
        terms = [
            check.written(),
            msgspec.to_builtins(profile),
            outside + secrets,
            self._recipe(profile),
            *(service.written() for service in check.services),
        ]
        return Request(
            subject=_subject(directive),
            terms=digest(terms),
            commands=commands,
            reach=tuple(dict.fromkeys(reach)),
            binds_code=bool(commands and exposed),
            by_a_model=self._is_a_models(directive),
        )

    def sandbox_reach(self, directive: Directive, method: Method) -> list[str]:
        """The ways in which this method's sandbox would go past the default one."""
        violation = directive.check.violation
        fetches = method is Method.VIOLATION and violation and violation.fetch
        reach = profiles.reach(self.profiles.get(self.sandbox_name(directive)) or Profile())
        return [*reach, "uses the network in `fetch`"] if fetches else reach

    def credential_request(self) -> Request | None:
        command = self._config.audit.resolve_credential
        if command is None:
            return None
        commands = {"resolve_credential": command}
        return Request("credentials", digest(command), commands, (ON_HOST,), binds_code=True)

    def refusal(self, request: Request, old_commit: bool = False) -> Refusal | None:
        """Why a request is not allowed, or None if it is."""
        if request.by_a_model:
            return Refusal.BY_A_MODEL
        if self._trust.everything:
            return None
        grant = self._trust.grant_for(request.subject)
        if grant is None:
            return Refusal.NO_GRANT
        if grant.terms != request.terms:
            return Refusal.TERMS_CHANGED
        if grant.code and old_commit:
            return Refusal.OLD_COMMIT
        if grant.code and (
            grant.code != self._code.digest(request.commands.values())
            or grant.modes not in (None, self._code.modes)
        ):
            return Refusal.CODE_CHANGED
        return None

    def allows(self, directive: Directive, old_commit: bool = False) -> bool:
        granted = self._trust.everything or self._trust.grant_for(_subject(directive))
        return bool(granted) and self.refusal(self.request(directive), old_commit) is None

    def grant(self, request: Request, any_commit: bool = False) -> None:
        binds = request.binds_code and not any_commit
        code = self._code.digest(request.commands.values()) if binds else None
        self._trust.update(
            request.subject, Grant(request.terms, code, self._code.modes if binds else None)
        )

    def _is_a_models(self, directive: Directive) -> bool:
        if not directive.declared_in or is_entry_file(directive.declared_in):
            return False
        return any(map(keeps_versions, (self._tree.root / directive.declared_in).parents))

    def _recipe(self, profile: Profile) -> str | None:
        file = self._tree.root / (profile.dockerfile or "")
        return file.read_text(errors="replace") if file.is_file() else None


def _subject(directive: Directive) -> str:
    return f"directive:{directive.id}"


def _commands(directive: Directive) -> dict[str, str]:
    check = directive.check
    commands: dict[str, str | None] = {}
    for key, probes in (("only_if", check.only_if), ("holds_while", check.holds_while)):
        for number, probe in enumerate(probes, 1):
            label = f"{key} {number}" if len(probes) > 1 else key
            for branch, leaf in enumerate(probe.leaves, 1):
                commands[label if leaf is probe else f"{label}, any {branch}"] = leaf.command
    for key in ("fetch", "setup", "obey", "violate", "verify"):
        commands[key] = getattr(check.violation, key, None)
    commands["lapses_after"] = check.lapses_after
    given = {key: command for key, command in commands.items() if command}
    for service in check.services if given else ():
        given[f"service {service.name}"] = service.start
        given[f"service {service.name}: ready"] = service.ready
    return given
