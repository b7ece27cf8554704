"""Countries by code or by name, in any language that django-countries has."""

import gettext
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import django_countries
from django_countries.base import CountriesBase
from django_countries.data import ALT_CODES, COUNTRIES

from limner.tables import fold

_EVERYDAY_NAMES = {
    "GB": ("UK", "Great Britain", "Britain", "England", "Scotland", "Wales", "Northern Ireland"),
    "US": ("United States",),
    "NL": ("Holland",),
    "CI": ("Ivory Coast",),
    "KR": ("Republic of Korea",),
    "TR": ("Turquie", "Türkei", "Turquía"),
}


def country_code(text: str) -> str | None:
    """The ISO 3166 alpha-2 code for a two- or three-letter code or a name."""
    name = fold(text.lower().removeprefix("the ").replace("&", "and"))
    return _english().get(name) or _translated().get(name)


@cache
def _names() -> list[tuple[str, str]]:
    lazy: list[tuple[str, Any]] = [*COUNTRIES.items(), *CountriesBase.COMMON_NAMES.items()]
    lazy += [(code, name) for code, names in CountriesBase.OLD_NAMES.items() for name in names]
    # The untranslated names, which depend neither on Django's settings nor on the language of a request.
    return [(code, name._args[0]) for code, name in lazy]


@cache
def _english() -> dict[str, str]:
    names = [(code, name.lower().removesuffix(" (the)")) for code, name in _names()]
    names += [(code, name) for code, everyday in _EVERYDAY_NAMES.items() for name in everyday]
    names += [(code, name) for code, (alpha3, _) in ALT_CODES.items() for name in (code, alpha3)]
    return {fold(name): code for code, name in names}


@cache
def _translated() -> dict[str, str]:
    """Leaves out a name that means different countries in different languages."""
    codes = defaultdict(set)
    for path in Path(django_countries.__file__).parent.glob("locale/*/LC_MESSAGES/django.mo"):
        with path.open("rb") as file:
            catalogue = gettext.GNUTranslations(file)
        for code, name in _names():
            codes[fold(catalogue.gettext(name))].add(code)
    return {name: found.pop() for name, found in codes.items() if len(found) == 1}
