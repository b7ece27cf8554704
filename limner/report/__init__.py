"""A run's results as files and as words."""

from limner.report.files import points_table, write_results
from limner.report.page import Portrait, StudyContext, report_html
from limner.report.wording import CITATION, choice_text, cluster_traits, methods_paragraph, verdict_text

__all__ = [
    "CITATION",
    "Portrait",
    "StudyContext",
    "choice_text",
    "cluster_traits",
    "methods_paragraph",
    "points_table",
    "report_html",
    "verdict_text",
    "write_results",
]
