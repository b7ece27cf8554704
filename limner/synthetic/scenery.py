"""What surrounds a god. Single things are drawn in a frame that runs from y = -1 to 1; backdrops in pixels."""

from itertools import pairwise

import numpy as np

from limner.synthetic import children as c
from limner.synthetic.shapes import directions, oval, puff, rectangle, star
from limner.synthetic.strokes import Hand

CELESTIAL, ELEMENTAL, ARCHITECTURE, VEGETATION = "A3", "A4", "A5", "A6"


def sun(hand: Hand, palette: c.Palette) -> None:
    with hand.sheet.box(CELESTIAL):
        rays = directions(np.linspace(0, 1, hand.rng.randint(9, 15), endpoint=False))
        hand.line(c.GOLD, *([ray * 0.55, ray * hand.rng.uniform(0.85, 1.05)] for ray in rays), width=8)
        hand.shape(oval(0, 0, 0.52, 0.52), hand.rng.choice((c.GOLD, palette.glow)), c.YELLOW, pressure=215)


def moon(hand: Hand, palette: c.Palette) -> None:
    with hand.sheet.box(CELESTIAL):
        hand.shape([*oval(0.2, 0, 0.9, 0.9, 0.2, 0.8), *oval(0.55, 0, 0.7, 0.85, 0.73, 0.27)], c.GOLD, None)
        hand.line(c.YELLOW, *(oval(x, 0, 0.85 - x / 4, 0.82, 0.24, 0.76) for x in (0.2, 0.3, 0.4, 0.5)), width=10)


def twinkle(hand: Hand, palette: c.Palette) -> None:
    with hand.sheet.box(CELESTIAL):
        hand.at(0, 0, 1, tilt=0.1).shape(star(0.48, 5), c.GOLD, c.YELLOW, pressure=220)


def cloud(hand: Hand, palette: c.Palette) -> None:
    with hand.sheet.box(ELEMENTAL):
        fill = hand.rng.choice((None, palette.sky))
        hand.shape(puff(0, 0, 2, 1, hand.rng.randint(8, 11)), c.BLUE, fill, pressure=95)


def rainbow(hand: Hand, palette: c.Palette) -> None:
    with hand.sheet.box(ELEMENTAL):
        for band, colour in enumerate((c.RED, c.ORANGE, c.YELLOW, c.GREEN, c.BLUE, c.PURPLE)):
            radii = 1.9 - band * 0.17 - np.array([0, 0.08])
            hand.line(colour, *(oval(0, 0.95, radius, radius, 0.5, 1) for radius in radii), width=9)


def house(hand: Hand, palette: c.Palette) -> None:
    rng = hand.rng
    ink = rng.choice((c.BLACK, c.BROWN))
    with hand.sheet.box(ARCHITECTURE):
        hand.shape(rectangle(0.35, -0.85, 0.55, -0.3), ink, c.GREY)
        hand.shape(rectangle(-0.7, -0.15, 0.7, 1), ink, rng.choice(palette.favourites), pressure=160)
        hand.shape([(-0.88, -0.15), (rng.uniform(-0.1, 0.1), -1), (0.88, -0.15)], ink, c.RED)
        hand.shape(rectangle(-0.48, 0.35, -0.1, 1), ink, c.BROWN)
        hand.shape(rectangle(0.1, 0.1, 0.52, 0.52), ink, None)
        hand.line(ink, [(0.31, 0.1), (0.31, 0.52)], [(0.1, 0.31), (0.52, 0.31)], width=4)


def tree(hand: Hand, palette: c.Palette) -> None:
    rng = hand.rng
    with hand.sheet.box(VEGETATION):
        hand.shape([(-0.1, 0), (0.1, 0), (0.12, 0.7), (0.2, 1), (-0.2, 1), (-0.12, 0.7)], c.BROWN, c.BROWN)
        if rng.random() < 0.3:
            for top, spread in ((-0.3, 0.62), (-0.65, 0.5), (-1, 0.36)):
                hand.shape([(0, top), (spread, top + spread * 1.4), (-spread, top + spread * 1.4)], c.FOREST, c.GREEN)
            return
        hand.shape(puff(0, -0.38, 0.64, 0.62, 9), c.FOREST, palette.grass)
        for x, y in directions(np.arange(rng.choice((0, 4, 5))) * 0.22):
            hand.dot(c.RED, x * rng.uniform(0.2, 0.4), y * rng.uniform(0.2, 0.4) - 0.38, 0.05)


def flower(hand: Hand, palette: c.Palette) -> None:
    with hand.sheet.box(VEGETATION):
        hand.line(c.FOREST, [(0, -0.2), (0, 1)], [(-0.4, 0.3), (0, 0.75), (0.4, 0.25)])
        petals = hand.rng.choice((c.RED, c.PINK, palette.favourites[-1]))
        hand.shape(puff(0, -0.45, 0.55, 0.55, 6), petals, petals)
        hand.dot(c.GOLD, 0, -0.45, 0.13)


def wash(hand: Hand, colour: str, top: float, bottom: float, pressure: int) -> None:
    """Colour a band of the page in overlapping patches, each about as wide as a wrist can swing."""
    rng, width = hand.rng, hand.sheet.width
    seams = [(width * (k + rng.uniform(-0.1, 0.1)), rng.uniform(-0.1, 0.1) * (bottom - top)) for k in (0.33, 0.67)]
    for (left, left_lean), (right, right_lean) in pairwise([(22, 0.0), *seams, (width - 22, 0.0)]):
        low = bottom + rng.uniform(-12, 12)
        patch = [(left + left_lean, top), (right + right_lean + 8, top), (right - right_lean + 8, low)]
        slant = rng.uniform(-0.08, -0.02) if bottom - top > 200 else 0
        hand.shade([*patch, (left - left_lean, low)], colour, pressure, slant=slant)


def grass(hand: Hand, colour: str, top: float) -> None:
    rng, (width, height) = hand.rng, hand.sheet.size
    wash(hand, colour, top, height - 12, 180)
    blades = [(x + rng.uniform(-6, 6), top + rng.uniform(10, 45)) for x in range(20, width - 15, 19)]
    hand.line(c.FOREST, *([(x, y), (x + rng.uniform(-8, 14), y - rng.uniform(22, 44))] for x, y in blades), width=5)


def rings(hand: Hand, colours: tuple[str, ...], centre: np.ndarray) -> None:
    """Circles of light round a centre, in the colours by turns."""
    for ring in range(hand.rng.randint(4, 7)):
        radii = 170 + 62 * ring + np.arange(4) * 11
        loops = [centre + directions(np.linspace(0, 1.03, 60) + hand.rng.random()) * radius for radius in radii]
        hand.line(colours[ring % len(colours)], *loops, width=12, pressure=175)


def beams(hand: Hand, colour: str, centre: np.ndarray) -> None:
    """Wedges of light from a centre to the edges of the page, in yellow and another colour by turns."""
    count = hand.rng.choice((12, 14, 16))
    for beam in range(count):
        rays = directions((beam + np.linspace(-0.45, 0.45, 4)) / count)
        margins = np.where(rays > 0, np.subtract(hand.sheet.size, 15), 15)
        tips = centre + rays * ((margins - centre) / rays).min(axis=1, keepdims=True)
        hand.shade([centre, *tips], colour if beam % 2 else c.YELLOW, 140 if beam % 2 else 175, slant=beam / count)
