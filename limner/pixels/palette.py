"""The 117 reference colours, and the ten colours that they are summed into."""

from limner.blocks import COLOURS

Rgb = tuple[int, int, int]

SHADES = (
    *((204, 229, 255), (153, 204, 255), (102, 178, 255), (51, 153, 255), (0, 128, 255)),
    *((0, 102, 204), (0, 76, 153), (0, 51, 102), (0, 25, 51)),
)
# A hue arranges a shade's Low, Middle and High as red, green and blue. Lower-case m is M, but 127 for 128.
HUES = {
    "red": ("HLL", "HLm"),
    "orange": ("HML",),
    "yellow": ("HHL",),
    "green": ("MHL", "LHL", "LHM"),
    "cyan": ("LHH",),
    "blue": ("LMH", "LLH"),
    "purple": ("mLH",),
    "pink": ("HLH",),
}
GREYS = {"achromatic": (224, 192, 160, 128, 96, 64, 32, 0), "white": (255,)}


def _references(colour: str) -> tuple[Rgb, ...]:
    if colour in GREYS:
        return tuple((grey, grey, grey) for grey in GREYS[colour])
    shades = [{"L": low, "M": mid, "m": 127 if mid == 128 else mid, "H": high} for low, mid, high in SHADES]
    return tuple((shade[hue[0]], shade[hue[1]], shade[hue[2]]) for hue in HUES[colour] for shade in shades)


REFERENCES = {colour: _references(colour) for colour in COLOURS}
"""In the order that settles ties."""


def swatches(colour: str) -> list[str]:
    """A colour's references as CSS colours, each hue from light to dark."""
    return [f"#{bytes(reference).hex()}" for reference in REFERENCES[colour]]
