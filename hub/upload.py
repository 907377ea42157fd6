"""Uploading a checkpoint folder to the Hub."""

from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, ModelCard, get_token
from huggingface_hub.errors import HfHubHTTPError

from .folder import files_in, stale_files


def require_token(token: str | bool | None) -> None:
    if token is False or not (isinstance(token, str) or get_token()):
        raise OSError("Pushing needs a Hub token with write access. Run `hf auth login`, set HF_TOKEN or pass a token.")


def upload_checkpoint(
    folder: Path,
    repo_id: str,
    *,
    private: bool | None = None,
    token: str | bool | None = None,
    revision: str | None = None,
    commit_message: str | None = None,
    commit_description: str | None = None,
    create_pr: bool = False,
    tags: list[str] | None = None,
) -> Any:
    """Upload a scratch copy of a checkpoint as one commit, creating the repository and the branch if need be."""
    require_token(token)
    api = HfApi(token=token)
    try:
        repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
        if private and not api.model_info(repo_id).private:
            raise OSError("it exists and is public, but a private repository was asked for")
        card = ModelCard.load(folder / "README.md")
        card.text = card.text.replace("MODEL_ID", repo_id)
        if tags:
            card.data["tags"] = list(dict.fromkeys([*(card.data.get("tags") or []), *tags]))
        card.save(folder / "README.md")
        if revision is not None and revision != "main" and not revision.startswith("refs/pr/"):
            api.create_branch(repo_id, branch=revision, exist_ok=True)
        files = files_in(folder)
        stale = stale_files(api.list_repo_files(repo_id, revision=revision), files)
        # Not `upload_folder`, which may make several commits, and opens pull requests only against the main branch.
        return api.create_commit(
            repo_id,
            [*map(CommitOperationDelete, stale), *(CommitOperationAdd(name, folder / name) for name in files)],
            revision=revision,
            commit_message=commit_message or "Upload model",
            commit_description=commit_description,
            create_pr=create_pr,
        )
    except Exception as error:  # the client raises its HTTP library's own errors, and that library varies by release
        status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
        cause = " ".join(str(error).split()) or type(error).__name__
        if status in (401, 403):
            cause = f"the Hub refused it ({status}); check that the token may write there"
        raise OSError(f"Could not push to {repo_id}: {cause}. No local file was changed.") from error
