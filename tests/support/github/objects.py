"""Routes that make blobs, trees and commits."""

import base64
from tempfile import TemporaryDirectory

from .routing import ApiError, route


def store(call, data):
    with TemporaryDirectory() as folder, open(f"{folder}/blob", "wb", buffering=0) as file:  # noqa: PTH123
        file.write(data)
        return call.repo.git.run("hash-object", "-w", "--no-filters", file.name).stdout.strip()


def may_write(call):
    call.need_write()
    call.need("contents")


@route("POST", "/repos/{repo}/git/blobs")
def create_blob(call):
    may_write(call)
    content = call.data["content"]
    return {
        "sha": store(
            call, base64.b64decode(content) if call.data.get("encoding") == "base64" else content.encode()
        )
    }


@route("POST", "/repos/{repo}/git/trees")
def create_tree(call):
    """Without `base_tree` every other file is dropped. A null `sha` removes a file, which must be there."""
    may_write(call)
    git = call.repo.git
    with TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": f"{folder}/index"}
        git.run("read-tree", call.data.get("base_tree") or "--empty", env=index)
        present, lines = git.run("ls-files", "-z", env=index).stdout.split("\0"), []
        for entry in call.required("tree"):
            if ("sha" in entry) == ("content" in entry):
                raise ApiError(
                    422,
                    "Must supply either tree.sha or tree.content.",
                )
            sha = store(call, entry["content"].encode()) if "content" in entry else entry["sha"]
            if not sha and entry["path"] not in present:
                raise ApiError(422, "GitRPC::BadObjectState")
            lines.append(f"{entry['mode'] if sha else 0} {sha or '0' * 40}\t{entry['path']}\0")
        git.run("update-index", "-z", "--index-info", stdin="".join(lines), env=index)
        return {"sha": git.run("write-tree", env=index).stdout.strip()}


@route("POST", "/repos/{repo}/git/commits")
def create_commit(call):
    """GitHub signs it for a bot that names no author, committer or signature."""
    may_write(call)
    git, message = call.repo.git, call.required("message").rstrip("\n")
    sha = git.commit(
        call.required("tree"), call.data.get("parents", []), message, call.user.login, call.hub.now
    )
    is_signed = call.user.type == "Bot" and not call.data.keys() & {"author", "committer", "signature"}
    return {"sha": git.signed(sha) if is_signed else sha, "verification": {"verified": is_signed}}
