"""Backups: one ZIP file with the database and the original images.

The database inside is always SQLite, whatever the server runs on. An old backup is therefore upgraded by the same
migrations as an old data folder, and any backup restores to either database.
"""

FORMAT = 1
MANIFEST = "limner-backup.json"
DATABASE = "limner.sqlite3"
FILES = "files/"
