"""A drawing as the API shows it, and the changes that it takes."""

from typing import Any

from rest_framework import serializers

from drawings.browsing import VIEWS
from drawings.models import Drawing, Sex
from drawings.names import as_text
from drawings.variables import variables_for

FOR_READERS = ("country", "sex", "age_months", "age_span", "age_group", "context", "variables", "publishable", "dpi")
FOR_LEADS = ("file_name", "page", "exclusion", "edits")
MOST_MASKS, OLDEST_MONTHS, LARGEST_ID = 100, 99 * 12 - 1, 2**63 - 1


class StrictSerializer(serializers.Serializer):
    """A mistyped field is refused, since ignoring it would pass for a change that was made."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (strays := data.keys() - self.fields.keys()):
            raise serializers.ValidationError({as_text(name): ["There is no such field to change."] for name in strays})
        return super().to_internal_value(data)


class RegionSerializer(serializers.Serializer):
    """In pixels of the upright original."""

    x = serializers.IntegerField(min_value=0)
    y = serializers.IntegerField(min_value=0)
    width = serializers.IntegerField(min_value=1)
    height = serializers.IntegerField(min_value=1)


class EditsSerializer(serializers.Serializer):
    rotation = serializers.IntegerField()
    crop = RegionSerializer()
    masks = RegionSerializer(many=True)


class DrawingSerializer(serializers.ModelSerializer):
    """Annotators get no variables, and only leads get file names."""

    age_group = serializers.CharField(allow_null=True)
    variables = serializers.SerializerMethodField()
    edits = EditsSerializer()

    class Meta:
        model = Drawing
        fields = ["id", "code", "width", "height", "is_back", "back", *FOR_READERS, *FOR_LEADS]

    def get_fields(self) -> dict[str, serializers.Field]:
        fields, access = super().get_fields(), self.context.get("access")
        for name in (*FOR_READERS, *FOR_LEADS):
            fields[name].required = fields[name].read_only = False  # or the schema would promise it to every role
        for name in ("country", "sex", "context"):
            fields[name].allow_null = True
        if access is None or access.is_lead:
            hidden: tuple[str, ...] = ()
        else:
            hidden = FOR_LEADS if access.can_read_results else FOR_LEADS + FOR_READERS
        self.variable_keys = [variable.key for variable in variables_for(access) if variable.pk] if access else []
        return {name: field for name, field in fields.items() if name not in hidden}

    def get_variables(self, drawing: Drawing) -> dict[str, Any]:
        return {key: drawing.variables.get(key) for key in self.variable_keys}

    def to_representation(self, instance: Drawing) -> dict[str, Any]:
        instance.study = self.context["access"].study
        shown = super().to_representation(instance)
        return shown | {name: None for name in ("country", "sex", "context") if shown.get(name) == ""}


class ValueChangesSerializer(StrictSerializer):
    """Fields that are left out stay as they are. Null makes a value unknown."""

    country = serializers.CharField(required=False, allow_null=True, allow_blank=True, max_length=100)
    sex = serializers.ChoiceField(Sex.choices, required=False, allow_null=True, allow_blank=True)
    age = serializers.CharField(
        required=False, allow_null=True, allow_blank=True, max_length=100, help_text="Such as 9, 9;6 or 114 months."
    )
    age_months = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=OLDEST_MONTHS)
    age_span = serializers.IntegerField(required=False, min_value=0, max_value=OLDEST_MONTHS)
    context = serializers.CharField(  # type: ignore[assignment]
        required=False, allow_null=True, allow_blank=True, max_length=1000
    )
    variables = serializers.DictField(required=False, help_text="The study's other variables, by key.")
    publishable = serializers.BooleanField(required=False)
    exclusion = serializers.CharField(
        required=False, allow_null=True, allow_blank=True, max_length=1000, help_text="The reason. Empty takes it back."
    )


class DrawingChangesSerializer(ValueChangesSerializer):
    rotation = serializers.ChoiceField([0, 90, 180, 270], required=False, help_text="Clockwise, after the crop.")
    crop = RegionSerializer(required=False, allow_null=True)
    masks = serializers.ListField(child=RegionSerializer(), required=False, max_length=MOST_MASKS)


class BulkChangesSerializer(ValueChangesSerializer):
    """Give `ids`, or a `filter`. The empty filter matches every drawing."""

    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID), required=False, max_length=10_000
    )
    filter = serializers.DictField(required=False, help_text="Each variable's wanted value, or a list of them.")
    q = serializers.CharField(required=False, allow_blank=True, help_text="Narrows the filter, as in the list.")
    view = serializers.ChoiceField([view for view in VIEWS if view], required=False, allow_blank=True)
    turn = serializers.ChoiceField([90, 180, 270], required=False, help_text="Degrees clockwise from how it is now.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("ids" in attrs) == ("filter" in attrs):
            raise serializers.ValidationError({"ids": "Give either ids or a filter."})
        return attrs
