"""A drawing as a unit vector from DINOv2 (Oquab et al., 2024), run on this machine. It needs the extra `embedding`.

A model is known by its tag, the start of its weights' SHA-256. Stored values are filed under the tag, and any model but
the standard one has its tag in its columns' names, so two models' values can never fall into one column.
"""

import hashlib
import math
import os
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from limner.errors import InputError

if TYPE_CHECKING:
    from PIL import Image

FOLDER_VARIABLE = "LIMNER_EMBEDDING_MODEL"
STANDARD_MODEL = "facebook/dinov2-small"
STANDARD_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
STANDARD_TAG = "ae1e99fc"
CONFIG, WEIGHTS = "config.json", "model.safetensors"

PATCH = 14
PATCHES_ACROSS = 16
MOST_PATCHES_ACROSS = 64
# ImageNet's, with which DINOv2 was trained.
CHANNEL_MEANS, CHANNEL_DEVIATIONS = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def unavailable() -> str | None:
    """Why embeddings cannot be computed here, and what to do about it. This loads no model."""
    if not (find_spec("torch") and find_spec("transformers")):
        return (
            'Embeddings need an optional extra. In Limner’s folder, run: pip install ".[embedding]" '
            "and then start Limner again."
        )
    if not model_tag():
        return f"{FOLDER_VARIABLE} must name a folder that holds a DINOv2 model’s {CONFIG} and {WEIGHTS}."
    return None


def model_tag() -> str:
    """The chosen model's tag, or "" when its files cannot be read."""
    if (folder := _chosen_folder()) is None:
        return STANDARD_TAG
    try:
        (folder / CONFIG).stat()
        weights = (folder / WEIGHTS).stat()
        return _digest(folder / WEIGHTS, weights.st_size, weights.st_ctime_ns)
    except OSError:
        return ""


def model_named_by(columns: Iterable[str]) -> str | None:
    """The model behind a table's embedding, in words, or None if Limner did not name its columns."""
    for column in columns:
        if first := re.fullmatch(r"embedding_(?:([0-9a-f]{8})_)?000", column):
            return f"the model whose weights’ SHA-256 begins {first[1]}" if first[1] else STANDARD_MODEL
    return None


def embedding(image: Image.Image) -> dict[str, float]:
    """The columns of the `embedding` block for an RGB image: the model's class token, scaled to length 1."""
    import numpy as np
    import torch
    from PIL import Image

    tag = model_tag()
    model = _model(_chosen_folder(), tag)
    shown = image.resize(_model_size(*image.size), Image.Resampling.BICUBIC, reducing_gap=3)
    pixels = (np.asarray(shown) / 255 - CHANNEL_MEANS) / CHANNEL_DEVIATIONS
    # Drawings are shared among processes, so more threads would only contend.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.inference_mode():
            token = model(torch.from_numpy(pixels).float().permute(2, 0, 1)[None]).pooler_output[0].double().numpy()
    finally:
        torch.set_num_threads(threads)
    prefix = "embedding" if tag == STANDARD_TAG else f"embedding_{tag}"
    unit = (token / np.linalg.norm(token)).round(9).tolist()
    return {f"{prefix}_{index:03}": value for index, value in enumerate(unit)}


def _model_size(width: int, height: int) -> tuple[int, int]:
    """The whole page in its own proportions, in about as many patches as the square that the model was trained on.

    The usual centre crop would drop the margins, where children put the sun, the sky and the ground.
    """
    stretch = math.sqrt(width / height)
    across, down = (min(max(round(PATCHES_ACROSS * side), 1), MOST_PATCHES_ACROSS) for side in (stretch, 1 / stretch))
    return across * PATCH, down * PATCH


def _chosen_folder() -> Path | None:
    chosen = os.environ.get(FOLDER_VARIABLE)
    return Path(chosen).expanduser().absolute() if chosen else None


@cache
def _digest(weights: Path, *_state: int) -> str:
    with weights.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[: len(STANDARD_TAG)]


@lru_cache(maxsize=1)
def _model(folder: Path | None, _tag: str) -> Any:
    from transformers import Dinov2Model
    from transformers.utils import logging

    logging.disable_progress_bar()
    source = folder or _downloaded()
    problem = f"{FOLDER_VARIABLE if folder else 'The Hugging Face cache'} does not hold a whole DINOv2 model."
    try:
        loaded: Any = Dinov2Model.from_pretrained(
            source, local_files_only=True, use_safetensors=True, dtype="float32", output_loading_info=True
        )
    except Exception as error:  # Each library beneath has errors of its own for a damaged file.
        raise InputError(problem, "blocks") from error
    model, report = loaded
    # Transformers fills in absent weights at random, which would give plausible vectors that mean nothing.
    if report["missing_keys"]:
        raise InputError(problem, "blocks")
    return model


def _downloaded() -> Path:
    """The standard model's folder. As the revision is fixed, the hub is not asked again once the files are here."""
    from huggingface_hub import hf_hub_download

    try:
        files = [hf_hub_download(STANDARD_MODEL, name, revision=STANDARD_REVISION) for name in (CONFIG, WEIGHTS)]
    except Exception as error:
        raise InputError(
            f"The model {STANDARD_MODEL} could not be downloaded from Hugging Face. Connect to the internet once, or "
            f"put its {CONFIG} and {WEIGHTS} in a folder and set {FOLDER_VARIABLE} to that folder.",
            "blocks",
        ) from error
    return Path(files[0]).parent
