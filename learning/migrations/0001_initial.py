import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("analysis", "0001_initial"),
        ("drawings", "0001_initial"),
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="PreferenceItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.PositiveSmallIntegerField(help_text="The place of the preferred drawing, from 0.")),
                (
                    "principle",
                    models.CharField(
                        blank=True, help_text="What the preferred one keeps, such as balance.", max_length=100
                    ),
                ),
                ("synthetic", models.BooleanField(default=False, help_text="Its plates and its key were generated.")),
                (
                    "first",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="drawings.drawing"
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="drawings.drawing"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="preference_items", to="studies.study"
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
            name="ItemPrediction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.PositiveSmallIntegerField(help_text="The place of the preferred drawing, from 0.")),
                (
                    "principle",
                    models.CharField(
                        blank=True, help_text="What the preferred one keeps, such as balance.", max_length=100
                    ),
                ),
                ("chosen", models.PositiveSmallIntegerField(help_text="A place, like the key.")),
                ("confidence", models.FloatField()),
                (
                    "first",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="drawings.drawing"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="item_predictions", to="analysis.run"
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="drawings.drawing"
                    ),
                ),
                (
                    "third",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="drawings.drawing"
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
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="trained_model",
                        serialize=False,
                        to="analysis.run",
                    ),
                ),
                ("arrays", models.BinaryField()),
                (
                    "labelling",
                    models.ForeignKey(
                        help_text="The latest such job.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "actual",
                    models.PositiveSmallIntegerField(help_text="Null for a drawing that the run never saw.", null=True),
                ),
                (
                    "predicted",
                    models.PositiveSmallIntegerField(help_text="Like `actual`, a place in the summary's classes."),
                ),
                ("confidence", models.FloatField()),
                (
                    "drawing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="drawings.drawing"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="analysis.run",
                    ),
                ),
            ],
            options={
                "ordering": ["-confidence", "id"],
                "constraints": [models.UniqueConstraint(fields=("run", "drawing"), name="one_prediction")],
            },
        ),
    ]
