"""As much of the Hub's HTTP interface as the real client needs to push and download, on the loopback address."""

import base64
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN = "hf_loopback"
REPO = r"(?P<repo>[\w-]+/[\w-]+)"


class LoopbackHub(ThreadingHTTPServer):
    """`repos[id]` has `private` and `refs`, which maps branches, commits and pull requests to files.

    A commit to a repository named `refused` or `dropped` meets that fate.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.large_files = {}, {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


def commit_id(files):
    return hashlib.sha1(repr(sorted(files.items())).encode()).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, content, status=200, **headers):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(content)}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def route(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.signed_in = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        for methods, pattern, action in ROUTES:
            if self.command in methods and (match := re.fullmatch(pattern, urlsplit(self.path).path)):
                parts = {name: unquote(value) for name, value in match.groupdict().items() if value}
                if "repo" in parts:
                    self.repo = self.server.repos.get(parts["repo"])
                    if self.repo is None or (self.repo["private"] and not self.signed_in):
                        return self.reply({}, 404, X_Error_Code="RepoNotFound")
                    self.repo_id = parts.pop("repo")
                    self.files = self.repo["refs"].get(parts.pop("revision", "main"))
                    if self.files is None:
                        return self.reply({}, 404, X_Error_Code="RevisionNotFound")
                return action(self, **parts)
        self.reply({}, 404, X_Error_Code="EntryNotFound")

    do_GET = do_HEAD = do_POST = do_PUT = route

    def create(self):
        if not self.signed_in:
            return self.reply({"error": "Invalid credentials"}, 401)
        asked = json.loads(self.body)
        name = f"{asked.get('organization') or 'user'}/{asked['name']}"
        private = bool(asked.get("private") or asked.get("visibility") == "private")
        self.server.repos.setdefault(name, {"private": private, "refs": {"main": {}}})
        self.reply({"url": f"{self.server.url}/{name}"})

    def info(self):
        siblings = [{"rfilename": name} for name in self.files]
        tag = re.search(rb"pipeline_tag: (.+)", self.files.get("README.md", b""))
        about = {"id": self.repo_id, "private": self.repo["private"], "sha": commit_id(self.files)}
        card = {"library_name": "transformers", "pipeline_tag": tag and tag[1].decode()}
        self.reply(about | card | {"siblings": siblings})

    def tree(self, folder=""):
        names = [name for name in self.files if name.startswith(folder)]
        self.reply([self.entry(name, self.files[name]) for name in names])

    def entry(self, name, content):
        entry = {"type": "file", "path": name, "size": len(content)}
        entry["oid"] = hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
        if content in self.server.large_files.values():
            entry["lfs"] = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 130}
        return entry

    def branch(self, name):
        self.repo["refs"].setdefault(name, dict(self.files))
        self.reply({})

    def preupload(self):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {path: "lfs" if path.endswith(".safetensors") else "regular" for path in paths}
        self.reply(
            {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()]}
        )

    def batch(self):
        objects = json.loads(self.body)["objects"]
        self.reply(
            {"objects": [o | {"actions": {"upload": {"href": f"{self.server.url}/lfs/{o['oid']}"}}} for o in objects]}
        )

    def store(self, oid):
        self.server.large_files[oid] = self.body
        self.reply({}, 200 if hashlib.sha256(self.body).hexdigest() == oid else 400)

    def commit(self, branch):
        if self.repo_id.endswith("/dropped"):
            return self.connection.close()
        if self.repo_id.endswith("/refused"):
            return self.reply({"error": "Forbidden"}, 403)
        files = dict(self.repo["refs"][branch])
        for line in map(json.loads, self.body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "lfsFile":
                files[line["value"]["path"]] = self.server.large_files[line["value"]["oid"]]
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        url = f"{self.server.url}/{self.repo_id}"
        made = {"commitUrl": f"{url}/commit/{commit_id(files)}", "commitOid": commit_id(files)}
        if "create_pr=1" in urlsplit(self.path).query:
            self.repo["pull request against"], branch = branch, "refs/pr/1"
            made["pullRequestUrl"] = f"{url}/discussions/1"
        self.repo["refs"] |= {branch: files, commit_id(files): files}
        self.reply(made)

    def download(self, name):
        commit = commit_id(self.files)
        if name not in self.files:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=commit)
        self.reply(self.files[name], ETag=f'"{hashlib.sha256(self.files[name]).hexdigest()}"', X_Repo_Commit=commit)


ROUTES = [
    ("GET", "/api/whoami-v2", lambda handler: handler.reply({"name": "user"})),
    ("POST", "/api/repos/create", Handler.create),
    ("POST", "/api/validate-yaml", lambda handler: handler.reply({})),
    ("POST", f"/api/models/{REPO}/branch/(?P<name>.+)", Handler.branch),
    ("POST", f"/api/models/{REPO}/preupload/(?P<revision>.+)", Handler.preupload),
    ("POST", f"/api/models/{REPO}/commit/(?P<branch>.+)", Handler.commit),
    ("POST", f"/{REPO}.git/info/lfs/objects/batch", Handler.batch),
    ("PUT", "/lfs/(?P<oid>.+)", Handler.store),
    ("GET", f"/api/models/{REPO}(?:/revision/(?P<revision>.+))?", Handler.info),
    ("GET", f"/api/models/{REPO}/tree/(?P<revision>[^/]+)(?:/(?P<folder>.+))?", Handler.tree),
    ("GET HEAD", f"/{REPO}/resolve/(?P<revision>[^/]+)/(?P<name>.+)", Handler.download),
]
