"""Small fleets of real repositories, and a git server for them."""

import base64
import io
import json
import os
import ssl
import subprocess
import threading
from contextlib import closing, contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from retest.store.exchange import write_export
from retest.store.ledger import Ledger
from tests.support import Repo

NEEDS_OLD = '[directive.old]\nrule = "Keep the old file."\nholds_while = { exists = "old" }\n'


def on_host(id, command):
    keys = f'rule = "Rule {id}."\non_host = true\nholds_while = {json.dumps(command)}'
    return f"[directive.{id}]\n{keys}\n"


class Fleet:
    def __init__(self, root):
        self.root = root
        self.state = root / "state"
        self.lines = []
        self._desk = Repo(root / "desk")

    def add(self, name, files=None, listed_as="file://{}"):
        repo = Repo(self.root / "repos" / name)
        repo.commit({"retest.toml": NEEDS_OLD, "old": ""} if files is None else files)
        self.lines.append(listed_as.format(repo.root))
        return repo

    def write_list(self):
        (self.root / "list").write_text("\n".join(self.lines))
        return self.root / "list"

    def run(self, *arguments, env=None):
        command = ("fleet", self.write_list(), "--state", self.state)
        return self._desk.retest(*command, *arguments, env=env)

    def projects(self, *arguments, env=None):
        return by_short_name(self.run("--json", *arguments, env=env).json)

    def records(self, name):
        (folder,) = self.state.glob(f"{name}-*")
        return records_in(folder)


def by_short_name(printed):
    return {project["name"].rpartition("/")[2]: project for project in printed["projects"]}


def statuses(project):
    return {directive["id"]: directive["status"] for directive in project["directives"]}


def records_in(folder):
    with closing(Ledger(folder)) as ledger:
        write_export(ledger, export := io.BytesIO())
    return [json.loads(line) for line in export.getvalue().splitlines()]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def self_signed(file):
    """A certificate for 127.0.0.1, in one file with its key."""
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=127.0.0.1"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    file.write_bytes(subprocess.check_output([*request.split(), *names], stderr=subprocess.DEVNULL))
    return file


@contextmanager
def git_server(folder, login, certificate=None):
    """Serves the repositories in a folder as plain files, to whoever gives this `user:password`."""
    wanted = f"Basic {base64.b64encode(login.encode()).decode()}"

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=os.fspath(folder))

        def do_GET(self):
            if self.headers["Authorization"] == wanted:
                return super().do_GET()
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            return self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
