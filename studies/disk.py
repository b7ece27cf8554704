import errno


def disk_is_full(error: BaseException) -> bool:
    """Whether a file, SQLite or PostgreSQL ran out of room."""
    cause = error.__cause__
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "sqlstate", None) == "53100"
    )
