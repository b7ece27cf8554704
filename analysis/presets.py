"""The chapter's analyses, ready to launch."""

from dataclasses import dataclass

from analysis import marked
from annotation.models import Annotation, Item
from limner.blocks import BLOCKS, DEFAULT_BLOCKS
from studies.models import Study


@dataclass(frozen=True)
class Preset:
    name: str
    description: str
    blocks: tuple[str, ...]
    needs: str
    """What the study must have first, if anything."""


def presets_for(study: Study) -> list[Preset]:
    annotated = Annotation.objects.filter(task__study=study).submitted().exists()
    listed = [
        ("Colour, gravity and entropy", "Needs no annotation. A good first look.", DEFAULT_BLOCKS),
        ("Colour", BLOCKS["colour"].description, ("colour",)),
        ("Gravity", BLOCKS["gravity"].description, ("gravity",)),
        ("Entropy", BLOCKS["entropy"].description, ("entropy",)),
        ("Main figure", BLOCKS["figure"].description, ("figure",)),
        ("Anthropomorphism", BLOCKS["anthropomorphism"].description, ("anthropomorphism",)),
        ("Position", BLOCKS["position"].description, ("position",)),
        ("Position with gravity", "The main figure’s place, and the whole drawing’s.", ("position", "gravity")),
        ("All five", "The chapter’s five blocks, weighted equally.", (*DEFAULT_BLOCKS, "position", "anthropomorphism")),
    ]
    lacking = set() if study.items.filter(role=Item.Role.SUBJECT).exists() else {"figure", "position"}
    imported = study.drawings.in_analysis().exists()

    def needs(blocks: tuple[str, ...]) -> str:
        if not imported:
            return "imported drawings"
        return "" if annotated or set(blocks).isdisjoint(marked.MARK_BLOCKS) else "submitted annotations"

    return [
        Preset(name, description, blocks, needs(blocks))
        for name, description, blocks in listed
        if lacking.isdisjoint(blocks)
    ]
