import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("drawings", "0001_initial"),
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(default="cluster", max_length=20)),
                ("name", models.CharField(max_length=200)),
                (
                    "settings",
                    models.JSONField(help_text="With every default filled in, the seed and the recipe among them."),
                ),
                ("software", models.CharField(help_text="The version of Limner.", max_length=50)),
                ("launched_by", models.CharField(blank=True, max_length=150)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("summary", models.JSONField(null=True)),
                ("drawings_changed", models.BooleanField(default=False, help_text="Since the run read them.")),
                (
                    "fingerprint",
                    models.CharField(blank=True, help_text="Of its other inputs, as it read them.", max_length=64),
                ),
                (
                    "snapshot_stamp",
                    models.UUIDField(help_text="New with each snapshot, so that no stale copy is used.", null=True),
                ),
                (
                    "cluster_names",
                    models.JSONField(default=dict, help_text="By the number of clusters, and then by cluster."),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="run", to="studies.job"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="studies.study"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="StoredSnapshot",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="stored_snapshot",
                        serialize=False,
                        to="analysis.run",
                    ),
                ),
                ("inputs", models.BinaryField()),
                ("result", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Measurement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("block", models.CharField(max_length=30)),
                ("recipe", models.CharField(max_length=10)),
                ("version", models.PositiveSmallIntegerField()),
                ("edit_stamp", models.CharField(blank=True, max_length=8)),
                ("values", models.JSONField()),
                ("error", models.TextField(blank=True, help_text="Why the stored image could not be read.")),
                (
                    "drawing",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="measurements",
                        to="drawings.drawing",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("drawing", "block", "recipe"), name="one_measurement")],
            },
        ),
    ]
