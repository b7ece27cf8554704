"""From any of Pillow's modes to 8-bit sRGB on white."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import ExifTags, Image, ImageCms

from limner.errors import InputError

WHITE_IS_ZERO = 0


def to_srgb(image: Image.Image) -> Image.Image:
    """The image in mode RGB, with its profile applied and laid over white. It may be the same object."""
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = _eight_bit_grey(image)
    opacity = None
    if image.has_transparency_data:
        image = image.convert("LA" if image.mode in ("1", "L", "LA") else "RGBA")
        opacity = image.getchannel("A")
        image = image.convert(image.mode.removesuffix("A"))
    if image.mode not in ("L", "RGB", "CMYK", "LAB"):
        image = image.convert("RGB")
    if isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
        image = transform.apply(image)
    if image.mode != "RGB":
        image = image.convert("RGB")
    if opacity is None:
        return image
    paper = Image.new("RGB", image.size, "white")
    paper.paste(image, mask=opacity)
    return paper


def _eight_bit_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit scan white."""
    tags = getattr(image, "tag_v2", {})
    levels = np.asarray(image)
    if image.mode.startswith("I;16"):
        white = 2 ** tags.get(ExifTags.Base.BitsPerSample, (16,))[0] - 1
        grey = np.rint(np.arange(2**16) * 255 / white).clip(0, 255).astype(np.uint8)[levels]
    elif image.mode == "F" and levels.min() >= 0 and levels.max() <= 1:
        grey = np.rint(levels * 255).astype(np.uint8)
    else:
        raise InputError("The image's signed or 32-bit levels do not say which is white. Save it with 8 or 16 bits.")
    if image.mode != "F" and tags.get(ExifTags.Base.PhotometricInterpretation) == WHITE_IS_ZERO:
        grey = 255 - grey
    if "transparency" in image.info:
        grey[levels == image.info["transparency"]] = 255
    return Image.fromarray(grey)


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is sRGB already, and for an unusable one, which image viewers ignore as well."""
    try:
        transform = ImageCms.buildTransform(BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    if mode == "RGB":
        probe = (np.indices((16, 16, 16)).reshape(3, 1, -1).transpose(1, 2, 0) * 17).astype(np.uint8)
        if np.abs(np.asarray(transform.apply(Image.fromarray(probe)), int) - probe).max() <= 1:
            return None
    return transform
