"""The shapes of what the editor sends and receives. A save is checked by `annotation.validation`."""

from rest_framework import serializers

from annotation.models import Annotation, Item
from annotation.validation import MAX_ID, MAX_TEXT

MAX_KEY = 2**63 - 1


class MarkSerializer(serializers.Serializer):
    id = serializers.CharField(required=False, max_length=MAX_ID, help_text="Assigned when absent.")
    item = serializers.CharField(help_text="The item's code.")
    x = serializers.FloatField(min_value=0, help_text="In pixels of the upright original. A box's left edge.")
    y = serializers.FloatField(min_value=0)
    width = serializers.FloatField(required=False, min_value=0, help_text="For a box only.")
    height = serializers.FloatField(required=False, min_value=0)
    comment = serializers.CharField(required=False, allow_blank=True, max_length=MAX_TEXT)


class ContentSerializer(serializers.Serializer):
    marks = MarkSerializer(many=True, required=False)
    answers = serializers.DictField(required=False, help_text="Item code to answer.")


class StateSerializer(ContentSerializer):
    revision = serializers.IntegerField(min_value=0, help_text="0 means none yet. Send the one that you last read.")
    status = serializers.ChoiceField(Annotation.Status.choices)
    comment = serializers.CharField(required=False, allow_blank=True, max_length=MAX_TEXT)


class AnnotationSerializer(StateSerializer):
    flagged = serializers.BooleanField(required=False)
    seconds = serializers.FloatField(required=False, min_value=0, help_text="Total working time so far.")
    note = serializers.CharField(read_only=True, help_text="From a lead who sent it back.")
    submitted = serializers.BooleanField(read_only=True, help_text="Whether some revision counts.")


class PastStateSerializer(StateSerializer):
    saved = serializers.DateTimeField()


class OwnWorkSerializer(serializers.Serializer):
    drawing = serializers.IntegerField()
    code = serializers.CharField()
    thumbnail = serializers.CharField()
    status = serializers.ChoiceField(Annotation.Status.choices)
    updated = serializers.DateTimeField()


class TaskItemSerializer(serializers.Serializer):
    code = serializers.CharField()
    name = serializers.CharField()
    guidance = serializers.CharField(allow_blank=True)
    colour = serializers.CharField()
    hotkey = serializers.CharField(allow_blank=True)
    kind = serializers.ChoiceField(Item.Kind.choices)
    parent = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    options = serializers.ListField()
    offered = serializers.BooleanField(help_text="Whether it can be used for new marks or answers.")


class TaskDescriptionSerializer(serializers.Serializer):
    slug = serializers.CharField()
    name = serializers.CharField()
    instructions = serializers.CharField(allow_blank=True)
    show_back = serializers.BooleanField()
    items = TaskItemSerializer(many=True)


class SheetCropSerializer(serializers.Serializer):
    x = serializers.IntegerField()
    y = serializers.IntegerField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()


class SheetDrawingSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    code = serializers.CharField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    crop = SheetCropSerializer()
    rotation = serializers.IntegerField()
    image = serializers.CharField()
    full_image = serializers.CharField()
    back_image = serializers.CharField(allow_null=True)


class SheetSerializer(serializers.Serializer):
    drawing = SheetDrawingSerializer()
    annotation = AnnotationSerializer()


def drawing_ids(**options: object) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=MAX_KEY), **options)  # type: ignore[arg-type]


class NextSerializer(serializers.Serializer):
    count = serializers.IntegerField(min_value=1, max_value=3, default=1)
    exclude = drawing_ids(max_length=500, default=list, help_text="Drawings that the caller already has in hand.")


class OwnProgressSerializer(serializers.Serializer):
    done = serializers.IntegerField()
    left = serializers.IntegerField()


class HandedOutSerializer(serializers.Serializer):
    sheets = SheetSerializer(many=True)
    progress = OwnProgressSerializer()
    held_by_others = serializers.IntegerField(help_text="Drawings that could come free if someone leaves them.")


class ReleaseSerializer(serializers.Serializer):
    drawings = drawing_ids(max_length=500)
