"""The values that each variable takes, for forms that offer them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Aggregate, JSONField

from drawings.models import Drawing, Variable
from drawings.variables import expression, tidy
from studies.access import Access


class _Gathered(Aggregate):
    function = "JSONB_AGG"
    allow_distinct = True
    output_field = JSONField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        # SQLite's JSON rounds a number to 15 digits, and then no filter would find it. QUOTE keeps them all.
        value = "NULLIF(QUOTE(%(expressions)s), 'NULL')" if self.extra["numeric"] else "%(expressions)s"
        return self.as_sql(compiler, connection, template=f"JSON_GROUP_ARRAY(DISTINCT {value})", **context)


def values_in_analysis(access: Access, variables: Sequence[Variable]) -> dict[str, set[Any]]:
    """By key, with None if some drawing has no value. One pass over the drawings serves every variable."""
    numeric = {variable.key for variable in variables if variable.type == Variable.Type.NUMBER}
    gathered = {
        f"values_of_{each.key}": _Gathered(expression(access.study, each), distinct=True, numeric=each.key in numeric)
        for each in variables
    }
    found = Drawing.objects.visible_to(access).in_analysis().aggregate(**gathered)
    return {
        each.key: {
            tidy(float(value)) if each.key in numeric and value is not None else value
            for value in found[f"values_of_{each.key}"] or ()
        }
        for each in variables
    }
