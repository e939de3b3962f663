import json

import pytest

from tests.derived.looking import facts


def package(*names):
    return {"package.json": json.dumps({"dependencies": dict.fromkeys(names, "1")})}


def results(repo):
    return {each.result for each in facts(repo)}


@pytest.mark.parametrize(
    ("text", "name", "code"),
    [
        ("- Tailwind CSS for styling", "tailwindcss", "// tailwindcss did this for us"),
        ("Pages are routed by React Router.", "react-router-dom", "export const router = 1"),
        ("- **date-fns**: dates", "date-fns", "const date = 1"),
        ("Icons come from @acme/icons.", "@acme/icons", "const icons = []"),
        ("Validation: Zod", "zod", 'log("checked by Zod before saving")'),
    ],
)
def test_a_library_is_false_once_only_words_recall_it(repo, text, name, code):
    repo.commit({"AGENTS.md": text, **package(name)})
    assert results(repo) == {"true"}
    repo.commit({**package(), "src/a.ts": code, "vendor/b.js": f'require("{name}")'})
    [found] = facts(repo)
    assert found.fails
    assert found.detail.startswith(f"{name} was a dependency")


@pytest.mark.parametrize(
    ("text", "name", "change"),
    [
        ("Animation: Framer Motion", "framer-motion", package("motion")),
        ("Cache: Redis", "redis", package("ioredis")),
        ("Styling: Tailwind CSS", "tailwindcss", package("@tailwindcss/vite")),
        ("Styling: Tailwind", "tailwindcss", {"a.html": '<script src="//cdn.tailwindcss.com">'}),
        ("Dates: date-fns", "date-fns", {"a.ts": 'import { add } from "date-fns/add"'}),
        ("Payments: Stripe", "stripe", {"a.ts": "const client = Stripe(key)"}),
        ("- `prisma`: how we migrate", "prisma", {".agents/skills/prisma/SKILL.md": ""}),
        ("We no longer use Tailwind CSS.", "tailwindcss", {}),
    ],
)
def test_a_library_that_may_still_be_used_is_not_false(repo, text, name, change):
    repo.commit({"AGENTS.md": text, **package(name)})
    repo.commit(package() | change)
    assert "false" not in results(repo)


def test_a_library_that_was_only_ever_planned_is_not_false(repo):
    repo.commit({"AGENTS.md": "Styling: Tailwind CSS", **package()})
    repo.commit(package("vue"))
    assert results(repo) == set()


def test_a_library_may_be_named_before_it_is_added(repo):
    repo.commit({"AGENTS.md": "Styling: Tailwind CSS\n", **package()})
    repo.commit({"AGENTS.md": "Styling: Tailwind CSS\n\nBe brief.\n", **package("tailwindcss")})
    repo.commit(package())
    assert results(repo) == {"false"}


def test_words_that_were_written_after_it_left_are_not_false(repo):
    repo.commit({"AGENTS.md": "Le serveur utilise Express.", **package("express")})
    repo.commit({"AGENTS.md": "On se passe du framework Express.", **package()})
    assert results(repo) == set()
