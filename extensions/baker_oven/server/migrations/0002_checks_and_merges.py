import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("oven", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "ticket",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="oven.ticket",
                    ),
                ),
                ("commit", models.CharField(blank=True, default="", max_length=64)),
                ("commits", models.JSONField(default=list)),
                ("diffstat", models.TextField(blank=True)),
                ("diff", models.TextField(blank=True)),
                ("is_cut", models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField(
            model_name="comment",
            name="ticket_state",
            field=models.CharField(
                blank=True,
                choices=[
                    ("qualification", "qualification"),
                    ("plan", "plan"),
                    ("working", "working"),
                    ("review", "review"),
                ],
                default="",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="conductor",
            name="beat",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="conductor",
            name="checks",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="conductor",
            name="instance",
            field=models.CharField(blank=True, default="", max_length=64),
        ),
        migrations.AddField(
            model_name="project",
            name="hold_agent_tickets",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="cached_tokens",
            field=models.IntegerField(
                default=0,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="cost",
            field=models.FloatField(
                blank=True, null=True, validators=[django.core.validators.MinValueValidator(0)]
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="given_up",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="input_tokens",
            field=models.IntegerField(
                default=0,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="output_tokens",
            field=models.IntegerField(
                default=0,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
            ),
        ),
        migrations.AddField(
            model_name="ticket",
            name="checked_commit",
            field=models.CharField(blank=True, default="", max_length=64),
        ),
        migrations.AddField(
            model_name="ticket",
            name="merged_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="ticket",
            name="merged_commit",
            field=models.CharField(blank=True, default="", max_length=64),
        ),
        migrations.AddField(
            model_name="ticket",
            name="merged_how",
            field=models.CharField(
                blank=True,
                choices=[
                    ("merge", "merge"),
                    ("squash", "squash"),
                    ("hand", "hand"),
                    ("empty", "empty"),
                ],
                default="",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="ticket",
            name="moves",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="ticket",
            name="source",
            field=models.CharField(blank=True, default="", max_length=500),
        ),
        migrations.AddField(
            model_name="ticket",
            name="verdict",
            field=models.CharField(
                blank=True,
                choices=[
                    ("due", "due"),
                    ("passed", "passed"),
                    ("unverified", "unverified"),
                    ("empty", "empty"),
                    ("failed", "failed"),
                    ("uncommitted", "uncommitted"),
                    ("conflict", "conflict"),
                ],
                default="",
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="ticket",
            name="frozen_for",
            field=models.CharField(
                blank=True,
                choices=[
                    ("question", "question"),
                    ("approval", "approval"),
                    ("cap", "cap"),
                    ("hold", "hold"),
                    ("gave-up", "gave-up"),
                ],
                default="",
                max_length=20,
            ),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(fields=["verdict", "conductor"], name="ticket_due"),
        ),
    ]
