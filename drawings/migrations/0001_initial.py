import django.db.models.deletion
from django.db import migrations, models

import drawings.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Drawing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "code",
                    models.CharField(
                        default=drawings.models.new_code,
                        help_text="Random: it tells nothing.",
                        max_length=8,
                        verbose_name="neutral id",
                    ),
                ),
                (
                    "file_name",
                    models.TextField(help_text="With its folders inside the import. It can identify a child."),
                ),
                (
                    "page",
                    models.PositiveIntegerField(help_text="From 1, when the file held several drawings.", null=True),
                ),
                (
                    "name_key",
                    models.CharField(
                        default="", help_text="Finds namesakes, table rows and the other side.", max_length=255
                    ),
                ),
                ("sha256", models.CharField(max_length=64)),
                (
                    "origin",
                    models.CharField(
                        blank=True, help_text="For a page: a hash of its file and its number.", max_length=64
                    ),
                ),
                ("format", models.CharField(max_length=8)),
                (
                    "width",
                    models.PositiveIntegerField(help_text="Of the upright original, like all stored coordinates."),
                ),
                ("height", models.PositiveIntegerField()),
                ("dpi", models.FloatField(null=True)),
                (
                    "stored_edits",
                    models.JSONField(default=dict, help_text="`rotation`, `crop` and `masks`, where a lead set them."),
                ),
                (
                    "edit_stamp",
                    models.CharField(
                        blank=True, help_text="Tells whether what was made from it is current.", max_length=8
                    ),
                ),
                ("country", models.CharField(blank=True, max_length=2)),
                (
                    "sex",
                    models.CharField(
                        blank=True, choices=[("female", "Female"), ("male", "Male"), ("other", "Other")], max_length=6
                    ),
                ),
                ("age_months", models.PositiveSmallIntegerField(null=True)),
                (
                    "age_span",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="How many months older the child may have been."
                    ),
                ),
                ("context", models.TextField(blank=True)),
                (
                    "variables",
                    models.JSONField(
                        default=dict, help_text="The study's other variables by key. Unknown ones are absent."
                    ),
                ),
                ("publishable", models.BooleanField(default=False)),
                ("exclusion", models.TextField(blank=True, help_text="Why the drawing is kept out of tasks and runs.")),
                ("is_back", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "back",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="front",
                        to="drawings.drawing",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="drawings", to="studies.study"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="ErasedHash",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sha256", models.CharField(max_length=64)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="erased_hashes", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Variable",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=100)),
                ("label", models.TextField()),
                (
                    "type",
                    models.CharField(
                        choices=[("category", "Category"), ("number", "Number"), ("text", "Text"), ("date", "Date")],
                        max_length=10,
                    ),
                ),
                ("open_to_viewers", models.BooleanField(default=False)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="variables", to="studies.study"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="WaitingRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.TextField()),
                ("name_key", models.CharField(max_length=255)),
                (
                    "fields",
                    models.JSONField(help_text="The drawing's fields that the row gives, apart from `variables`."),
                ),
                ("variables", models.JSONField()),
                (
                    "drawing",
                    models.ForeignKey(
                        help_text="The one it found. A namesake may yet put that in doubt.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="drawings.drawing",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="waiting_rows", to="studies.study"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddIndex(
            model_name="drawing",
            index=models.Index(fields=["study", "name_key"], name="drawings_dr_study_i_47daa8_idx"),
        ),
        migrations.AddIndex(
            model_name="drawing",
            index=models.Index(fields=["study", "origin"], name="drawings_dr_study_i_8255d2_idx"),
        ),
        migrations.AddConstraint(
            model_name="drawing",
            constraint=models.UniqueConstraint(fields=("study", "sha256"), name="one_drawing_per_content"),
        ),
        migrations.AddConstraint(
            model_name="drawing",
            constraint=models.UniqueConstraint(fields=("study", "code"), name="one_drawing_per_code"),
        ),
        migrations.AddConstraint(
            model_name="erasedhash",
            constraint=models.UniqueConstraint(fields=("study", "sha256"), name="one_erasure_per_content"),
        ),
        migrations.AddConstraint(
            model_name="variable",
            constraint=models.UniqueConstraint(fields=("study", "key"), name="one_variable_per_key"),
        ),
        migrations.AddIndex(
            model_name="waitingrow",
            index=models.Index(fields=["study", "name_key"], name="drawings_wa_study_i_6b82ae_idx"),
        ),
    ]
