"""The shapes of the API's answers about comparisons."""

from typing import Any

from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, DictField, FloatField, IntegerField, ListField

from studies.models import Job


def _optional(**options: Any) -> FloatField:
    return FloatField(allow_null=True, **options)


def _figures() -> DictField:
    return DictField(child=DictField(), help_text="By name: `data` and `layout` for plotly.js, and `table`, its data.")


def _scanner() -> DictField:
    return DictField(child=CharField(), help_text="How the groups' scans differ, by the variable to allow for.")


class NestingSerializer(serializers.Serializer):
    levels = ListField(child=CharField(), allow_null=True, help_text="Variables, lowest level first.")
    suggested = ListField(child=CharField(), read_only=True)


class MeasuringSerializer(serializers.ModelSerializer):
    status = CharField(source="public_status", help_text="queued, running, done, failed or cancelled")

    class Meta:
        model = Job
        fields = ["id", "status", "progress", "message", "error"]


class ChoicesSerializer(serializers.Serializer):
    outcomes = DictField(child=CharField(), help_text="Labels by key.")
    variables = DictField(child=CharField(), help_text="Labels by key.")

    class Meta:
        ref_name = "ComparisonChoices"


class SignificanceSerializer(serializers.Serializer):
    symbol = CharField()
    statistic = _optional()
    df = ListField(child=FloatField())
    p = FloatField()


class LabelledSerializer(serializers.Serializer):
    """`label` cannot be declared as a field, since serializers have an attribute of that name."""

    def get_fields(self) -> dict[str, Any]:
        return {"label": CharField(), **super().get_fields()}


class DescribedGroupSerializer(LabelledSerializer):
    n = IntegerField()
    units = IntegerField()
    mean = FloatField()
    low = _optional()
    high = _optional()
    sd = _optional()
    quantiles = ListField(child=FloatField(), help_text="At 5, 25, 50, 75 and 95%.")


class EffectSerializer(serializers.Serializer):
    variable = CharField()
    group = CharField()
    reference = CharField()
    measure = CharField()
    estimate = _optional()
    low = _optional()
    high = _optional()
    standardised = ListField(child=FloatField(), allow_null=True, help_text="The estimate and its limits, in SDs.")
    test = SignificanceSerializer(allow_null=True)
    q = _optional()
    withheld = CharField()


class OverallEffectSerializer(serializers.Serializer):
    measure = CharField()
    estimate = FloatField()
    low = _optional()
    high = _optional()


class FindingSerializer(serializers.Serializer):
    method = CharField()
    test = SignificanceSerializer()
    effects = EffectSerializer(many=True)
    overall = OverallEffectSerializer(allow_null=True, help_text="An effect size over all the groups.")
    covariates = EffectSerializer(many=True)


class GroupComparisonSerializer(serializers.Serializer):
    outcome = CharField()
    scale = CharField(help_text="number, share, yes-no or groups")
    variable = CharField()
    allowing_for = ListField(child=CharField())
    n = IntegerField()
    units = IntegerField(allow_null=True, help_text="At the highest level. Null for independent drawings.")
    children = IntegerField(allow_null=True, help_text="Null unless the comparison is paired.")
    absorbed = ListField(child=CharField(), help_text="Covariates that the pairing allows for already.")
    groups = DescribedGroupSerializer(many=True)
    left_out = DictField(child=IntegerField(), help_text="Drawings, by reason.")
    finding = FindingSerializer(allow_null=True)
    withheld = CharField(help_text="Why there is no finding.")
    q = _optional()
    clear = BooleanField(help_text="Whether q, or p where there is no q, is under .05.")


class AnswerSerializer(serializers.Serializer):
    result = ListField(child=CharField(), help_text="Paragraphs.")
    method = CharField()
    comparisons = GroupComparisonSerializer(many=True)
    overall = GroupComparisonSerializer(allow_null=True, help_text="Of all an outcome's categories together.")
    scanner = _scanner()
    figures = _figures()

    class Meta:
        ref_name = "ComparisonAnswer"


class GroupSizeSerializer(LabelledSerializer):
    n = IntegerField()
    publishable = IntegerField()


class SideBySideSerializer(serializers.Serializer):
    variable = CharField()
    groups = GroupSizeSerializer(many=True)
    unknown = IntegerField()
    scanner = _scanner()
    figures = _figures()


class SampleCellSerializer(serializers.Serializer):
    values = DictField(child=CharField(allow_null=True))
    drawings = IntegerField()
    excluded = IntegerField(allow_null=True, help_text="Null for a viewer.")


class SampleTableSerializer(serializers.Serializer):
    cells = SampleCellSerializer(many=True)
    exclusions = DictField(child=IntegerField(), help_text="By reason.")
