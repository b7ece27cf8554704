"""Taking one page out of a TIFF without decoding it, so that every bit of the scan is kept."""

from io import BytesIO
from typing import BinaryIO

from PIL import ExifTags, TiffImagePlugin, TiffTags

Tag = ExifTags.Base
OLD_JPEG = 6
# Their values are places in the container, which mean nothing in another file. Unknown tags may be too.
POINTERS = {Tag.SubIFDs, Tag.ExifOffset, Tag.GPSInfo, Tag.ExifInteroperabilityOffset, Tag.FreeOffsets}


def page_as_file(page: TiffImagePlugin.TiffImageFile, container: BinaryIO) -> bytes:
    tags, file = page.tag_v2, BytesIO()
    if Tag.StripOffsets not in tags or Tag.TileWidth in tags or tags.get(Tag.Compression) == OLD_JPEG:
        # Pillow cannot rewrite the places of tiles or of old JPEG tables, so these few are decoded and saved again.
        page.save(file, "TIFF", compression="tiff_adobe_deflate", icc_profile=page.info.get("icc_profile"))
        return file.getvalue()
    strips, offsets = BytesIO(), []
    size = container.seek(0, 2)
    for offset, length in zip(tags[Tag.StripOffsets], tags[Tag.StripByteCounts], strict=True):
        if max(offset, strips.tell()) + length > size:
            raise EOFError("A strip runs past the end of the file.")
        offsets.append(strips.tell())
        container.seek(offset)
        strips.write(container.read(length))
    copy = TiffImagePlugin.ImageFileDirectory_v2(prefix=tags.prefix)
    for tag in set(tags) & set(TiffTags.TAGS_V2) - POINTERS:
        copy.tagtype[tag] = tags.tagtype[tag]
        copy[tag] = tags[tag]
    copy.tagtype[Tag.StripOffsets] = TiffTags.LONG
    copy[Tag.StripOffsets] = tuple(offsets)  # Saving moves them to just after the tags.
    copy.save(file)
    file.write(strips.getbuffer())
    return file.getvalue()
