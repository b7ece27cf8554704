"""How much work a run does. Kept apart from scikit-learn, so that a methods paragraph can quote it cheaply."""

RESTART_SAMPLE = 3000
SILHOUETTE_SAMPLE = 4000
RESAMPLES = 20
RESAMPLE_SIZE = 2000


def restarts_for(drawings: int) -> int:
    """Small samples have more local optima that differ enough to matter, and their restarts are cheap."""
    return min(40, max(10, 10_000 // drawings))
