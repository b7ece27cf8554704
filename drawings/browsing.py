"""Which drawings a gallery, a list or a bulk edit is about, in what order, and how many have each value."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, F, Q
from django.db.models.functions import Lower
from django.http import QueryDict

from drawings.models import Drawing, DrawingQuerySet, Variable
from drawings.names import as_text
from drawings.variables import conditions_in, expression, filter_drawings, tidy, variables_for
from limner.errors import InputError
from studies.access import Access

PARAMETERS = ("page", "page_size", "sort", "q", "view", "size", "format")
VIEWS = {
    "": ("All drawings", Q(is_back=False)),
    "included": ("In the analysis", Q(is_back=False, exclusion="")),
    "excluded": ("Excluded", Q(is_back=False) & ~Q(exclusion="")),
    "publishable": ("May be published", Q(is_back=False, publishable=True)),
    "backs": ("Backs of sheets", Q(is_back=True)),
}


@dataclass(frozen=True)
class Selection:
    conditions: Mapping[str, Any] = field(default_factory=dict)
    search: str = ""
    view: str = ""
    sort: str = ""

    @classmethod
    def from_query(cls, query: QueryDict) -> Selection:
        words = (query.get(name, "") for name in ("q", "view", "sort"))
        return cls(conditions_in(query, ignore=PARAMETERS), *words)

    def drawings(self, access: Access, *, apart_from: str | None = None) -> DrawingQuerySet:
        if self.view not in (VIEWS if access.can_read_results else [""]):
            raise InputError(f"There is no view called “{self.view}”.", "view")
        drawings = Drawing.objects.visible_to(access).filter(VIEWS[self.view][1])
        if text := as_text(self.search).strip():
            found = Q(code__icontains=text)
            if access.is_lead:
                # SQLite ignores case only in ASCII, while the key is folded in every script.
                found |= Q(file_name__icontains=text) | Q(name_key__contains=as_text(text.casefold()))
            drawings = drawings.filter(found)
        conditions = {key: values for key, values in self.conditions.items() if key != apart_from}
        return filter_drawings(access, drawings, conditions)

    def in_order(self, access: Access) -> DrawingQuerySet:
        """A leading minus reverses the order. Unknown values come last, and ties stay in the order of import."""
        key, descending = self.sort.removeprefix("-"), self.sort.startswith("-")
        if not access.can_read_results and not self.sort:
            # The order of import follows the file names, and so the countries and schools.
            return self.drawings(access).order_by("code")
        orders = sort_orders(access)
        if (key or "id") not in orders:
            raise InputError(f"The drawings cannot be sorted by “{key}”.", "sort")
        value = orders[key or "id"][1]
        first = value.desc(nulls_last=True) if descending else value.asc(nulls_last=True)
        if key in ("", "id"):
            return self.drawings(access).order_by("-id" if descending else "id")
        return self.drawings(access).order_by(first, "id")

    def counts(self, access: Access, variable: Variable) -> Counter[Any]:
        return self.counts_together(access, [variable])[variable.key]

    def counts_together(self, access: Access, variables: Sequence[Variable]) -> dict[str, Counter[Any]]:
        """For each variable, how many drawings have each value, under every condition but that variable's own."""
        passes = defaultdict(list)
        for variable in variables:
            passes[variable.key if variable.key in self.conditions else None].append(variable)
        counts: dict[str, Counter[Any]] = {variable.key: Counter() for variable in variables}
        for own, together in passes.items():
            columns = [expression(access.study, variable) for variable in together]
            groups = self.drawings(access, apart_from=own).order_by().values_list(*columns).annotate(Count("id"))
            for *values, count in groups:
                for variable, value in zip(together, values, strict=True):
                    counts[variable.key][tidy(value)] += count
        return counts


def sort_orders(access: Access) -> dict[str, tuple[str, Any]]:
    """Each order's label and the value to sort by."""
    if not access.can_read_results:
        return {}
    orders = {"id": ("Order of import", F("id")), "file": ("Name", Lower("file_name") if access.is_lead else F("code"))}
    others = (variable for variable in variables_for(access) if variable.key != "age_group")
    return orders | {variable.key: (variable.label, expression(access.study, variable)) for variable in others}
