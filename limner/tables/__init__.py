"""The one place that reads and writes tables."""

from limner.tables.reading import MAX_ROWS, read_table
from limner.tables.table import Table, fold
from limner.tables.writing import csv_chunks, write_csv, write_xlsx

__all__ = ["MAX_ROWS", "Table", "csv_chunks", "fold", "read_table", "write_csv", "write_xlsx"]
