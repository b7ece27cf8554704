"""What any release stored opens whole in this version."""

import json
import shutil

import pytest

from tests.operations.keep_data_folder import STORED, read_back
from tests.operations.study import STUDY
from tests.server import Caller, Server


def missing(expected, found, where=""):
    """Where `found` lacks or differs from what was expected. It may hold more fields and columns."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return [gap for key, value in expected.items() for gap in missing(value, found.get(key), f"{where} {key}")]
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return [
            gap
            for index, pair in enumerate(zip(expected, found, strict=True))
            for gap in missing(*pair, f"{where} {index}")
        ]
    return [] if expected == found else [f"{where}: {found!r} is not {expected!r}"]


@pytest.mark.parametrize("release", sorted(path.name for path in STORED.iterdir()))
def test_a_stored_data_folder_and_its_archive_open_whole(release, tmp_path):
    shutil.copytree(STORED / release / "data", tmp_path / "data")
    expected = json.loads((STORED / release / "expected.json").read_text())
    with Server(tmp_path, DATABASE_URL="") as server:
        lead = Caller(server, "lead", server.limner("token", "lead").split()[-1])
        assert missing(expected, read_back(lead)) == []
        assert "23 drawings" in server.limner("verify")
        assert lead("GET", f"{STUDY}drawings/2/image/").startswith(b"\xff\xd8")

        server.limner("import-study", "copy", STORED / release / "archive.zip", "--lead", "lead")
        codes = [drawing["code"] for drawing in lead("GET", "studies/copy/drawings/")["results"]]
        assert codes == [drawing["code"] for drawing in expected["drawings/"]["results"]]
        assert lead("GET", "studies/copy/runs/")["count"] == 2
