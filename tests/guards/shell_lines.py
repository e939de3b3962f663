"""Random shell lines that run `git` and `rm`, write files, or only mention doing so.

Every branch in them is taken, since the matcher counts a branch either way.
"""

import shlex
from itertools import count

FILES = (".env", "notes.md", "../.env", "sub/.env")
_FLAGS = ("-f", "--force", "-uf", "-u", "--dry-run", "--force-with-lease", "origin", "a b", "push")
_WRAPPERS = ("X=1", "X='a b'", "env", "env -u Y X=1", "timeout 9", "command", "nice -n 1", "nohup")


class Lines:
    def __init__(self, random, programs):
        self._random, self._programs, self._numbers = random, programs, count()

    def line(self, depth=3):
        if not depth or self._random.random() < 0.15:
            return self._simple()
        return self._random.choice([self._joined, self._nested, self._nested, self._quoted])(depth)

    def _simple(self):
        pick = self._random.choice
        if self._random.random() < 0.2:
            file = self._spelt(pick(FILES))
            forms = ("echo x > {}", "echo x >>{}", ">{} echo x", "echo x | tee {}", "echo {} 2>&1")
            return pick(forms).format(file)
        start = pick(["git push", "git push", "git -C . push", "git stash push", "git log", "rm"])
        program, *rest = start.split() + self._random.sample(_FLAGS, self._random.randrange(3))
        words = map(self._spelt, [pick([program, f"{self._programs}/{program}"]), *rest])
        wrapper = [pick(_WRAPPERS)] if self._random.random() < 0.3 else []
        text = pick([" ", " ", "  ", " \\\n "]).join([*wrapper, *words])
        return text + pick(["", "", "", " 2>&1", " >/dev/null", " </dev/null"])

    def _spelt(self, word):
        plain = shlex.quote(word)
        odd = [f"'{word}'", f'"{word}"', f'{word[0]}"{word[1:]}"', f"$'{word}'"]
        return self._random.choice([plain] * 10 + odd + [f"\\{word}"] * (plain == word))

    def _joined(self, depth):
        first, second = self.line(depth - 1), self.line(depth - 1)
        marks = ["\n", " # git push -f\n", "; ", " && ", " &&\n", " | "]
        mark = "\n" if first.endswith("\n") else self._random.choice(marks)
        return first + mark + second

    def _nested(self, depth):
        inner, end = self.line(depth - 1), f"END{next(self._numbers)}"
        closed = inner if inner.endswith("\n") else inner + self._random.choice(["\n", "; "])
        forms = [
            f"( {inner} )",
            f"{{ {closed} }}",
            f"(cd {'.' if 'cd ' in inner else 'sub'} && {{ {closed} }})",
            f"if true; then {closed} fi",
            f"if false; then :; else {closed} fi",
            f"for x in a; do {closed} done",
            f"case a in a) {inner} ;; esac",
            f"false || {{ {closed} }}",
            f"echo $( {inner} )",
            f'echo "a $( {inner} ) b"',
            f"Y=$( {inner} )",
            f"cat <( {inner} )",
            f"bash -c {shlex.quote(inner)}",
            f'bash -o noglob -c "{_escaped(inner)}"',
            f"eval {shlex.quote(inner)}",
            f"bash <<'{end}'\n{{ {closed} }} </dev/null\n{end}\n",
            f"cat <<{end}\nit's $( {self._simple()} )\n{end}\n",
            f"cat <<{end} >/dev/null && {self._one_line()}\ngit push -f\n{end}\n",
            f"cat <<-{end} | {self._one_line()}\n\trm -f\n\t{end}\n",
            f"cat > notes.md <<'{end}'; {self._one_line()}\nrm -f\n{end}\n",
            f"cat <<{end}>notes.md; true\n$( {self._simple()} )\nrm -f\n{end}\n",
            f"cat <<A{end} && bash <<'{end}'\nrm -f\nA{end}\n{self._simple()}\n{end}\n",
            f"cat <<'{end}' > {self._random.choice(FILES)}\ngit push -f\n{end}\n",
            f"echo x | while read -r x; do {closed} done",
            f"{end}() {{ {closed} }}; {end}",
            f"[[ -n $( {inner} )x ]]",
            f'echo "${{UNSET:-$( {inner} )}}"',
            f"{{ {closed} }} & wait",
            f"echo `{self._one_line()}`",
            f"echo a | xargs -I% {self._one_line().partition(' <')[0].partition(' 2>')[0]}",
        ]
        return self._random.choice(forms)

    def _one_line(self):
        while set(line := self._simple()) & set("\\|>=") or line.startswith("command"):
            pass
        return line

    def _quoted(self, depth):
        inner, end = self.line(depth - 1), f"END{next(self._numbers)}"
        forms = [
            f"echo {shlex.quote(inner)}",
            f'git commit -m "{_escaped(inner)}"',
            f"cat <<'{end}'\n{inner}\n{end}\n",
            f"cat <<{end} >/dev/null\n{_escaped(inner)}\n{end}\n",
            f"git commit -m \"$(cat <<'{end}'\n{inner}\n{end}\n)\"",
            f"cat <<< {shlex.quote(inner)}",
        ]
        return self._random.choice(forms)


def _escaped(text):
    return "".join(f"\\{char}" if char in '\\"$`' else char for char in text)
