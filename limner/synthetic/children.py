"""Who draws: the synthetic schools, their pupils, and each country's crayons."""

from dataclasses import dataclass
from random import Random

YOUNGEST, OLDEST = 72, 179  # months
SCHOOLS = 24
UNKNOWN_SHARE = 0.02

RED, ORANGE, YELLOW, GOLD = "#e0312b", "#f7861b", "#fde021", "#f5b512"
LIME, GREEN, FOREST, TEAL = "#8fd032", "#35ad3f", "#1c7d3c", "#17b3ad"
SKY, BLUE, NAVY, PURPLE = "#54b0f2", "#2470d8", "#22308f", "#7d35c2"
PINK, MAGENTA, BROWN, BLACK, GREY = "#f884ac", "#d936b0", "#87501f", "#2b282c", "#96969a"
SKINS = ("#fbc9a0", "#f7b98c", "#fbd0b4", "#e3ad7c", "#c68d5c")
HAIRS = (BROWN, BROWN, BLACK, GOLD, ORANGE)


@dataclass(frozen=True)
class Palette:
    favourites: tuple[str, ...]
    sky: str
    night: str
    grass: str
    glow: str
    styles: tuple[str, ...]


PALETTES = {
    "BR": Palette((GREEN, YELLOW, LIME, ORANGE), SKY, NAVY, LIME, YELLOW, ("meadow", "meadow", "meadow")),
    "CH": Palette((BLUE, TEAL, SKY, RED), SKY, NAVY, GREEN, YELLOW, ("heaven", "heaven", "meadow")),
    "JP": Palette(
        (PINK, PURPLE, MAGENTA, RED), "#b48af0", "#5a22a8", GREEN, PINK, ("night", "portrait", "night", "pencil")
    ),
    "RU": Palette((RED, ORANGE, GOLD, RED), "#3f94ee", NAVY, FOREST, ORANGE, ("glory", "glory", "portrait")),
}


@dataclass(frozen=True)
class Child:
    school: int
    age_months: int

    @classmethod
    def random(cls, rng: Random) -> Child:
        return cls(rng.randrange(SCHOOLS), rng.randint(YOUNGEST, OLDEST))

    @property
    def country(self) -> str:
        return list(PALETTES)[self.school * len(PALETTES) // SCHOOLS]

    @property
    def palette(self) -> Palette:
        return PALETTES[self.country]

    @property
    def religious(self) -> bool:
        return self.school % 2 == 0

    @property
    def maturity(self) -> float:
        """Age on a scale from 0 to 1."""
        return (self.age_months - YOUNGEST) / (OLDEST - YOUNGEST)

    def variables(self, rng: Random) -> dict[str, str | int | None]:
        """The child's row of the metadata table. Sex and handedness are drawn here, where no picture can see them."""

        def recorded(value: str | int) -> str | int | None:
            return None if rng.random() < UNKNOWN_SHARE else value

        return {
            "country": self.country,
            "sex": recorded(rng.choice(("female", "male"))),
            "age_months": recorded(self.age_months),
            "context": "religious" if self.religious else "public",
            "school": f"s{self.school + 1:02}",
            "handedness": recorded("left" if rng.random() < 0.15 else "right"),
        }
