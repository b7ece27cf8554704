"""The shapes of the explorer's answers, for the API's schema."""

from typing import Any

from drf_spectacular.utils import inline_serializer
from rest_framework.serializers import CharField, DictField, FloatField, IntegerField, JSONField, ListField, Serializer

LONGEST_CLUSTER_NAME = 60


def _list_of(field: Any, **options: Any) -> ListField:
    return ListField(child=field(), **options)


def _shape(name: str, /, **fields: Any) -> type[Serializer]:
    """Some of these fields have names that a serializer class keeps for itself, such as `data` and `label`."""
    return type(inline_serializer(name, fields))


Plot = _shape(
    "RunPlot",
    data=_list_of(DictField),
    layout=DictField(),
    table=ListField(child=ListField(child=JSONField(allow_null=True)), required=False, help_text="Its data, by rows."),
)
_FilterValue = _shape("RunFilterValue", value=CharField(), label=CharField(), count=IntegerField())
_Filter = _shape("RunFilter", key=CharField(), label=CharField(), values=_FilterValue(many=True))
Map = _shape(
    "RunMap",
    figure=Plot(help_text="For plotly.js, with a trace for each colour. `customdata` holds the drawings' ids."),
    clusters=IntegerField(),
    drawings=IntegerField(help_text="In the run."),
    shown=IntegerField(help_text="After the filters."),
    selected=IntegerField(help_text="After the filters and the selection."),
    filters=_Filter(many=True),
)


class _Pictured(Serializer):
    id = IntegerField()
    name = CharField(help_text="The file name for leads, and the neutral id for viewers.")
    thumbnail = CharField(allow_null=True)


class RunDrawingSerializer(_Pictured):
    cluster = IntegerField()
    cluster_name = CharField()
    facts = _list_of(CharField)


class LeftOutDrawingSerializer(_Pictured):
    reason = CharField()


class RunPicturesSerializer(Serializer):
    edit_stamps = DictField(child=CharField(), help_text="By id, for the drawings that have edits.")
    publishable = _list_of(IntegerField)


class ClusterNameSerializer(Serializer):
    name = CharField(max_length=LONGEST_CLUSTER_NAME, allow_blank=True)


class ClusterCompositionSerializer(Serializer):
    variable = CharField()
    groups = _list_of(CharField)
    colours = _list_of(CharField)
    counts = _list_of(IntegerField)
    shares = _list_of(FloatField, help_text="Balanced for the groups' sizes.")
    unknown = IntegerField()


class ClusterCardSerializer(ClusterNameSerializer):
    cluster = IntegerField()
    size = IntegerField()
    selected = IntegerField(help_text="Its drawings in view. All that follows `stability` describes these.")
    stability = FloatField()
    traits = _list_of(CharField)
    typical = RunDrawingSerializer(many=True)
    colours = _shape("ClusterColour", name=CharField(), colour=CharField(), share=FloatField())(many=True)
    parts = _shape("ClusterPart", name=CharField(), mean=FloatField())(many=True)
    places = _shape("ClusterPlaces", name=CharField(), x=_list_of(FloatField), y=_list_of(FloatField))(many=True)
    composition = ClusterCompositionSerializer(many=True)


class RunClustersSerializer(Serializer):
    verdict = CharField()
    verdict_text = CharField()
    choice_text = CharField()
    methods = CharField()
    cards = ClusterCardSerializer(many=True)
    figures = DictField(child=Plot())


class RunOverlapSerializer(Serializer):
    drawings = IntegerField(help_text="In both runs.")
    rows = _list_of(CharField)
    columns = _list_of(CharField)
    table = ListField(child=_list_of(IntegerField))
    adjusted_rand_index = FloatField(allow_null=True)
