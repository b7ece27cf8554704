"""A run in words, as plain text, for pages and reports alike."""

from collections.abc import Iterable
from importlib.metadata import version

from limner.blocks import BLOCKS, column_label
from limner.clustering import Clustering, RunSettings
from limner.clustering.effort import RESAMPLE_SIZE, RESAMPLES, RESTART_SAMPLE, SILHOUETTE_SAMPLE, restarts_for
from limner.clustering.result import DISTINCT
from limner.embedding import model_named_by

CITATION = (
    "Cocco, C., & Ceré, R. (2023). Computer vision and mathematical methods used to analyse children’s drawings of "
    "god(s). In When children draw gods (New Approaches to the Scientific Study of Religion, vol. 12). Springer. "
    "doi:10.1007/978-3-030-94429-2_9"
)
NOTABLE_DEVIATION = 0.5
MOST_TRAITS = 3
PLACES = {"x": ("further left", "further right"), "y": ("higher on the page", "lower on the page")}
# The values of any other variable, such as a school or a file name, could identify a child.
STANDARD_VARIABLES = ("country", "sex", "age_group", "context")


def verdict_text(result: Clustering, clusters: int | None = None) -> str:
    """What the groups-or-continuum verdict means, to follow the verdict itself."""
    clusters = clusters or result.clusters
    if clusters == 1:
        return "Splitting these drawings gains too little for the rule, so they stay as one cluster."
    if result.verdicts[clusters] == DISTINCT:
        return (
            f"Few drawings lie between any two neighbouring clusters, also among drawings that were held out of the "
            f"fit. The {clusters} clusters are separate groups in these features."
        )
    text = (
        "K-means always cuts, and here at least one cut shows no clear gap between the clusters on either side. "
        f"Use the {clusters} clusters to describe how the drawings vary, and not as evidence of separate types."
    )
    if min(result.sizes(clusters)) < 10:
        text += " A cluster of under ten drawings is often too small to show a gap."
    if others := [str(c) for c, verdict in result.verdicts.items() if verdict == DISTINCT]:
        text += f" With {_listed(others, 'or')} clusters, the groups are distinct."
    return text


def choice_text(result: Clustering) -> str:
    """Both rules' choices, and which one the run followed."""
    hartigan = f"Hartigan’s rule gives {result.hartigan_choice}"
    if result.hartigan_fallback:
        hartigan += (
            ", by its fallback: the index never fell to 10, so the rule takes the number at which one more cluster "
            "gains least. That is usual with many drawings, and tends to land at the top of the range"
        )
    if result.chosen_by != "user":
        followed = f"The {result.settings.recipe} recipe follows " + (
            "the silhouette" if result.chosen_by == "silhouette" else "Hartigan’s rule"
        )
    elif result.clusters == result.settings.clusters:
        followed = f"This run was set to {result.clusters} clusters"
    else:
        followed = f"This run was set to {result.settings.clusters} clusters, but its drawings allow {result.clusters}"
    return f"The silhouette is highest at {result.silhouette_choice} clusters. {hartigan}. {followed}."


def cluster_traits(result: Clustering, clusters: int | None = None, among: Clustering | None = None) -> list[list[str]]:
    """For each cluster, the features that lie furthest from the mean, such as “Blue: high”."""
    deviations, traits = result.deviations(clusters, among), []
    for index in range(clusters or result.clusters):
        scores = {name: row[index] for name, row in deviations.items() if abs(row[index]) >= NOTABLE_DEVIATION}
        notable = sorted(scores, key=lambda name: -abs(scores[name]))[:MOST_TRAITS]
        traits.append([_trait(name, scores[name] > 0) for name in notable])
    return traits


def _trait(name: str, above: bool) -> str:
    """A high y is low on the page, so places are told as places."""
    block, _, axis = name.partition("_")
    if block in ("gravity", "position") and axis in PLACES:
        return f"{column_label(name).partition(',')[0]}: {PLACES[axis][above]}"
    return f"{column_label(name)}: {'high' if above else 'low'}"


def methods_paragraph(result: Clustering, software: str = "") -> str:
    """A paragraph for an article, written from the run's own settings. `software` is the version that computed it."""
    settings, drawings, software = result.settings, result.analysed, software or version("limner")
    sentences = [
        f"We analysed {drawings:,} drawings with Limner {software}, following Cocco and Ceré (2023) "
        + ("as published." if settings.recipe == "published" else "with Limner’s corrected recipe."),
        *_sample(result),
        *_measurement(settings),
        *slow_block_sentences(settings.blocks, result.features),
        *_dissimilarity(settings),
        _k_means(result),
        _number(result),
        "Drawings were mapped by classical multidimensional scaling; "
        + (
            f"the first two axes hold {result.inertia_shares[:2].sum():.0%} of the inertia."
            if len(result.eigenvalues) > 1
            else "one axis holds all of the inertia."
        ),
    ]
    if result.clusters > 1:
        stability = result.stability[result.clusters]
        sentences += [
            f"Stability, each cluster’s mean Jaccard overlap over {RESAMPLES} bootstrap resamples of "
            f"{min(drawings, RESAMPLE_SIZE):,} drawings clustered afresh, "
            f"ran from {min(stability):.2f} to {max(stability):.2f}.",
            f"Held-out drawings {'showed' if result.verdict == DISTINCT else 'did not show'} a dip in density between "
            f"every two neighbouring centroids, so we treat the clusters as {result.verdict}.",
        ]
    return " ".join(sentences)


def _sample(result: Clustering) -> Iterable[str]:
    conditions = [
        f"{variable.replace('_', ' ')} ({_values(wanted)})" if variable in STANDARD_VARIABLES else variable
        for variable, wanted in result.settings.filter.items()
    ]
    if conditions:
        yield f"The sample was restricted by {_listed(conditions)}."
    if count := len(result.left_out):
        yield f"A further {count:,} {'was' if count == 1 else 'were'} left out."
    if count := result.analysed - len(result.rows):
        yield f"Of those analysed, {count:,} {'has' if count == 1 else 'have'} since been erased."


def _values(wanted: object) -> str:
    values = wanted if isinstance(wanted, list) else [wanted]
    return _listed(["unknown" if value in (None, "") else str(value) for value in values], "or")


def _measurement(settings: RunSettings) -> Iterable[str]:
    if settings.subject and {"position", "figure"} & settings.blocks.keys():
        yield f"The main figure was the box marked with the item {settings.subject}."
    if not any(BLOCKS[name].measure and not BLOCKS[name].on_request for name in settings.blocks):
        return
    if settings.recipe == "published":
        yield "Images were measured as scanned; a pixel counted as marked when S > 0.05 and V < 0.95."
    else:
        yield "The paper was evened to white, and a pixel counted as marked when S > 0.05 or V < 0.95."
        if "entropy" in settings.blocks:
            yield "Unmarked pixels counted as white in the entropy."
    if "colour" in settings.blocks:
        which = "all ten colours" if settings.recipe == "published" else "the nine colours other than white"
        yield f"Colour counts were taken as shares of {which}."


def slow_block_sentences(blocks: Iterable[str], columns: Iterable[str]) -> Iterable[str]:
    """These blocks are the same by either recipe, so they have sentences of their own."""
    if "complexity" in blocks:
        yield (
            "Complexity was measured on uncorrected images of 128 × 128 pixels, by Limner’s reconstruction of the "
            "246 metrics of Castro et al. (2014)."
        )
    if model := model_named_by(columns):
        yield (
            "Each whole, uncorrected image was embedded as the unit-length class token of DINOv2 (Oquab et al., 2024), "
            f"using {model}."
        )


def _dissimilarity(settings: RunSettings) -> Iterable[str]:
    kinds = {"euclidean": "squared Euclidean", "standardised": "squared Euclidean on standardised columns"}
    terms = []
    for name, share in settings.shares.items():
        block = BLOCKS[name]
        kind = kinds.get(block.geometry) or f"generalised χ², θ = {settings.theta[name]:g}"
        terms.append(f"{block.label.lower()} ({kind}{f'; weight {share:.3g}' if len(settings.blocks) > 1 else ''})")
    if len(terms) == 1:
        yield f"The dissimilarity was based on {terms[0]} and divided by its inertia."
    else:
        yield f"Dissimilarities of {_listed(terms)} were each divided by their inertia and mixed."
    if settings.recipe == "published" and "colour" in settings.blocks:
        yield (
            "The value of θ for colour, and the scaling of each drawing’s colour counts to the same total, are "
            "assumptions of this analysis and are not taken from the chapter."
        )


def _k_means(result: Clustering) -> str:
    start = "k-means++ starts" if result.settings.recipe == "corrected" else "uniformly random partitions"
    if result.settings.recipe == "corrected":
        start += " and of splits and merges of the neighbouring solutions"
    sampled = ", compared on a sample and refined on all drawings" * (result.analysed > RESTART_SAMPLE)
    return (
        f"K-means was fitted for 1 to {max(result.within)} clusters, each from the best of "
        f"{restarts_for(result.analysed)} {start}{sampled} (seed {result.settings.seed})."
    )


def _number(result: Clustering) -> str:
    sampled = f", on a sample of {SILHOUETTE_SAMPLE:,}" * (result.analysed > SILHOUETTE_SAMPLE)
    silhouette = f"the highest mean silhouette ({result.silhouette[result.silhouette_choice]:.2f}{sampled})"
    hartigan = "Hartigan’s rule" + " (by its fallback, as the index never fell to 10)" * result.hartigan_fallback
    kept = f"We kept {result.clusters} cluster{'s' * (result.clusters > 1)}"
    if result.chosen_by == "silhouette":
        return f"{kept}, the number with {silhouette}; {hartigan} gave {result.hartigan_choice}."
    if result.chosen_by == "hartigan":
        return f"{kept}, following {hartigan}; {silhouette} was at {result.silhouette_choice}."
    return (
        f"{kept} by choice; {silhouette} was at {result.silhouette_choice}, "
        f"and {hartigan} gave {result.hartigan_choice}."
    )


def _listed(items: list[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else items[0]
