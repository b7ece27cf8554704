"""A run's results as files and as words."""

from limner.report.files import points_table, write_results
from limner.report.page import report_html
from limner.report.wording import CITATION, choice_text, methods_paragraph, verdict_text

__all__ = [
    "CITATION",
    "choice_text",
    "methods_paragraph",
    "points_table",
    "report_html",
    "verdict_text",
    "write_results",
]
