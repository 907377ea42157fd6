"""Uploading a checkpoint folder to the Hub, where the rule against lost work holds as it does on a disk."""

import hashlib
import json
import logging
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, ModelCard, get_token
from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError, RevisionNotFoundError

from .folder import CARD, EDITABLE_FILES, WEIGHTS, digests_in, stale_files
from .ownership import (
    RECORD,
    WouldLoseWork,
    Written,
    digest_of,
    foreign_files,
    read_record,
    record_lines,
    refuse_to_replace,
)

logger = logging.getLogger(__name__)

# A user's edit that a push took along is recorded under this prefix, and only a later edit may replace it.
EDITED = "edited/"


def require_token(token: str | bool | None) -> None:
    if token is False or not (isinstance(token, str) or get_token()):
        raise OSError("Pushing needs a Hub token with write access. Run `hf auth login`, set HF_TOKEN or pass a token.")


@contextmanager
def _hub_errors(repo_id: str) -> Iterator[None]:
    try:
        yield
    except WouldLoseWork:
        raise
    except Exception as error:  # the client raises its HTTP library's own errors, and that library varies by release
        status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
        cause = " ".join(str(error).split()) or type(error).__name__
        if status in (401, 403):
            cause = f"the Hub refused it ({status}); check that the token may write there"
        raise OSError(f"Could not push to {repo_id}: {cause.rstrip('.')}. No local file was changed.") from error


class _Branch:
    """The files of a repository's branch, and its record of those that this package wrote."""

    def __init__(self, api: HfApi, repo_id: str, revision: str | None) -> None:
        self.api, self.repo_id, self.revision = api, repo_id, revision
        entries: Any = api.list_repo_tree(repo_id, revision=revision, recursive=True)
        self.files = {entry.path: entry for entry in entries if hasattr(entry, "blob_id")}
        self.written: Written = set()
        if RECORD in self.files:
            with self._downloaded(RECORD) as path:
                self.written = read_record(path)

    @contextmanager
    def _downloaded(self, name: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as cache:
            yield Path(self.api.hf_hub_download(self.repo_id, name, revision=self.revision, cache_dir=cache))

    def digest(self, name: str) -> str:
        if self.files[name].lfs:
            return str(self.files[name].lfs.sha256)
        with self._downloaded(name) as path:
            return digest_of(path)

    def holds(self, name: str, path: Path) -> bool:
        """Whether git's id of a small file shows it to equal `path`, which spares a download."""
        if self.files[name].lfs or self.files[name].size != path.stat().st_size:
            return False
        blob = b"blob %d\0%b" % (path.stat().st_size, path.read_bytes())
        return bool(self.files[name].blob_id == hashlib.sha1(blob, usedforsecurity=False).hexdigest())

    def foreign_files(self, folder: Path, new: Mapping[str, str], edited: Collection[str]) -> list[str]:
        """Somebody's work, which the `new` files of `folder` would replace or make stale."""
        replaced = [name for name in new if name in self.files and not self.holds(name, folder / name)]
        allowed = self.written | set(new.items())
        allowed |= {(name, digest) for name in edited for key, digest in self.written if key == EDITED + name}
        return [name for name in replaced + stale_files(self.files, new) if (name, self.digest(name)) not in allowed]


def check_repository(repo_id: str, token: str | bool | None, revision: str | None) -> None:
    """Refuse before training what the push after it would refuse. New weights always bring a new card."""
    api = HfApi(token=token)
    with _hub_errors(repo_id):
        try:
            branch = _Branch(api, repo_id if "/" in repo_id else api.get_full_repo_name(repo_id), revision)
        except (RepositoryNotFoundError, RevisionNotFoundError):
            return
        present = [name for name in (CARD, "config.json", *WEIGHTS) if name in branch.files]
        refuse_to_replace(repo_id, [name for name in present if (name, branch.digest(name)) not in branch.written])


def _provenance(folder: Path) -> Any:
    config = folder / "config.json"
    return json.loads(config.read_bytes()).get("provenance") if config.is_file() else None


def _take_edits(home: Path, folder: Path) -> list[str]:
    """Copy the files that their owner has edited in `home`, and name them."""
    edited = [name for name in foreign_files(home, EDITABLE_FILES) if (folder / name).is_file()]
    if CARD in edited and _provenance(home) != _provenance(folder):
        logger.warning("%s describes the model before its last training, so a new card is pushed.", home / CARD)
        edited.remove(CARD)
    for name in edited:
        shutil.copyfile(home / name, folder / name)
    return edited


def _complete_card(path: Path, repo_id: str, tags: list[str] | None) -> None:
    path.write_bytes(path.read_bytes().replace(b"MODEL_ID", repo_id.encode()))
    if tags:
        card = ModelCard.load(path)
        card.data["tags"] = list(dict.fromkeys([*(card.data.get("tags") or []), *tags]))
        card.save(path)


def _operations(branch: _Branch, folder: Path, edited: Collection[str], overwrite: bool) -> list[Any]:
    """What the commit adds and deletes. An edit on the Hub stays where this package has nothing new to put there."""
    new = digests_in(folder)
    recorded = {(EDITED + name if name in edited else name): digest for name, digest in new.items()}
    foreign = [] if overwrite else branch.foreign_files(folder, new, edited)
    nothing_new = {key.removeprefix(EDITED) for key, digest in recorded.items() if (key, digest) in branch.written}
    kept = nothing_new.intersection(foreign, EDITABLE_FILES)
    refuse_to_replace(branch.repo_id, [name for name in foreign if name not in kept])
    added = [CommitOperationAdd(name, folder / name) for name in new if name not in kept]
    record = CommitOperationAdd(RECORD, record_lines(recorded).encode())
    return [*map(CommitOperationDelete, stale_files(branch.files, new)), *added, record]


def upload_checkpoint(
    folder: Path,
    repo_id: str,
    *,
    home: Path | None = None,
    private: bool | None = None,
    token: str | bool | None = None,
    revision: str | None = None,
    commit_message: str | None = None,
    commit_description: str | None = None,
    create_pr: bool = False,
    tags: list[str] | None = None,
    overwrite: bool = False,
) -> Any:
    """Upload a scratch copy of a checkpoint as one commit, creating the repository and the branch if need be.

    Args:
        home: The folder that the model is kept in, whose edited card, handler and requirements go along.
        private: A new repository is private unless this is `False`. `True` also refuses an existing public one.
    """
    require_token(token)
    api = HfApi(token=token)
    edited = _take_edits(home, folder) if home else []
    with _hub_errors(repo_id):
        repo_id = api.create_repo(repo_id, private=private is not False, exist_ok=True).repo_id
    with _hub_errors(repo_id):  # now with its owner's name
        if private and not api.model_info(repo_id).private:
            raise OSError("it exists and is public, but a private repository was asked for")
        _complete_card(folder / CARD, repo_id, tags)
        if revision is not None and revision != "main" and not revision.startswith("refs/pr/"):
            api.create_branch(repo_id, branch=revision, exist_ok=True)
        # Not `upload_folder`, which may make several commits, and opens pull requests only against the main branch.
        return api.create_commit(
            repo_id,
            _operations(_Branch(api, repo_id, revision), folder, edited, overwrite or create_pr),
            revision=revision,
            commit_message=commit_message or "Upload model",
            commit_description=commit_description,
            create_pr=create_pr,
        )
