"""What each of the 246 columns is: `complexity_REGION_STATISTIC_CHANNEL`."""

from dataclasses import dataclass

REGIONS = ("whole", "top_left", "top_right", "bottom_left", "bottom_right", "centre")
CHANNELS = {"hue": "hue", "saturation": "saturation", "value": "brightness"}
JPEG_QUALITIES = (20, 40, 60)
FRACTAL_LEVELS = {"coarse": (32, 16), "medium": (32, 8), "fine": (16, 4)}
"""The sides of each level's largest and smallest range blocks."""

FAMILIES = {
    "jpeg": "JPEG complexity",
    "fractal": "Fractal-compression complexity",
    "zipf_rank": "Zipf rank",
    "zipf_size": "Zipf size",
    "moments": "Mean and deviation",
    "dimension": "Box-counting dimension",
}

_ALL = tuple(CHANNELS)
# Each statistic's name, family, label and channels.
_STATISTICS = (
    *((f"jpeg_{quality}", "jpeg", f"JPEG complexity at quality {quality}", _ALL) for quality in JPEG_QUALITIES),
    *((f"fractal_{level}", "fractal", f"{level.capitalize()} fractal complexity", _ALL) for level in FRACTAL_LEVELS),
    ("zipf_rank_slope", "zipf_rank", "Zipf rank slope", _ALL),
    ("zipf_rank_fit", "zipf_rank", "Zipf rank R²", _ALL),
    ("zipf_size_slope", "zipf_size", "Zipf size slope", _ALL),
    ("zipf_size_fit", "zipf_size", "Zipf size R²", _ALL),
    ("mean", "moments", "Mean", _ALL),
    ("mean_length", "moments", "Length of the circular mean", ("hue",)),
    ("deviation", "moments", "Deviation", _ALL),
    ("dimension", "dimension", "Box-counting dimension", ("value",)),
    ("dimension_horizontal", "dimension", "Box-counting dimension of horizontal edges", ("value",)),
    ("dimension_vertical", "dimension", "Box-counting dimension of vertical edges", ("value",)),
    ("dimension_edges", "dimension", "Box-counting dimension of all edges", ("value",)),
)


@dataclass(frozen=True)
class Metric:
    region: str
    statistic: str
    channel: str
    family: str
    label: str


METRICS = {
    f"complexity_{region}_{statistic}_{channel}": Metric(
        region, statistic, channel, family, f"{label} ({CHANNELS[channel]}, {region.replace('_', ' ')})"
    )
    for region in REGIONS
    for statistic, family, label, channels in _STATISTICS
    for channel in channels
}
COLUMNS = tuple(METRICS)

_FOR_PREFERENCE = tuple(
    column
    for column, metric in METRICS.items()
    if metric.channel == "value" and metric.family in ("jpeg", "fractal", "zipf_rank", "moments")
)
SUBSETS = {
    246: COLUMNS,
    41: tuple(column for column in COLUMNS if METRICS[column].region == "whole"),
    60: _FOR_PREFERENCE,
    20: tuple(column for column in _FOR_PREFERENCE if METRICS[column].region in ("whole", "centre")),
}
"""The inputs of the paper's networks, by their number: 246 and 41 for authorship, 60 and 20 for preference."""


def family_of(column: str) -> str:
    """A key of `FAMILIES`."""
    return METRICS[column].family
