"""The file names of the Drawings of Gods project, such as `ch10_ge_m_rbc_13_01_abc-r`."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from drawings.metadata.countries import country_code
from drawings.metadata.matching import EXTENSION
from limner.ages import Age

_NAME = re.compile(
    r"(?P<pair>(?P<country>[a-z]{2})\d\d_[^\W_]+_(?P<sex>[a-z])_(?P<context>[a-z])[^\W_]{1,2}"
    r"_(?P<years>\d\d?|xx)_(?P<months>\d\d?|xx)_\w+)-(?P<side>[rv])"
)


@dataclass(frozen=True)
class GodsName:
    """`values` has `country`, `sex`, `age` and `context`. `pair` holds part of the child's name, so keep it private."""

    values: dict[str, Any]
    side: Literal["front", "back"]
    pair: str


def parse_gods_name(file_name: str) -> GodsName | None:
    """None for any other name. Folder, extension and letter case make no difference."""
    stem = EXTENSION.sub("", re.split(r"[/\\]", file_name)[-1])
    if not (name := _NAME.fullmatch(unicodedata.normalize("NFC", stem).lower())):
        return None
    age = None
    if years := int(name["years"].replace("xx", "0")):
        exact = name["months"] != "xx" and int(name["months"]) < 12
        age = Age(12 * years + int(name["months"])) if exact else Age(12 * years, 11)
    values = {
        "country": country_code(name["country"]),
        "sex": {"f": "female", "m": "male"}.get(name["sex"]),
        "age": age,
        "context": {"r": "religious", "p": "public"}.get(name["context"]),
    }
    return GodsName(values, "front" if name["side"] == "r" else "back", name["pair"])
