"""How much work a run does. Kept apart from scikit-learn, so that a methods paragraph can quote it cheaply."""

# With more drawings than this, restarts run briefly on a sample of this size, and the best few go on.
RESTART_SAMPLE, ROUGH_ITERATIONS, FINALISTS = 1500, 12, 2
# Up to this many drawings, they go on to convergence. With more, they go on in a sample, and the best is polished.
FINAL_SAMPLE, FINAL_ITERATIONS, POLISH_ITERATIONS = 10_000, 12, 2
# Starts made by splitting the best partition with one cluster fewer, and by merging the one with one more.
NEIGHBOUR_STARTS = 2

SILHOUETTE_SAMPLE = 3000
SEPARATION_SAMPLE = 6000
RESAMPLES, RESAMPLE_SIZE, RESAMPLE_RESTARTS, RESAMPLE_ITERATIONS = 20, 1250, 3, 15


def restarts_for(drawings: int) -> int:
    """Small samples have more local optima that differ enough to matter, and their restarts are cheap."""
    return min(40, max(10, 10_000 // drawings))
