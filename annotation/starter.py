"""The codebook and the two tasks that a new study starts with.

The codes are Gauntlet's (Dessart et al., DH2016), plus GOD and three headings. The guidance is Limner's own.
"""

from annotation.models import Item
from studies.models import Study

# code, parent, name, kind, hotkey, colour, count label
TREE = (
    ("GOD", "", "God", "box", "g", "#d81b60", ""),
    ("R1", "", "This figure is god", "point", "r", "#e6a700", ""),
    ("C", "", "Characters", "group", "", "#757575", ""),
    ("C1", "C", "Human character", "box", "1", "#1f5fd6", ""),
    ("C2", "C", "Non-human character", "box", "2", "#00897b", ""),
    ("C3", "C", "Text character", "box", "3", "#5d4037", ""),
    ("C4", "C", "Blank character", "box", "4", "#78909c", ""),
    ("C5", "C", "Other character", "box", "5", "#4a148c", ""),
    ("A1", "", "Body", "group", "", "#757575", ""),
    ("A1.2", "A1", "Head and face", "group", "", "#757575", ""),
    ("A1.2.1", "A1.2", "Head", "box", "h", "#f4511e", "heads"),
    ("A1.2.2", "A1.2", "Eye", "point", "e", "#00b0f0", "eyes"),
    ("A1.2.3", "A1.2", "Nose", "point", "n", "#43a047", "noses"),
    ("A1.2.4", "A1.2", "Mouth", "point", "m", "#c62828", "mouths"),
    ("A1.2.5", "A1.2", "Ear", "point", "o", "#ab47bc", "ears"),
    ("A1.2.6", "A1.2", "Hair", "box", "i", "#a66a00", "hair"),
    ("A1.2.6.3", "A1.2.6", "Bald", "box", "d", "#e08f8f", ""),
    ("A1.2.7", "A1.2", "Beard", "point", "b", "#263238", "beard"),
    ("A1.3", "A1", "Clothes", "point", "c", "#ff4fd8", "clothes"),
    ("A1.4", "A1", "Arm", "box", "a", "#7c4dff", "arms"),
    ("A1.5", "A1", "Hand", "point", "s", "#ff9100", "hands"),
    ("A1.6", "A1", "Leg", "box", "l", "#827717", "legs"),
    ("A1.7", "A1", "Foot", "point", "f", "#00c9a7", "feet"),
    ("A2", "", "Accessory", "box", "6", "#880e4f", ""),
    ("A3", "", "Celestial", "box", "7", "#8c9eff", ""),
    ("A4", "", "Elemental", "box", "8", "#005f7a", ""),
    ("A5", "", "Architecture", "box", "9", "#b08968", ""),
    ("A6", "", "Vegetation", "box", "0", "#7cc000", ""),
)
GUIDANCE = {
    "GOD": "The tightest box around whatever stands for god, with its halo, wings and anything it holds. "
    "Draw one box for each god.",
    "R1": "One point inside the character that stands for god. Outline that character as well.",
    "C1": "A box around each whole figure with a human form, however simple.",
    "C2": "A box around each animal or other being without a human form.",
    "C3": "A box around writing that stands in for a character, such as a name in place of a figure.",
    "C4": "A box around a space that was plainly left empty to stand for a character.",
    "C5": "A box around a character that fits none of the other kinds, such as a light or a symbol.",
    "A1.2.1": "A box around each head, without its hair or hat. A face on a sun or a cloud has a head too.",
    "A1.2.2": "One point in the middle of each eye, open or closed. Eyebrows are not marked.",
    "A1.2.3": "One point on each nose. Two nostrils are one nose.",
    "A1.2.4": "One point in the middle of each mouth.",
    "A1.2.5": "One point on each ear that is drawn.",
    "A1.2.6": "One box around all the hair of one head.",
    "A1.2.6.3": "A box around the top of a head that is in view and has no hair. It does not count as hair.",
    "A1.2.7": "One point on each beard. A moustache belongs to the beard.",
    "A1.3": "One point on each garment, such as a robe, a shirt or trousers.",
    "A1.4": "A box around each arm, from shoulder to wrist. A single line counts.",
    "A1.5": "One point on each hand. The bare end of an arm is not a hand.",
    "A1.6": "A box around each leg that is in view, from hip to ankle. A single line counts.",
    "A1.7": "One point on each foot or shoe. The bare end of a leg is not a foot.",
    "A2": "A box around each thing that a character wears or holds, apart from clothes: a halo, a crown, a staff.",
    "A3": "A box around each thing of the sky: the sun, the moon, a star, a cloud.",
    "A4": "A box around each stretch of fire, water, earth or wind.",
    "A5": "A box around each building or part of one.",
    "A6": "A box around each tree, flower or patch of grass.",
}
ROLES = dict.fromkeys(("GOD", "R1"), Item.Role.SUBJECT) | dict.fromkeys(
    ("C1", "C2", "C3", "C4", "C5"), Item.Role.CHARACTER
)
UNCOUNTED = {"A1.2.6.3"}


def add_starter(study: Study) -> None:
    items = {
        code: Item(
            study=study,
            order=order,
            code=code,
            name=name,
            kind=kind,
            hotkey=hotkey,
            colour=colour,
            count_label=count_label,
            guidance=GUIDANCE.get(code, ""),
            role=ROLES.get(code, ""),
            uncounted=code in UNCOUNTED,
        )
        for order, (code, _, name, kind, hotkey, colour, count_label) in enumerate(TREE)
    }
    Item.objects.bulk_create(items.values())
    for code, parent, *_ in TREE:
        items[code].parent = items.get(parent)
    Item.objects.bulk_update(items.values(), ["parent"])

    study.tasks.create(
        slug="position",
        name="Position",
        instructions="Draw a box around god. If the drawing shows no god, submit it with nothing marked.",
    ).items.add(items.pop("GOD"))
    study.tasks.create(
        slug="anthropomorphism",
        name="Anthropomorphism",
        instructions="Outline each character, put a point in the one that is god, then mark every body part on the "
        "sheet. Mark only what is drawn, not what must be there.",
    ).items.add(*(item for item in items.values() if item.kind != Item.Kind.GROUP))
