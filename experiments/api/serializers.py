from typing import Any

from rest_framework import serializers

from experiments import managing, places, pools
from experiments.models import Experiment, Participant, Stimulus


class OpeningQuestionSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    options = serializers.ListField(child=serializers.CharField())


class ExperimentChangeSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, help_text="Participants never see it.")
    consent = serializers.CharField(max_length=managing.LONGEST_CONSENT)
    questions = serializers.ListField(
        child=OpeningQuestionSerializer(), required=False, help_text="By default sex, age and artistic experience."
    )
    cap = serializers.IntegerField(min_value=1, max_value=places.MOST_PARTICIPANTS, required=False, allow_null=True)
    open = serializers.BooleanField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := self.initial_data.keys() - self.fields.keys():
            raise serializers.ValidationError(f"{min(unknown)!a} cannot be set. Choose from {', '.join(self.fields)}.")
        if any(question.keys() != {"label", "options"} for question in attrs.get("questions", [])):
            raise serializers.ValidationError({"questions": "Each needs a label and options."})
        return attrs


class NewExperimentSerializer(ExperimentChangeSerializer):
    kind = serializers.RegexField(
        f"^({'|'.join(Experiment.Kind.values)})$", error_messages={"invalid": "It is attribution or design."}
    )
    variable = serializers.CharField(required=False, help_text="For attribution: the category that holds the classes.")
    classes = serializers.ListField(child=serializers.CharField(), required=False, help_text="By default the largest.")
    references = serializers.IntegerField(
        min_value=1,
        max_value=pools.MOST_REFERENCES,
        required=False,
        help_text="Per class: 27, or what the study allows.",
    )
    trials = serializers.IntegerField(
        min_value=1, max_value=pools.MOST_TRIALS, required=False, help_text="In all: 30, or what the study allows."
    )


class ExperimentSerializer(serializers.ModelSerializer):
    kind = serializers.CharField(help_text="attribution or design")
    link = serializers.SerializerMethodField(help_text="For participants. Add preview/ to try it as a lead.")
    questions = OpeningQuestionSerializer(many=True)
    classes = serializers.ListField(child=serializers.CharField())
    notes = serializers.ListField(child=serializers.CharField())
    started = serializers.IntegerField()
    finished = serializers.IntegerField()

    class Meta:
        model = Experiment
        fields = [
            *("id", "link", "kind", "name", "open", "cap", "started", "finished", "consent", "questions"),
            *("variable", "classes", "references", "trials", "synthetic", "notes", "created"),
        ]

    def get_link(self, experiment: Experiment) -> str:
        return managing.link(self.context["request"], experiment)


class StimulusSerializer(serializers.ModelSerializer):
    drawings = serializers.ListField(child=serializers.IntegerField(), source="drawing_ids")

    class Meta:
        model = Stimulus
        fields = ["id", "drawings", "key", "reference", "principle"]


class ParticipantSerializer(serializers.ModelSerializer):
    stage = serializers.CharField(help_text="questions, briefing, trials or end")
    replies = serializers.DictField(child=serializers.CharField())

    class Meta:
        model = Participant
        fields = ["code", "day", "stage", "replies"]


class ResultsQuerySerializer(serializers.Serializer):
    run = serializers.IntegerField(required=False, help_text="A model to set beside the participants.")


class HumanScoreSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    question = serializers.CharField(required=False, allow_blank=True, help_text="For a group of participants.")
    participants = serializers.IntegerField()
    images = serializers.IntegerField()
    answers = serializers.IntegerField()
    accuracy = serializers.FloatField(allow_null=True)
    accuracy_interval = serializers.ListField(child=serializers.FloatField(), allow_null=True, help_text="95%.")
    chance = serializers.FloatField(allow_null=True)
    median_seconds = serializers.FloatField(allow_null=True)


class HumanAndModelScoreSerializer(HumanScoreSerializer):
    model_accuracy = serializers.FloatField()
    model_accuracy_interval = serializers.ListField(child=serializers.FloatField())


class BesideModelSerializer(serializers.Serializer):
    run = serializers.IntegerField()
    name = serializers.CharField()
    rows = HumanAndModelScoreSerializer(many=True)
    answers_left_out = serializers.IntegerField(help_text="To images for which the run has no held-out prediction.")


class HumanConfusionSerializer(serializers.Serializer):
    labels = serializers.ListField(child=serializers.CharField())
    counts = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()), help_text="A row per key, a column per answer."
    )


class HardStimulusSerializer(serializers.Serializer):
    stimulus = StimulusSerializer()
    label = serializers.CharField()  # type: ignore[assignment]
    answers = serializers.IntegerField()
    right = serializers.IntegerField()


class ExperimentResultsSerializer(serializers.Serializer):
    overall = HumanScoreSerializer()
    classes = HumanScoreSerializer(many=True)
    groups = HumanScoreSerializer(many=True)
    confusion = HumanConfusionSerializer()
    hardest = HardStimulusSerializer(many=True)
    excluded_answers = serializers.IntegerField(help_text="To drawings that a lead has excluded. They do not count.")
    changed_keys = serializers.IntegerField(help_text="Images whose class or key has been edited since it was made.")
    beside_model = BesideModelSerializer(allow_null=True)
