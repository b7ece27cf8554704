import django.db.models.deletion
from django.db import migrations, models

import experiments.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("drawings", "0001_initial"),
        ("learning", "0001_initial"),
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Experiment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("attribution", "Attribution"), ("design", "Design judgement")], max_length=20
                    ),
                ),
                ("name", models.CharField(help_text="Participants never see it.", max_length=200)),
                ("token", models.CharField(default=experiments.models.new_secret, max_length=32, unique=True)),
                ("consent", models.TextField()),
                ("questions", models.JSONField(default=list)),
                ("variable", models.CharField(blank=True, max_length=100)),
                ("classes", models.JSONField(default=list, help_text="The variable's values.")),
                (
                    "references",
                    models.PositiveSmallIntegerField(default=0, help_text="Images of each class in the gallery."),
                ),
                ("trials", models.PositiveSmallIntegerField(help_text="For each participant.")),
                ("open", models.BooleanField(default=False)),
                ("cap", models.PositiveIntegerField(help_text="The most participants who may start.", null=True)),
                (
                    "synthetic",
                    models.BooleanField(default=False, help_text="Some or all of its images were generated."),
                ),
                ("notes", models.JSONField(default=list, help_text="What was left out when it was made, and why.")),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="experiments", to="studies.study"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "code",
                    models.CharField(
                        default=experiments.models.new_participant_code, max_length=10, verbose_name="random id"
                    ),
                ),
                ("digest", models.CharField(help_text="Of the random secret that their browser keeps.", max_length=64)),
                ("preview", models.BooleanField(default=False, help_text="A lead trying it out, who counts nowhere.")),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("questions", "Questions"),
                            ("briefing", "Briefing"),
                            ("trials", "Trials"),
                            ("end", "End"),
                        ],
                        max_length=10,
                    ),
                ),
                ("replies", models.JSONField(default=dict, help_text="The option chosen, by the question's label.")),
                (
                    "letters",
                    models.JSONField(default=list, help_text="The place of the class behind each of their letters."),
                ),
                ("day", models.DateField(auto_now_add=True)),
                (
                    "experiment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participants",
                        to="experiments.experiment",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Stimulus",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.PositiveSmallIntegerField(
                        help_text="The place of its class, or of its preferred design, from 0."
                    ),
                ),
                (
                    "reference",
                    models.BooleanField(default=False, help_text="It is in the gallery, and so never in a trial."),
                ),
                ("principle", models.CharField(blank=True, max_length=100)),
                (
                    "experiment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="stimuli", to="experiments.experiment"
                    ),
                ),
                (
                    "first",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="drawings.drawing"
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="learning.preferenceitem",
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="drawings.drawing"
                    ),
                ),
                (
                    "third",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="drawings.drawing"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveSmallIntegerField(help_text="From 1.")),
                (
                    "options",
                    models.JSONField(
                        default=list, help_text="In the order shown, each a place like the stimulus's key."
                    ),
                ),
                ("chosen", models.PositiveSmallIntegerField(help_text="One of the options.", null=True)),
                (
                    "milliseconds",
                    models.PositiveIntegerField(help_text="From the images being visible to the choice.", null=True),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="experiments.participant",
                    ),
                ),
                (
                    "stimulus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="trials", to="experiments.stimulus"
                    ),
                ),
            ],
            options={
                "ordering": ["participant_id", "number"],
            },
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("experiment", "digest"), name="one_start_per_browser"),
        ),
        migrations.AddConstraint(
            model_name="trial",
            constraint=models.UniqueConstraint(fields=("participant", "number"), name="one_trial_per_number"),
        ),
    ]
