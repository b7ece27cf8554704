"""Reading image files as people really save them."""

import struct
import zlib
from io import BytesIO

import numpy as np
import pypdfium2 as pdfium
import pytest
import tifffile
from PIL import Image, ImageCms

from limner.errors import InputError
from limner.images import image_files, inspect_image, is_image_name, read_image, split_pages
from tests.library.pictures import doodle, same, saved
from tests.samples import samples

PAGE = doodle(0, (120, 80))
# How each orientation's pixels are stored, from the EXIF standard's table of where row 0 and column 0 lie.
STORED = {
    1: lambda upright: upright,
    2: lambda upright: upright[:, ::-1],
    3: lambda upright: upright[::-1, ::-1],
    4: lambda upright: upright[::-1],
    5: lambda upright: upright.swapaxes(0, 1),
    6: lambda upright: upright[:, ::-1].swapaxes(0, 1),
    7: lambda upright: upright[::-1, ::-1].swapaxes(0, 1),
    8: lambda upright: upright[::-1].swapaxes(0, 1),
}


def difference(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second)).mean()


def tiff(*pages, **options):
    file = BytesIO()
    with tifffile.TiffWriter(file, bigtiff=options.pop("bigtiff", False), byteorder=options.pop("order", "<")) as out:
        for page in pages:
            out.write(page, **options)
    return file


def red_and_blue_swapped():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF"])
def test_each_format_is_read_whatever_the_file_is_called(tmp_path, kind):
    path = tmp_path / "Zoé_рисунок_画.jpg"
    PAGE.save(path, kind, quality=95) if kind in ("JPEG", "WEBP") else PAGE.save(path, kind)
    image, info = read_image(path), inspect_image(path)
    assert (image.mode, info.format, info.width, info.height, info.pages) == ("RGB", kind, 120, 80, 1)
    assert difference(image, PAGE) < 4


def test_heic_is_read_upright():
    pillow_heif = pytest.importorskip("pillow_heif")
    exif, file = Image.Exif(), BytesIO()
    exif[274] = 6
    pillow_heif.from_pillow(Image.fromarray(STORED[6](np.asarray(PAGE)))).save(file, exif=exif.tobytes(), quality=95)
    assert (inspect_image(file).width, inspect_image(file).height) == PAGE.size
    assert difference(read_image(file), PAGE) < 4


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_comes_out_upright_and_without_exif(kind, orientation):
    exif = Image.Exif()
    exif.update({274: orientation, 315: "A child's name"})
    file = saved(Image.fromarray(STORED[orientation](np.asarray(PAGE))), kind, exif=exif)
    image, info = read_image(file), inspect_image(file)
    assert (info.width, info.height) == image.size == PAGE.size
    assert difference(image, PAGE) < 6
    assert not image.info
    assert b"child" not in saved(image, "TIFF").getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_unreadable_exif_does_not_cost_the_drawing(kind):
    assert difference(read_image(saved(PAGE, kind, exif=b"Exif\0\0not what it should be")), PAGE) < 6


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparent_paper_is_white(mode):
    strokes = Image.new("RGBA", (3, 1))
    strokes.putdata([(0, 0, 0, 0), (0, 0, 0, 255), (0, 0, 0, 128)])
    image = read_image(saved(strokes.quantize() if mode == "P" else strokes.convert(mode), "PNG"))
    assert np.asarray(image)[0].tolist() == [[255] * 3, [0] * 3, [127] * 3]


def test_deep_images_are_scaled():
    ramp = np.arange(256, dtype=np.uint16)[None].repeat(4, axis=0)
    deep = ramp * 257
    for file in (
        saved(Image.fromarray(deep), "PNG"),
        tiff(deep),
        tiff(deep, order=">"),
        tiff(65535 - deep, photometric="miniswhite"),
        tiff(np.dstack([deep] * 3), photometric="rgb"),
        tiff((ramp / 255).astype(np.float32)),
    ):
        assert same(read_image(file), np.dstack([ramp] * 3))


@pytest.mark.parametrize(("mode", "kind"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("LAB", "TIFF"), ("P", "TIFF")])
def test_other_colour_spaces_keep_their_colours(mode, kind):
    assert difference(read_image(saved(PAGE.convert(mode), kind)), PAGE) < 5


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_an_embedded_profile_is_applied(mode):
    file = saved(Image.new("RGB", (4, 4), "red").convert(mode), "PNG", icc_profile=red_and_blue_swapped())
    assert read_image(file).getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=1)


def test_a_profile_that_is_unusable_or_very_long_is_no_obstacle():
    assert same(read_image(saved(PAGE, "PNG", icc_profile=bytes(3 * 2**20))), PAGE)


def test_a_jpeg_can_be_decoded_reduced():
    assert read_image(saved(doodle(0, (1600, 1200)), "JPEG"), at_least=300).size == (400, 300)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "PDF"])
def test_a_truncated_file_is_refused(kind):
    data = saved(doodle(0), kind).getvalue()
    with pytest.raises(InputError, match="truncated"):
        read_image(BytesIO(data[: len(data) // 2]))


@pytest.mark.parametrize(("data", "reason"), [(b"", "empty"), (b"name,age\nZoe,9\n", "not a JPEG")])
def test_what_is_no_image_is_refused(data, reason):
    for read in (read_image, inspect_image):
        with pytest.raises(InputError, match=reason):
            read(BytesIO(data))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [15_000, 100_000])
def test_an_oversized_image_is_refused_from_its_header(side):
    data = saved(PAGE, "PNG").getvalue()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    huge = BytesIO(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    for read in (read_image, inspect_image):
        with pytest.raises(InputError, match="limit of 200 megapixels"):
            read(huge)


@pytest.mark.parametrize("options", [{}, {"compression": "zlib", "rowsperstrip": 7}, {"order": ">"}, {"bigtiff": True}])
def test_a_tiffs_pages_keep_every_bit(options):
    pages = np.random.default_rng(0).integers(0, 2**16, (3, 20, 30, 3), np.uint16)
    file = tiff(*pages, photometric="rgb", resolution=(300, 300), **options)
    split = list(split_pages(file))
    assert inspect_image(file).pages == len(split) == 3
    assert list(split_pages(file, first=2)) == split[2:]
    for page, (data, extension) in zip(pages, split, strict=True):
        assert same(tifffile.imread(BytesIO(data)), page)
        assert (extension, inspect_image(BytesIO(data)).dpi) == (".tif", 300)


@pytest.mark.parametrize("compression", ["jpeg", "tiff_lzw", "tiled"])
def test_a_split_page_reads_as_it_did_in_its_file(compression):
    pages = [doodle(seed, (128, 96)) for seed in range(2)]
    if compression == "tiled":
        file = tiff(*map(np.asarray, pages), tile=(32, 32))
    else:
        file = saved(pages[0], "TIFF", save_all=True, append_images=pages[1:], compression=compression)
    for number, (data, _) in enumerate(split_pages(file)):
        assert same(read_image(BytesIO(data)), read_image(file, page=number))
        assert difference(read_image(BytesIO(data)), pages[number]) < 6


def test_a_preview_is_no_page_and_a_profile_belongs_to_its_own_page():
    red, file = np.full((8, 8, 3), (255, 0, 0), np.uint8), BytesIO()
    with tifffile.TiffWriter(file) as out:
        out.write(red, iccprofile=red_and_blue_swapped())
        out.write(red[:2, :2], subfiletype=1)
        out.write(red)
    assert inspect_image(file).pages == 2
    assert [read_image(file, page=page).getpixel((0, 0))[0] > 250 for page in (0, 1)] == [False, True]


@pytest.mark.parametrize("dpi", [72, 150, 300])
def test_a_pdf_gives_back_its_scans_pixel_for_pixel(dpi):
    scan = Image.fromarray(np.random.default_rng(0).integers(0, 256, (301, 437, 3), np.uint8))
    document, file = pdfium.PdfDocument.new(), BytesIO()
    width, height = (side * 72 / dpi for side in scan.size)
    for rotation in (0, 90):
        page, image = document.new_page(width, height), pdfium.PdfImage.new(document)
        image.set_bitmap(pdfium.PdfBitmap.from_pil(scan))
        image.set_matrix(pdfium.PdfMatrix().scale(width, height))
        page.insert_obj(image)
        page.gen_content()
        page.set_rotation(rotation)
    document.save(file)
    level, turned = (read_image(BytesIO(data)) for data, _ in split_pages(file))
    assert same(level, scan)
    assert same(turned, scan.transpose(Image.Transpose.ROTATE_270))
    assert inspect_image(file).dpi == dpi
    with pytest.raises(InputError, match="Page 1 is larger"):
        list(split_pages(file, max_pixels=100_000))


def test_folders_give_their_images_once_and_in_order(tmp_path):
    kept = ["a.JPG", "b/no-extension", "b/z.png", "c.tif"]
    for name in [*kept, ".DS_Store", "._a.JPG", "Thumbs.db", "b/desktop.ini", "__MACOSX/a.JPG", "t.xlsx", ".git/x"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
        assert is_image_name(name) == (name in kept)
    (tmp_path / "b/back").symlink_to(tmp_path)
    assert image_files([tmp_path, tmp_path / "b/../c.tif"]) == [tmp_path / name for name in kept]


def test_real_files_of_every_format_are_read():
    upright = read_image(samples("formats") / "Landscape_1.jpg")
    hopper = read_image(samples("formats") / "hopper.bmp")
    for path in image_files([samples("formats")]):
        image, info = read_image(path), inspect_image(path)
        assert (image.mode, image.size) == ("RGB", (info.width, info.height))
        if path.name.startswith(("Landscape", "hopper")):
            assert difference(image, upright if path.name.startswith("Landscape") else hopper) < 8, path.name
