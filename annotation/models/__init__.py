from annotation.models.agreement import Agreement
from annotation.models.annotations import Annotation, AnnotationQuerySet, Rater, Revision
from annotation.models.codebook import Item
from annotation.models.queue import UNFINISHED, Hold, QueueEntry
from annotation.models.tasks import Task

__all__ = [
    "UNFINISHED",
    "Agreement",
    "Annotation",
    "AnnotationQuerySet",
    "Hold",
    "Item",
    "QueueEntry",
    "Rater",
    "Revision",
    "Task",
]
