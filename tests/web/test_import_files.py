"""Image files and archives, as labs really have them."""

import os
import struct
import time
import tracemalloc
import unicodedata
import zipfile
from io import BytesIO

import numpy as np
import pytest
from django.core.files.storage import default_storage
from PIL import Image, ImageDraw, ImageOps

from drawings import decoding, files, intake
from drawings.archives import open_archive
from drawings.models import Drawing
from limner.errors import InputError
from studies.jobs import worker
from studies.jobs.children import Children, CrashedError
from tests.pictures import scan
from tests.samples import samples
from tests.web.uploading import API, file_of, pile, post_table, shown, upload

NAME = "Zoé_рисунок_画.jpg"


def saved(image, format, **options):
    file = BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    file = BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return file.getvalue()


def zipped_as(encoding, names):
    """As Windows and macOS write names: in their own encoding, with no flag to say so."""
    stand_ins = {chr(65 + index) * len(name.encode(encoding)): name for index, name in enumerate(names)}
    data = zipped({stand_in: scan(index) for index, stand_in in enumerate(stand_ins)})
    for stand_in, name in stand_ins.items():
        data = data.replace(stand_in.encode(), name.encode(encoding))
    return data


def import_zip(lead, run_jobs, data):
    answer = upload(lead, "batch.zip", data)
    assert answer.status_code == 202, answer.json()
    run_jobs()
    job = lead.get(f"{API}jobs/{answer.json()['id']}/").json()
    assert job["status"] == "done", job
    return job["result"]


@pytest.mark.parametrize("size", [(400, 300), (2400, 1800)])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation_is_shown_upright_and_without_exif(lead, orientation, size):
    stored = Image.new("RGB", size, "white")
    ImageDraw.Draw(stored).rectangle((0, 0, size[0] // 2, size[1] // 3), fill="red")
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(stored, "JPEG", exif=exif)
    upright = ImageOps.exif_transpose(Image.open(BytesIO(data)))

    drawing = upload(lead, "turned.jpg", data).json()
    assert (drawing["width"], drawing["height"]) == upright.size
    for rendition in "thumbnail", "display", "full":
        picture = shown(lead, drawing["id"], rendition)
        assert picture.size == ImageOps.contain(upright, [min(files.SIZES[rendition], size[0])] * 2).size
        assert not picture.getexif()
        small = [np.asarray(image.resize((40, 40)), float) for image in (picture, upright)]
        assert np.abs(small[0] - small[1]).mean() < 2


def test_transparency_is_white_paper(lead):
    image = Image.new("RGBA", (100, 100))
    ImageDraw.Draw(image).rectangle((40, 0, 60, 99), fill="black")
    picture = shown(lead, upload(lead, "tablet.png", saved(image, "PNG")).json()["id"])
    assert picture.getpixel((10, 50)) == pytest.approx((255, 255, 255), abs=2)
    assert picture.getpixel((50, 50)) == pytest.approx((0, 0, 0), abs=2)


def test_a_16_bit_ramp_stays_a_ramp_and_cmyk_keeps_its_colours(lead):
    ramp = Image.fromarray(np.tile(np.arange(256, dtype=np.uint16) * 257, (32, 1)))
    picture = shown(lead, upload(lead, "ramp.tif", saved(ramp, "TIFF")).json()["id"])
    assert np.asarray(picture)[16, :, 0] == pytest.approx(np.arange(256), abs=3)
    red = Image.new("CMYK", (64, 64), (0, 255, 255, 0))
    r, g, b = shown(lead, upload(lead, "red.jpg", saved(red, "JPEG")).json()["id"]).getpixel((32, 32))
    assert r > 220
    assert max(g, b) < 50


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "PDF"])
def test_each_format_imports_once(lead, format):
    data = scan(0, format=format)
    first, again = upload(lead, "a", data), upload(lead, "b", data)
    assert (first.status_code, again.status_code) == (201, 200)
    assert again.json()["id"] == first.json()["id"]
    assert shown(lead, first.json()["id"]).getpixel((80, 150)) == pytest.approx((0xD6, 0x27, 0x28), abs=12)


def test_the_original_is_kept_untouched(lead):
    data = scan(0, format="JPEG")
    with default_storage.open(
        files.original_name(Drawing.objects.get(pk=upload(lead, "a.jpg", data).json()["id"]))
    ) as file:
        assert file.read() == data


def test_bad_files_are_named_and_the_rest_import(lead, settings):
    settings.LIMNER_MAX_MEGAPIXELS, settings.LIMNER_MAX_IMAGE_BYTES = 1, 10**5
    batch = {
        "empty.jpg": (b"", "empty"),
        "good.png": (scan(0), ""),
        "cut.jpg": (scan(1, format="JPEG")[:-600], "truncated"),
        "cut.png": (scan(1)[:-300], "truncated"),
        "wide.png": (scan(2, (1200, 1000)), "1 megapixels"),
        "heavy.bmp": (scan(2, format="BMP"), "0.1 MB"),
        "words.jpg": (b"not a picture at all", "not a JPEG"),
    }
    body = {"file": [file_of(name, data) for name, (data, _) in batch.items()]}
    outcomes = lead.post(f"{API}uploads/", body).json()["outcomes"]
    assert [outcome["name"] for outcome in outcomes] == list(batch)
    for outcome, (_, reason) in zip(outcomes, batch.values(), strict=True):
        assert reason in outcome["reason"]
        assert outcome["status"] == ("failed" if reason else "imported")
    assert [drawing.file_name for drawing in Drawing.objects.all()] == ["good.png"]
    assert upload(lead, "empty.jpg", b"").json() == {"file": ["empty.jpg: The file is empty."]}


@pytest.mark.parametrize("format", ["TIFF", "PDF"])
def test_each_page_is_a_drawing(lead, format):
    answer = upload(lead, "pile", pile(3, format)).json()
    assert [(drawing.page, drawing.width) for drawing in Drawing.objects.all()] == [(1, 400), (2, 400), (3, 400)]
    for number, outcome in enumerate(answer["outcomes"]):
        expected = np.asarray(Image.open(BytesIO(scan(number))), float)
        assert np.abs(np.asarray(shown(lead, outcome["drawing"])) - expected).mean() < 1


def test_a_long_file_is_timed_by_the_page_and_continues_after_an_interruption(study, tmp_path, monkeypatch):
    path = tmp_path / "pile.pdf"
    path.write_bytes(pile(20, "PDF"))
    call, decoded, interrupt_at = files.decoders.call, [], [10]

    def watched(function, *arguments, **limits):
        if function is decoding.store_page:
            if arguments[2] in interrupt_at:
                raise KeyboardInterrupt
            decoded.append(arguments[2])
        return call(function, *arguments, **limits)

    monkeypatch.setattr(files.decoders, "call", watched)
    with pytest.raises(KeyboardInterrupt):
        intake.import_file(study, path, "pile.pdf")
    kept = study.drawings.count()
    assert 0 < kept <= 10
    decoded.clear()
    interrupt_at.clear()
    intake.import_file(study, path, "pile.pdf")
    assert sorted(decoded) == list(range(kept, 20))
    assert list(study.drawings.values_list("page", flat=True)) == list(range(1, 21))


def test_an_oversized_page_is_named_and_the_others_import(lead, settings):
    settings.LIMNER_MAX_MEGAPIXELS = 1
    pages = [Image.new("L", (1200, 1000)), Image.new("L", (100, 100))]
    answer = upload(lead, "pile.tif", saved(pages[0], "TIFF", save_all=True, append_images=pages[1:])).json()
    assert [(one["name"], one["status"]) for one in answer["outcomes"]] == [
        ("pile.tif, page 1", "failed"),
        ("pile.tif", "imported"),
    ]


def test_files_are_read_only_a_little_ahead_and_an_import_continues(study, tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "BATCH_FILES", 3)
    paths = [tmp_path / f"{number}.png" for number in range(20)]
    for number, path in enumerate(paths):
        path.write_bytes(scan(number))
    remaining = iter([(path, path.name) for path in paths])
    interrupted = intake.import_files(study, remaining)
    next(interrupted)
    interrupted.close()
    assert len(list(remaining)) == 14
    statuses = [outcomes[0].status for outcomes in intake.import_files(study, [(path, path.name) for path in paths])]
    assert statuses == ["duplicate"] * 3 + ["imported"] * 17


def test_a_neutral_id_that_is_taken_is_drawn_again(study, add_drawing, monkeypatch):
    taken = add_drawing().code
    read_name = intake.arrivals.read_name
    monkeypatch.setattr(intake.arrivals, "read_name", lambda new: (read_name(new), setattr(new, "code", taken)))
    assert add_drawing().code != taken


@pytest.mark.parametrize("in_table", ["NFC", "NFD"])
@pytest.mark.parametrize("in_file", ["NFC", "NFD"])
@pytest.mark.parametrize("route", ["upload", "zip", "mac zip"])
def test_a_name_in_any_script_matches_and_is_kept(lead, run_jobs, route, in_file, in_table):
    name = unicodedata.normalize(in_file, NAME)
    if route == "upload":
        upload(lead, name, scan(0))
    else:
        import_zip(lead, run_jobs, zipped({name: scan(0)}) if route == "zip" else zipped_as("utf-8", [name]))
    assert post_table(lead, f"file,sex\n{unicodedata.normalize(in_table, NAME)},f").json()["matched"] == 1
    assert list(Drawing.objects.values_list("file_name", "sex")) == [(NAME, "female")]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["dessin Zoé.jpg"]),
        ("cp850", ["dessin Zoé.jpg"]),
        ("cp850", ["Genève/Hélène.jpg", "Zürich/Jürg.jpg"]),
        ("cp866", ["рисунок Маши.jpg", "рисунок Пети.jpg"]),
        ("cp932", ["山田太郎の絵.jpg", "鈴木花子の絵.jpg"]),
    ],
)
def test_names_that_an_archive_does_not_declare(encoding, names):
    with open_archive(BytesIO(zipped_as(encoding, names)), limited=True) as entries:
        assert [name for _, name in entries] == names


def test_two_files_of_one_name_are_both_kept_and_told_apart(lead):
    first, second = (upload(lead, "1.jpg", scan(number)).json() for number in range(2))
    page = lead.get("/studies/gods/drawings/").text
    assert first["code"] in page
    assert second["code"] in page
    report = post_table(lead, f"file,sex\n1.jpg,f\n{second['code']},m").json()
    assert report["ambiguous"][0]["drawings"] == [f"1.jpg ({first['code']})", f"1.jpg ({second['code']})"]
    assert list(Drawing.objects.values_list("sex", flat=True)) == ["", "male"]


def test_an_archive_imports_in_parts_and_is_not_kept(lead, study, run_jobs, tmp_path):
    entries = {f"a/{number:02}.png": scan(number) for number in range(30)}
    entries |= {"b/00.png": scan(30), "b/copy.png": scan(0), "b/empty.png": b"", "b/": b"", "table.csv": b"file"}
    entries |= {"__MACOSX/a/._00.png": b"x", "a/.DS_Store": b"x", "Thumbs.db": b"x"}
    entries |= {"../../up.png": scan(31), f"{tmp_path}/absolute.png": scan(32), "c\\windows.png": scan(33)}
    result = import_zip(lead, run_jobs, zipped(entries))
    assert (result["imported"], result["duplicates"]) == (34, 1)
    assert [table["name"] for table in result["tables_left_out"]] == ["table.csv"]
    assert result["failed"] == [{"name": "b/empty.png", "reason": "The file is empty."}]
    assert {"a/00.png", "b/00.png", "up.png", "c/windows.png"} < set(study.drawings.values_list("file_name", flat=True))
    assert not list(tmp_path.iterdir())
    assert default_storage.listdir(f"studies/{study.pk}/archives")[1] == []


def test_entries_that_crash_the_decoder_are_named_and_the_rest_import(lead, study, run_jobs, monkeypatch):
    class Crash(BaseException):
        pass

    def decode(function, *arguments, **_):
        if function is decoding.store_file and arguments[1].read_bytes() in map(scan, (1, 2, 4, 5)):
            raise Crash
        return function(*arguments)

    def work(function, *arguments, **_):
        try:
            return function(*arguments)
        except Crash:
            raise CrashedError from None

    monkeypatch.setattr(files.decoders, "call", decode)
    monkeypatch.setattr(worker.children, "call", work)
    result = import_zip(lead, run_jobs, zipped({f"{number}.png": scan(number) for number in range(7)}))
    assert result["failed"] == [{"name": f"{number}.png", "reason": intake.CRASHED} for number in (1, 2, 4, 5)]
    assert (result["imported"], result["duplicates"]) == (3, 0)
    assert [drawing.file_name for drawing in study.drawings.all()] == ["0.png", "3.png", "6.png"]


def test_a_decoder_that_hangs_inside_a_job_ends_its_process_as_a_crash_would(tmp_path, monkeypatch):
    monkeypatch.setenv("LIMNER_IMAGE_SECONDS", "0")
    os.mkfifo(tmp_path / "endless")
    with pytest.raises(CrashedError):
        Children(1).call(decoding.store_file, 1, tmp_path / "endless", "", 10**6, seconds=60)


def test_a_copy_does_not_take_its_originals_name(lead, study, run_jobs):
    import_zip(lead, run_jobs, zipped(dict.fromkeys(["a - Copy.png", "a (1).png", "a.png", "a copy.png"], scan(0))))
    assert study.drawings.get().file_name == "a.png"


def test_a_cancelled_archive_is_discarded(lead, study):
    job = upload(lead, "batch.zip", zipped({"a.png": scan(0)})).json()
    lead.post(f"{API}jobs/{job['id']}/cancel/")
    lead.get("/studies/gods/import/")
    assert default_storage.listdir(f"studies/{study.pk}/archives")[1] == []


def test_damaged_archives_and_entries_are_named(lead, run_jobs):
    data = zipped({"a.png": scan(0), "b.png": scan(1)}, zipfile.ZIP_STORED)
    assert "damaged" in upload(lead, "cut.zip", data[:-40]).json()["file"][0]
    assert "no images" in upload(lead, "none.zip", zipped({"notes.txt": b"x"})).json()["file"][0]
    result = import_zip(lead, run_jobs, data[:200] + b"\1\2\3\4" + data[204:])
    assert (result["imported"], [failure["name"] for failure in result["failed"]]) == (1, ["a.png"])


def test_archives_past_a_limit_are_refused_without_being_loaded(settings):
    one = zipped({"a.png": b"x"})
    start, end = one.index(b"PK\1\2"), one.index(b"PK\5\6")
    directory = one[start:end] * 1_000_000
    many = BytesIO(one[:start] + directory + struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, len(directory), start, 0))
    settings.LIMNER_MAX_ARCHIVE_BYTES = 10**7
    bomb = BytesIO(zipped({"a.png": bytes(10**7 + 1)}))
    for archive, limit in (many, "200,000 files"), (bomb, "0.01 GB"):
        tracemalloc.start()
        began = time.process_time()
        with pytest.raises(InputError, match=limit), open_archive(archive, limited=True):
            pass
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 10**7
        assert time.process_time() - began < 2


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_gods_names_give_variables_and_pair_the_sides(lead, viewer, order):
    names = ["ch10_ge_m_rbc_13_01_abc-r.tif", "CH10_ge_m_rbc_13_01_abc-v.jpg"]
    ids = {side: upload(lead, names[side], scan(side)).json()["id"] for side in order}
    (front,) = lead.get(f"{API}drawings/").json()["results"]
    expected = {"id": ids[0], "back": ids[1], "country": "CH", "sex": "male", "age_months": 157, "context": "religious"}
    assert {name: front[name] for name in expected} == expected
    assert viewer.get(f"{API}drawings/{ids[1]}/").status_code == 404


def test_sheets_of_one_name_pair_within_their_folders(study, add_drawing):
    places = ("a", "r"), ("b", "v"), ("b", "r"), ("a", "v")
    ids = [add_drawing(f"{folder}/jp04_to_f_pa_08_xx_abc-{side}.png").pk for folder, side in places]
    assert dict(study.drawings.fronts().values_list("id", "back")) == {ids[0]: ids[3], ids[2]: ids[1]}


def test_only_leads_import(annotator, viewer, outsider):
    for client, status in (annotator, 403), (viewer, 403), (outsider, 404):
        for path in "drawings/", "uploads/", "metadata/":
            assert client.post(API + path, {"file": file_of("a.png", scan(0))}).status_code == status


def test_all_the_real_formats_import(study):
    paths = sorted(samples("formats").iterdir())
    outcomes = [one for file in intake.import_files(study, [(path, path.name) for path in paths]) for one in file]
    assert {(outcome.status, outcome.reason) for outcome in outcomes} == {("imported", "")}
    assert study.drawings.count() > len(paths)
