"""English with few of its small words is still English."""

import pytest

from retest.language.languages import ENGLISH, language_of


@pytest.mark.parametrize(
    "text",
    [
        "Merge freeze until 2026-03-05 for the v5.8 release. Don't merge non-critical PRs.",
        "App merge freeze until 2026-03-05 for the v5 release. Don't merge non-critical PRs.",
        "Staging db read-only since 2026-01-12; use replica, no writes, ping infra oncall re perms",
        "Don't bump grpc past 1.62 - breaks arm64 wheels, protobuf codegen, nightly smoke jobs.",
        "pnpm workspace, turbo build cache, vitest unit tests, playwright e2e, biome lint + format",
        "Deploy window 14:00-16:00 EST Tue, 09:00 EST Thu. No hotfix deploys Fri.",
        "MIT license. MIT header per source file.",
        "Flaky: auth suite, redis timeout, kafka consumer lag. Retry twice, then skip. Owner: José",
        "rebase, squash merge, conventional commits, signed tags, semver, changelog entry per PR",
    ],
)
def test_it_is_english(text):
    assert language_of(text) is ENGLISH


@pytest.mark.parametrize(
    "text",
    [
        "Gebruik altijd een branch voor elke commit en test de code",
        "Fai sempre il merge del branch dopo la review e non fare push",
        "Selalu buat branch baru dan jangan commit ke main tanpa review",
        "Zawsze uruchom test przed commit i nie rob rebase bez zgody",
        "Kor alltid test innan du skapar en commit eller merge i main",
    ],
)
def test_borrowed_jargon_does_not_make_it_english(text):
    assert language_of(text) is not ENGLISH
