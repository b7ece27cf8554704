"""The folder that holds the database, the images and the secret key."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def open_data_folder() -> Path:
    folder = Path(os.environ.get("LIMNER_DATA") or user_data_path("limner", appauthor=False)).expanduser().resolve()
    folder.mkdir(parents=True, exist_ok=True)
    # A mounted volume may belong to someone else, who then decides who reads it.
    with suppress(PermissionError):
        folder.chmod(0o700)
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret.key"
    if not path.exists():
        # The draft is renamed into place, so that no other process reads half a key.
        with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as draft:
            draft.write(secrets.token_urlsafe(64))
        if path.exists():
            Path(draft.name).unlink()
        else:
            Path(draft.name).replace(path)
    return path.read_text().strip()
