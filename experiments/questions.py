"""What participants are asked first. Every question is a choice, so that nobody can type a name."""

import re
from typing import Any

from limner.errors import InputError

Question = dict[str, Any]
MOST_QUESTIONS, MOST_OPTIONS, LONGEST_TEXT = 10, 20, 200
NO_REPLY = "Prefer not to say"
STANDARD: list[Question] = [
    {"label": "What is your sex?", "options": ["Female", "Male", "Other"]},
    {"label": "How old are you?", "options": ["Under 18", "18 to 25", "26 to 40", "41 to 60", "Over 60"]},
    {"label": "Do you have training or experience in art?", "options": ["Yes", "No"]},
]


def checked(questions: list[Question]) -> list[Question]:
    """`NO_REPLY` is always offered, so it is dropped where a lead has listed it too."""
    if len(questions) > MOST_QUESTIONS:
        raise InputError(f"Ask at most {MOST_QUESTIONS} questions.", "questions")
    kept: dict[str, list[str]] = {}
    for question in questions:
        label = " ".join(question["label"].split())
        texts = dict.fromkeys(" ".join(option.split()) for option in question["options"])
        options = [text for text in texts if text.casefold() != NO_REPLY.casefold()]
        if max(map(len, [label, *options])) > LONGEST_TEXT:
            raise InputError(f"Keep each question and option within {LONGEST_TEXT} characters.", "questions")
        if not 2 <= len(options) <= MOST_OPTIONS:
            raise InputError(f"“{label}” needs 2 to {MOST_OPTIONS} different options.", "questions")
        if label in kept:
            raise InputError(f"“{label}” is asked twice.", "questions")
        kept[label] = options
    return [{"label": label, "options": options} for label, options in kept.items()]


def as_text(questions: list[Question]) -> str:
    return "\n\n".join("\n".join([question["label"], *question["options"]]) for question in questions)


def from_text(text: str) -> list[Question]:
    """Each question on a line, with its options on the lines below and an empty line before the next."""
    blocks = [block.strip().splitlines() for block in re.split(r"\n\s*\n", text) if block.strip()]
    return [{"label": label, "options": options} for label, *options in blocks]
