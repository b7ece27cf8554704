import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("drawings", "0001_initial"),
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("order", models.PositiveIntegerField(default=0)),
                ("code", models.CharField(max_length=50)),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("group", "heading only"),
                            ("box", "Box"),
                            ("point", "Point"),
                            ("choice", "Choice"),
                            ("rating", "Rating"),
                            ("text", "Text"),
                        ],
                        max_length=10,
                    ),
                ),
                ("guidance", models.TextField(blank=True)),
                ("colour", models.CharField(max_length=7)),
                ("hotkey", models.CharField(blank=True, max_length=1)),
                (
                    "options",
                    models.JSONField(blank=True, default=list, help_text="A choice's answers, or a rating's scale."),
                ),
                (
                    "former_options",
                    models.JSONField(blank=True, default=list, help_text="No longer offered, and still accepted."),
                ),
                ("retired", models.BooleanField(default=False)),
                (
                    "role",
                    models.CharField(
                        blank=True,
                        choices=[("subject", "marks the main figure"), ("character", "outlines a character")],
                        max_length=10,
                    ),
                ),
                (
                    "count_label",
                    models.CharField(blank=True, help_text="Counts for this, as do the items under it.", max_length=50),
                ),
                (
                    "uncounted",
                    models.BooleanField(default=False, help_text="Does not count for the label of an item above it."),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="children",
                        to="annotation.item",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="items", to="studies.study"
                    ),
                ),
            ],
            options={
                "ordering": ["order", "id"],
            },
        ),
        migrations.CreateModel(
            name="Rater",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="raters", to="studies.study"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="raters",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Annotation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_adjudication", models.BooleanField(default=False)),
                ("revision", models.PositiveIntegerField(default=0)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("submitted", "Submitted"),
                            ("skipped", "Skipped"),
                            ("returned", "Returned"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                (
                    "marks",
                    models.JSONField(default=list, help_text="As last saved, in pixels of the upright original."),
                ),
                ("answers", models.JSONField(default=dict)),
                (
                    "submitted_marks",
                    models.JSONField(default=list, help_text="As last submitted: these are the ones that count."),
                ),
                ("submitted_answers", models.JSONField(default=dict)),
                (
                    "independent",
                    models.JSONField(help_text="What stood submitted when a lead first sent it back.", null=True),
                ),
                ("first_submitted", models.DateTimeField(null=True)),
                ("last_submitted", models.DateTimeField(null=True)),
                ("comment", models.TextField(blank=True)),
                ("commented", models.BooleanField(default=False, help_text="On the drawing or on any mark.")),
                ("flagged", models.BooleanField(default=False)),
                ("note", models.TextField(blank=True, help_text="What a lead wrote when sending it back.")),
                ("seconds", models.FloatField(default=0, help_text="Working time.")),
                ("updated", models.DateTimeField(auto_now=True)),
                (
                    "drawing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="annotations", to="drawings.drawing"
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="annotations", to="annotation.rater"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.PositiveIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("submitted", "Submitted"),
                            ("skipped", "Skipped"),
                            ("returned", "Returned"),
                        ],
                        max_length=10,
                    ),
                ),
                ("difference", models.JSONField()),
                ("saved", models.DateTimeField()),
                (
                    "annotation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="annotation.annotation",
                    ),
                ),
            ],
            options={
                "ordering": ["-revision"],
            },
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField()),
                ("name", models.CharField(max_length=200)),
                ("instructions", models.TextField(blank=True)),
                ("all_drawings", models.BooleanField(default=True)),
                ("all_annotators", models.BooleanField(default=True)),
                ("show_back", models.BooleanField(default=False)),
                (
                    "overlap_percent",
                    models.PositiveSmallIntegerField(default=0, help_text="The share seen by several annotators."),
                ),
                (
                    "overlap_raters",
                    models.PositiveSmallIntegerField(default=2, help_text="How many see each drawing of that share."),
                ),
                (
                    "closed",
                    models.BooleanField(
                        default=False, help_text="It hands out no more work. What was done still counts."
                    ),
                ),
                (
                    "offers",
                    models.JSONField(
                        default=list, help_text="[timestamp, item codes] for each change since work began."
                    ),
                ),
                ("queue_is_stale", models.BooleanField(default=True)),
                ("annotators", models.ManyToManyField(blank=True, related_name="tasks", to=settings.AUTH_USER_MODEL)),
                (
                    "chosen_drawings",
                    models.ManyToManyField(blank=True, related_name="chosen_for", to="drawings.drawing"),
                ),
                ("former_items", models.ManyToManyField(blank=True, related_name="former_tasks", to="annotation.item")),
                ("items", models.ManyToManyField(related_name="tasks", to="annotation.item")),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tasks", to="studies.study"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="QueueEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("lot", models.FloatField(help_text="Random, from 0 to 1. The lowest lots make up the overlap.")),
                ("required", models.PositiveSmallIntegerField()),
                ("submitted", models.PositiveIntegerField()),
                (
                    "disagreement",
                    models.FloatField(help_text="From 0 to 1, when agreement was last computed.", null=True),
                ),
                ("disputed_items", models.JSONField(null=True)),
                (
                    "drawing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="queue_entries", to="drawings.drawing"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="queue",
                        to="annotation.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("until", models.DateTimeField()),
                (
                    "drawing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="holds", to="drawings.drawing"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="holds", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="holds",
                        to="annotation.task",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="annotation",
            name="task",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="annotations", to="annotation.task"
            ),
        ),
        migrations.CreateModel(
            name="Agreement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("drawings", models.PositiveIntegerField()),
                ("figures", models.JSONField()),
                (
                    "nested_in",
                    models.TextField(
                        blank=True, help_text="The variable whose groups the intervals leave out in turn."
                    ),
                ),
                (
                    "stamp",
                    models.CharField(help_text="Of all that went in, to tell whether it is up to date.", max_length=64),
                ),
                ("computed", models.DateTimeField()),
                (
                    "first",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.rater"
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.rater"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="agreements", to="annotation.task"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("study", "code"), name="one_item_per_code"),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_rater_per_name"),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(fields=("study", "user"), name="one_rater_per_user"),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("annotation", "revision"), name="one_state_per_revision"),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(fields=("study", "slug"), name="one_task_per_slug"),
        ),
        migrations.AddIndex(
            model_name="queueentry",
            index=models.Index(
                condition=models.Q(("submitted__lt", models.F("required"))),
                fields=["task", "lot", "drawing"],
                name="unfinished_entries",
            ),
        ),
        migrations.AddConstraint(
            model_name="queueentry",
            constraint=models.UniqueConstraint(fields=("task", "drawing"), name="one_entry_per_drawing"),
        ),
        migrations.AddConstraint(
            model_name="hold",
            constraint=models.UniqueConstraint(fields=("task", "drawing", "user"), name="one_hold_per_user"),
        ),
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(fields=["drawing", "task", "-is_adjudication", "first_submitted"], name="rivals"),
        ),
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(
                fields=[
                    "task",
                    "rater",
                    "is_adjudication",
                    "status",
                    "first_submitted",
                    "drawing",
                    "seconds",
                    "flagged",
                    "commented",
                ],
                name="work_summary",
            ),
        ),
        migrations.AddConstraint(
            model_name="annotation",
            constraint=models.UniqueConstraint(
                fields=("task", "drawing", "rater", "is_adjudication"), name="one_annotation_per_rater"
            ),
        ),
        migrations.AddConstraint(
            model_name="annotation",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_adjudication", True)), fields=("task", "drawing"), name="one_adjudication"
            ),
        ),
    ]
