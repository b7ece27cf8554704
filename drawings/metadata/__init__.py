"""What tables and file names say about drawings. Nothing here touches the database."""

from drawings.metadata.choices import ROLES, TYPES, Choices, Option, Question
from drawings.metadata.columns import Column, variable_key
from drawings.metadata.countries import country_code
from drawings.metadata.gods import GodsName, parse_gods_name
from drawings.metadata.matching import Matches, match_rows
from drawings.metadata.reading import Metadata, read_metadata
from drawings.metadata.rows import Row

__all__ = [
    "ROLES",
    "TYPES",
    "Choices",
    "Column",
    "GodsName",
    "Matches",
    "Metadata",
    "Option",
    "Question",
    "Row",
    "country_code",
    "match_rows",
    "parse_gods_name",
    "read_metadata",
    "variable_key",
]
