"""People and gods. Each is drawn in a frame that runs from y = -1, above the head, to y = 1 at the feet."""

import numpy as np

from limner.synthetic import children as c
from limner.synthetic.shapes import directions, oval, puff, star
from limner.synthetic.strokes import Hand

HUMAN, NON_HUMAN, ACCESSORY = "C1", "C2", "A2"
HEAD, EYE, NOSE, MOUTH, EAR, HAIR, BEARD = (f"A1.2.{part}" for part in range(1, 8))
CLOTHES, ARM, HAND, LEG, FOOT = (f"A1.{part}" for part in range(3, 8))
SIDES = (-1, 1)


def human(hand: Hand, child: c.Child) -> None:
    """A human god, from a tadpole figure to a robed and bearded one."""
    rng = hand.rng
    skill = child.maturity + rng.gauss(0.1, 0.2)
    ink = rng.choice((c.BLACK, c.BLACK, c.BROWN, child.palette.favourites[0]))
    skin = c.SKINS[0] if hand.pencil else rng.choice(c.SKINS)  # too pale for a pencil to shade
    tadpole, stick = skill < 0.08, skill < 0.24
    radius = rng.uniform(0.42, 0.5) if tadpole else rng.uniform(0.25, 0.34)
    neck = -0.78 + 2 * radius
    if rng.random() < (0.55 if child.religious else 0.08):
        _wings(hand, neck - 0.3 * tadpole, rng.choice((c.SKY, c.GOLD, *child.palette.favourites)))
    if tadpole:
        _arms(hand, ink, radius * 0.8, neck - radius * 0.6)
        _legs(hand, ink, 0.14, neck - 0.05)
    elif stick:
        hand.line(ink, [(0, neck), (0, 0.45)])
        _arms(hand, ink, 0, neck + 0.17)
        _legs(hand, ink, 0, 0.45)
    else:
        _dressed_body(hand, ink, skin, neck, child.palette)
    head = hand.at(0, neck - radius, radius, tilt=0.025)
    _head(head, ink, None if stick else skin, skill)
    if rng.random() < (0.85 if child.religious else 0.15):
        with hand.sheet.box(ACCESSORY):
            ring = oval(0, -1.5, 0.85, 0.2, end=1.06)
            head.line(c.GOLD, ring, ring * (1.04, 1), width=9)
    elif rng.random() < 0.25:
        with hand.sheet.box(ACCESSORY):
            spikes = [(x, -1.2 if i % 2 else -1.65) for i, x in enumerate(np.linspace(-0.75, 0.75, 7))]
            head.shape([*spikes, (0.6, -0.8), (-0.6, -0.8)], c.ORANGE, c.YELLOW)


def bystander(hand: Hand, palette: c.Palette) -> None:
    """One of a crowd: small and faceless."""
    box, colour = hand.sheet.box, hand.rng.choice(palette.favourites)
    with box(HUMAN):
        lift = hand.rng.choice((-0.6, -0.5, 0.25))
        for side in SIDES:
            with box(ARM):
                hand.line(c.BLACK, [(0, -0.15), (side * 0.58, lift)], width=4)
            with box(LEG):
                hand.line(c.BLACK, [(side * 0.1, 0.45), (side * 0.22, 1)], width=4)
        hand.shape([(0, -0.45), (0.38, 0.5), (-0.38, 0.5)], colour, colour)
        hand.point(CLOTHES, (0, 0.15))
        with box(HEAD):
            hand.shape(oval(0, -0.68, 0.29, 0.3), c.BLACK, None)


def light(hand: Hand, child: c.Child) -> None:
    rng = hand.rng
    for colour, count, reach in ((c.YELLOW, 44, 1), (c.GOLD, 26, 0.95), (child.palette.glow, 17, 0.85)):
        rays = directions([(i + rng.random() * 0.7) / count for i in range(count)])
        hand.line(colour, *([ray * 0.3, ray * reach * rng.uniform(0.72, 1)] for ray in rays), width=9)
    hand.shape(star(0.68, rng.randint(8, 12)) * 0.52, c.ORANGE, c.YELLOW)
    hand.shape(oval(0, 0, 0.17, 0.17), c.GOLD, None)


def sun_god(hand: Hand, child: c.Child) -> None:
    hand.shape(star(0.62, hand.rng.randint(9, 14)), c.ORANGE, hand.rng.choice((c.GOLD, child.palette.glow)))
    hand.shape(oval(0, 0, 0.56, 0.56), c.ORANGE, c.YELLOW)
    if hand.rng.random() < 0.6:
        _face(hand.at(0, 0, 0.52), c.BROWN)


def cloud_god(hand: Hand, child: c.Child) -> None:
    _shine(hand, 1.15, 0.95)
    hand.shape(puff(0, 0, 0.95, 0.58, 9), c.BLUE, child.palette.sky, pressure=120)
    if hand.rng.random() < 0.5:
        _face(hand.at(0, -0.03, 0.42), c.NAVY)


def eye(hand: Hand, child: c.Child) -> None:
    _shine(hand, 1.1, 0.9)
    lid = np.array([(x, 0.45 * (1 - x * x)) for x in np.linspace(-1, 1, 15)]) * (0.8, 1)
    hand.shape([*lid, *-lid], c.BLACK, None)
    hand.shape(oval(0, 0, 0.34, 0.34), c.BLACK, child.palette.favourites[0])
    hand.shape(oval(0, 0, 0.14, 0.14), c.BLACK, c.BLACK, pressure=220)
    hand.point(EYE, (0, -0.05))


def heart(hand: Hand, child: c.Child) -> None:
    _shine(hand, 1, 1)
    outline = [*oval(-0.34, -0.22, 0.34, 0.34, 0.4, 0.98), *oval(0.34, -0.22, 0.34, 0.34, 0.52, 1.1), (0, 0.68)]
    hand.shape(outline, c.RED, hand.rng.choice((c.RED, c.PINK, child.palette.favourites[0])))


def _dressed_body(hand: Hand, ink: str, skin: str, neck: float, palette: c.Palette) -> None:
    rng = hand.rng
    cloth, trim = rng.sample(palette.favourites, 2)
    hem, flare = rng.choice((0.88, 0.88, 0.62, 0.45)), rng.uniform(0.3, 0.46)
    flare *= 0.7 if hem < 0.5 else 1
    _arms(hand, ink, 0.1, neck + 0.12, cloth, skin)
    _legs(hand, ink, 0.12, hem - 0.04, width=11)
    body = [(-0.15, neck - 0.03), (0.15, neck - 0.03), (flare, hem), (0, hem + 0.03), (-flare, hem)]
    hand.shape(body, ink, cloth if rng.random() < 0.88 else None)
    hand.point(CLOTHES, (0, hem - 0.2))
    if rng.random() < 0.5:
        waist = 0.075 + flare / 2
        hand.line(trim, [(-waist, (neck + hem) / 2), (waist, (neck + hem) / 2)], width=13)
    if rng.random() < 0.5:
        zigzag = [(x * flare, hem - 0.05 - 0.08 * (i % 2)) for i, x in enumerate(np.linspace(-0.85, 0.85, 9))]
        hand.line(c.GOLD if cloth in (c.RED, c.BLUE, c.PURPLE) else c.RED, zigzag)


def _arms(hand: Hand, ink: str, x: float, y: float, cloth: str | None = None, skin: str | None = None) -> None:
    """Sticks or sleeves from shoulders at (±x, y), mostly with hands."""
    pose, hands = hand.rng.uniform(-0.3, 0.3), hand.rng.random() < 0.8
    for side in SIDES:
        wrist = np.array([side * (x + 0.5), y + pose + hand.rng.uniform(-0.12, 0.12)])
        with hand.sheet.box(ARM):
            if cloth:
                cuff = wrist + np.array([(-side * 0.03, -0.08), (-side * 0.06, 0.11)])
                hand.shape([(side * x, y - 0.07), *cuff, (side * x, y + 0.12)], ink, cloth)
            else:
                hand.line(ink, [(side * x, y), wrist.tolist()])
        if hands:
            fingertips = wrist + directions(np.arange(-2, 3) / 10) * (side * 0.13, 0.13)
            hand.line(ink, *([wrist, tip] for tip in fingertips), width=4)
            if skin:
                hand.shape(wrist + oval(0, 0, 0.07, 0.07), ink, skin)
            hand.point(HAND, wrist)


def _legs(hand: Hand, ink: str, x: float, y: float, *, width: int = 6) -> None:
    """From hips at (±x, y), mostly with feet. Under a long robe only the feet show."""
    stance, feet = hand.rng.uniform(0.15, 0.25), hand.rng.random() < 0.8
    for side in SIDES:
        if y < 0.8:
            with hand.sheet.box(LEG):
                hand.line(ink, [(side * x, y), (side * stance, 0.94)], width=width)
        if feet:
            hand.shape(oval(side * (stance + 0.05), 0.95, 0.11, 0.05), ink, c.BROWN)
            hand.point(FOOT, (side * (stance + 0.05), 0.95))


def _shine(hand: Hand, wide: float, tall: float) -> None:
    rays = directions(np.linspace(0, 1, hand.rng.randint(18, 26), endpoint=False)) * (wide, tall)
    hand.line(c.GOLD, *([ray * 0.55, ray * hand.rng.uniform(0.85, 1)] for ray in rays), width=8)


def _wings(hand: Hand, neck: float, colour: str) -> None:
    feathers = [oval(x, y, 0.15, 0.14, -0.1, 0.3) for x, y in ((0.76, -0.2), (0.63, 0.06), (0.47, 0.28), (0.27, 0.42))]
    wing = np.concatenate([[(0.05, 0.15), (0.3, -0.14), (0.6, -0.38), (0.92, -0.48)], *feathers])
    for side in SIDES:
        with hand.sheet.box(ACCESSORY):
            hand.shape(wing * (side, 1) + (0, neck), colour, colour, pressure=120)


def _head(head: Hand, ink: str, skin: str | None, skill: float) -> None:
    """Drawn in a frame where the head is the unit circle."""
    rng, box = head.rng, head.sheet.box
    bearded = skin is not None and rng.random() < 0.55
    hair = rng.choice((c.GREY, c.GREY, c.GREY, c.BROWN) if bearded else c.HAIRS)
    if rng.random() < 0.35:
        for side in SIDES:
            head.shape(oval(side * 1.02, 0.05, 0.2, 0.24), ink, skin)
            head.point(EAR, (side * 1.08, 0.05))
    with box(HEAD):
        head.shape(oval(0, 0, rng.uniform(0.92, 1.05), 1), ink, skin, pressure=200)
    if bearded:
        length = rng.uniform(1.4, 2.1)
        chin = [(0.9, 0.3), (0.8, 0.95), (0.4, length * 0.8), (0, length), (-0.4, length * 0.8), (-0.8, 0.95)]
        head.shape(
            [*chin, (-0.9, 0.3), (-0.45, 0.42), (0, 0.3), (0.45, 0.42)],
            hair,
            None if head.pencil else hair,
            pressure=145,
        )
        head.point(BEARD, (0, (0.8 + length) / 2))
    if rng.random() < 0.8:
        with box(HAIR):
            if skill < 0.3:
                head.line(hair, *([tip * 0.92, tip * 1.28] for tip in directions(np.linspace(0.58, 0.92, 9))))
            else:
                drop = rng.choice((0, 0.9, 1.3))
                for side in SIDES:
                    locks = [oval(0, 0, k, k * 0.4 + 0.62, 0.75, 0.97) for k in (0.95, 1.05, 1.15)]
                    locks = [np.array([*lock, lock[-1] * (1 + drop / 10, 1) + (0, drop)]) for lock in locks]
                    fringe = [[(0, -1), (x * 0.6, -0.72 - x / 8), (x, -0.62 + x * x * 0.3)] for x in (0.3, 0.6, 0.9)]
                    head.line(hair, *(np.array(path) * (side, 1) for path in [*locks, *fringe]), width=9)
    _face(head, ink if ink in (c.BLACK, c.BROWN) else c.BLACK, cheeks=not bearded)


def _face(head: Hand, ink: str, *, cheeks: bool = True) -> None:
    rng = head.rng
    eyes, apart = rng.random(), rng.uniform(0.32, 0.42)
    for x in (-apart, apart):
        if eyes < 0.2:
            head.line(ink, oval(x, -0.22, 0.17, 0.13, 0, 0.5), width=5)
        else:
            if eyes > 0.65:
                head.shape(oval(x, -0.17, 0.2, 0.2), ink, None)
            head.dot(ink, x, -0.15, 0.07)
        head.point(EYE, (x, -0.15))
    if cheeks and rng.random() < 0.55:
        for side in SIDES:
            head.shape(oval(side * 0.62, 0.22, 0.16, 0.14), None, c.PINK)
    if rng.random() < 0.6:
        head.line(ink, [(0.02, -0.02), (-0.1, 0.2), (0.08, 0.22)], width=4)
        head.point(NOSE, (0, 0.14))
    if rng.random() < 0.94:
        head.line(c.RED, oval(0, 0.35, rng.uniform(0.3, 0.48), 0.3, 0.06, 0.44))
        head.point(MOUTH, (0, 0.63))
