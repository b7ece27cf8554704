"""Complexity and embeddings in a study: measured on request, stored once, and never mixed between models."""

import shutil
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw

from analysis import measuring
from analysis.features import read_features
from analysis.models import Measurement
from limner import InputError, embedding, extract_features
from tests.embedding import need_embedding

RUNS = "/api/v1/studies/gods/runs/"


def stored(study, block):
    return read_features(study, study.drawings.all(), [block], "corrected")


def small_model(folder, **changes):
    from transformers import Dinov2Config, Dinov2Model

    config = Dinov2Config(hidden_size=16, num_hidden_layers=1, num_attention_heads=2)
    Dinov2Model(config).save_pretrained(folder)
    config.update(changes)
    config.save_pretrained(folder)
    return str(folder)


def test_complexity_waits_for_a_request_and_serves_both_recipes(study, add_drawing, run_jobs):
    add_drawing()
    run_jobs()
    assert stored(study, "complexity").gaps["complexity"] == {0: "not measured yet"}
    measuring.request_measuring(study, ["complexity"], "published")
    run_jobs()
    assert measuring.request_measuring(study, ["complexity"], "corrected") is None
    assert np.isfinite(list(stored(study, "complexity").table.columns.values())).sum() == 246
    assert not Measurement.objects.filter(recipe="published").exists()


@pytest.mark.parametrize("block", ["complexity", "embedding"])
def test_a_slow_block_can_be_clustered_and_exported(block, study, lead, add_drawing, run_jobs):
    if block == "embedding":
        need_embedding()
    for _ in range(6):
        add_drawing()
    assert lead.post(RUNS, {"blocks": {block: 1}}, format="json").status_code < 300
    run_jobs()
    run = study.runs.get()
    assert (run.job.status, run.summary["drawings"]) == ("done", 6)
    export = lead.get(f"/api/v1/studies/gods/export/drawings.csv?blocks={block}")
    assert export.getvalue().decode().count(f",{block}_") == {"complexity": 246, "embedding": 384}[block]


def test_without_the_extra_a_launch_and_the_command_say_how_to_add_it(study, lead, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    refused = lead.post(RUNS, {"blocks": {"embedding": 1}}, format="json")
    assert refused.status_code == 400
    assert ".[embedding]" in refused.content.decode()
    assert not study.runs.exists()
    with pytest.raises(InputError, match="pip install"):
        extract_features(tmp_path, blocks=["embedding"])


def test_the_real_model_gives_unit_vectors_that_see_the_margins(monkeypatch, tmp_path):
    need_embedding()
    pages = [Image.new("RGB", (420, 300), "white") for _ in range(2)]
    ImageDraw.Draw(pages[1]).ellipse((2, 2, 60, 60), fill="orange")
    blank, sun = (np.array(list(embedding.embedding(page).values())) for page in pages)
    assert np.linalg.norm([blank, sun], axis=1) == pytest.approx(1)
    assert blank @ sun < 0.95

    by_name = embedding.embedding(pages[1])
    monkeypatch.setenv(embedding.FOLDER_VARIABLE, str(shutil.copytree(embedding._downloaded(), tmp_path / "copy")))
    assert embedding.embedding(pages[1]) == pytest.approx(by_name, abs=1e-6)


def test_another_model_has_its_own_values_and_columns(study, add_drawing, run_jobs, monkeypatch, tmp_path):
    need_embedding()
    add_drawing()
    measuring.request_measuring(study, ["embedding"], "corrected")
    run_jobs()
    standard = stored(study, "embedding").table.columns
    monkeypatch.setenv(embedding.FOLDER_VARIABLE, small_model(tmp_path / "other"))
    measuring.request_measuring(study, ["embedding"], "corrected")
    run_jobs()
    other = stored(study, "embedding").table.columns
    assert (len(standard), len(other), standard.keys() & other.keys()) == (384, 16, set())


def test_a_folder_without_a_whole_model_is_refused(monkeypatch, tmp_path):
    need_embedding()
    monkeypatch.setenv(embedding.FOLDER_VARIABLE, str(tmp_path))
    assert "model.safetensors" in embedding.unavailable()
    small_model(tmp_path, num_hidden_layers=2, out_features=["stage1"], stage_names=["stem", "stage1", "stage2"])
    with pytest.raises(InputError, match="whole DINOv2 model"):
        embedding.embedding(Image.new("RGB", (50, 50)))
