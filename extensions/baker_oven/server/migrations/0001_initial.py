import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "key",
                    models.CharField(
                        max_length=10,
                        primary_key=True,
                        serialize=False,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Z0-9]{2,10}\\Z", "Use 2 to 10 capitals or digits."
                            )
                        ],
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("repository", models.CharField(blank=True, default="", max_length=300)),
                ("approve_before", models.JSONField(blank=True, default=list)),
                (
                    "max_runs",
                    models.IntegerField(
                        default=20,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
                (
                    "max_minutes",
                    models.IntegerField(
                        default=480,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
                (
                    "max_tokens",
                    models.IntegerField(
                        default=20000000,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
                (
                    "last_number",
                    models.IntegerField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "ticket_state",
                    models.CharField(
                        choices=[
                            ("qualification", "qualification"),
                            ("plan", "plan"),
                            ("working", "working"),
                            ("review", "review"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("claimed", "claimed"),
                            ("running", "running"),
                            ("done", "done"),
                            ("expired", "expired"),
                            ("failed", "failed"),
                            ("cancelled", "cancelled"),
                        ],
                        default="claimed",
                        max_length=20,
                    ),
                ),
                ("lease_ends", models.DateTimeField()),
                ("claim_key", models.CharField(max_length=64, null=True)),
                ("token_digest", models.CharField(db_index=True, max_length=64)),
                ("agent", models.CharField(blank=True, default="", max_length=100)),
                ("model", models.CharField(blank=True, default="", max_length=100)),
                ("worktree", models.CharField(blank=True, default="", max_length=1000)),
                ("error_log", models.TextField(blank=True, default="")),
                ("hit_limit", models.BooleanField(default=False)),
                ("pending", models.CharField(default="yes", max_length=3, null=True)),
                (
                    "tokens",
                    models.IntegerField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
                (
                    "seconds",
                    models.IntegerField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
                (
                    "turns",
                    models.IntegerField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
                (
                    "tool_calls",
                    models.IntegerField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Setting",
            fields=[
                ("name", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("value", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Term",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "vocabulary",
                    models.CharField(
                        choices=[("type", "type"), ("method", "method"), ("label", "label")],
                        max_length=20,
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=60,
                        validators=[
                            django.core.validators.RegexValidator("\\A\\w[\\w .:@+/-]*\\Z")
                        ],
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Workspace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="LocalKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Machine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "max_parallel",
                    models.IntegerField(
                        default=1,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "assignable_by",
                    models.CharField(
                        choices=[("owner", "owner"), ("contributors", "contributors")],
                        default="owner",
                        max_length=20,
                    ),
                ),
                ("client_id", models.CharField(max_length=100, null=True, unique=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="machines",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Measurement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "subject",
                    models.CharField(
                        choices=[("tickets", "tickets"), ("runs", "runs")], max_length=20
                    ),
                ),
                (
                    "function",
                    models.CharField(
                        choices=[("count", "count"), ("sum", "sum"), ("average", "average")],
                        default="count",
                        max_length=20,
                    ),
                ),
                (
                    "field",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("priority", "priority"),
                            ("tokens", "tokens"),
                            ("seconds", "seconds"),
                            ("turns", "turns"),
                            ("tool_calls", "tool_calls"),
                        ],
                        default="",
                        max_length=20,
                    ),
                ),
                (
                    "group_by",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("state", "state"),
                            ("ticket_type", "ticket_type"),
                            ("priority", "priority"),
                            ("agent", "agent"),
                            ("model", "model"),
                            ("day", "day"),
                        ],
                        default="",
                        max_length=20,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="measurements",
                        to="oven.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Environment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("url", models.URLField(blank=True)),
                (
                    "tier",
                    models.CharField(
                        choices=[
                            ("development", "development"),
                            ("staging", "staging"),
                            ("production", "production"),
                        ],
                        default="staging",
                        max_length=20,
                    ),
                ),
                ("branch", models.CharField(blank=True, default="", max_length=200)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="environments",
                        to="oven.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Conductor",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("active", models.BooleanField(default=True)),
                ("served_states", models.JSONField(blank=True, default=list)),
                ("last_seen", models.DateTimeField(default=django.utils.timezone.now)),
                ("withheld", models.CharField(blank=True, default="", max_length=500)),
                (
                    "machine",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="conductors",
                        to="oven.machine",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conductors",
                        to="oven.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Transcript",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="oven.run",
                    ),
                ),
                ("text", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="conductor",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="runs",
                to="oven.conductor",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="machine",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="runs", to="oven.machine"
            ),
        ),
        migrations.CreateModel(
            name="Team",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "members",
                    models.ManyToManyField(
                        blank=True, related_name="teams", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="teams",
                        to="oven.workspace",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="project",
            name="teams",
            field=models.ManyToManyField(blank=True, related_name="projects", to="oven.team"),
        ),
        migrations.CreateModel(
            name="Ticket",
            fields=[
                ("key", models.CharField(max_length=24, primary_key=True, serialize=False)),
                ("number", models.IntegerField()),
                ("title", models.CharField(max_length=200)),
                ("body", models.TextField(blank=True, default="", max_length=100000)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("qualification", "qualification"),
                            ("plan", "plan"),
                            ("working", "working"),
                            ("review", "review"),
                            ("done", "done"),
                            ("cancelled", "cancelled"),
                        ],
                        default="qualification",
                        max_length=20,
                    ),
                ),
                (
                    "phase",
                    models.CharField(
                        choices=[("open", "open"), ("closed", "closed")],
                        default="open",
                        max_length=20,
                    ),
                ),
                ("ticket_type", models.CharField(default="feature", max_length=60)),
                ("method", models.CharField(default="default", max_length=60)),
                (
                    "priority",
                    models.IntegerField(
                        default=2,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                    ),
                ),
                ("branch", models.CharField(max_length=100)),
                (
                    "frozen_for",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("question", "question"),
                            ("approval", "approval"),
                            ("cap", "cap"),
                            ("hold", "hold"),
                        ],
                        default="",
                        max_length=20,
                    ),
                ),
                ("frozen_reason", models.CharField(blank=True, default="", max_length=2000)),
                ("parked_until", models.DateTimeField(null=True)),
                ("retried_after", models.BigIntegerField(default=0)),
                ("counted_after", models.BigIntegerField(default=0)),
                ("created", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("updated", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "assignee",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("blockers", models.ManyToManyField(related_name="blocks", to="oven.ticket")),
                (
                    "conductor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="tickets",
                        to="oven.conductor",
                    ),
                ),
                ("environments", models.ManyToManyField(related_name="+", to="oven.environment")),
                ("labels", models.ManyToManyField(related_name="+", to="oven.term")),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="children",
                        to="oven.ticket",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tickets",
                        to="oven.project",
                    ),
                ),
                (
                    "reviewers",
                    models.ManyToManyField(related_name="+", to=settings.AUTH_USER_MODEL),
                ),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="ticket",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="oven.ticket"
            ),
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("actor", models.CharField(max_length=300)),
                ("subject", models.CharField(max_length=60)),
                ("old", models.TextField(blank=True)),
                ("new", models.TextField(blank=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="oven.ticket",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.CharField(max_length=300)),
                ("body", models.TextField(max_length=100000)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("comment", "comment"),
                            ("plan", "plan"),
                            ("handoff", "handoff"),
                            ("summary", "summary"),
                            ("review", "review"),
                            ("question", "question"),
                            ("verification", "verification"),
                        ],
                        default="comment",
                        max_length=20,
                    ),
                ),
                (
                    "review_state",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("draft", "draft"),
                            ("submitted", "submitted"),
                            ("accepted", "accepted"),
                            ("rejected", "rejected"),
                        ],
                        default="",
                        max_length=20,
                    ),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comments",
                        to="oven.ticket",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="term",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="terms",
                to="oven.workspace",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="projects",
                to="oven.workspace",
            ),
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "rank",
                    models.CharField(
                        choices=[
                            ("admin", "admin"),
                            ("contributor", "contributor"),
                            ("guest", "guest"),
                        ],
                        default="contributor",
                        max_length=20,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="oven.workspace",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="machine",
            constraint=models.UniqueConstraint(fields=("owner", "name"), name="machine_is_unique"),
        ),
        migrations.AddConstraint(
            model_name="environment",
            constraint=models.UniqueConstraint(
                fields=("project", "name"), name="environment_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="conductor",
            constraint=models.UniqueConstraint(
                fields=("project", "machine", "name"), name="conductor_is_unique"
            ),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(
                fields=["project", "conductor", "phase", "frozen_for", "priority", "number"],
                name="ticket_queue",
            ),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(fields=["project", "created"], name="ticket_list"),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(fields=["project", "phase", "created"], name="ticket_list_by_phase"),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(fields=["project", "state", "updated"], name="ticket_board"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["state", "machine"], name="run_load"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["pending", "conductor"], name="run_unfinished"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ("claimed", "running"))),
                fields=("ticket",),
                name="one_live_run",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                fields=("conductor", "claim_key"), name="run_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="term",
            constraint=models.UniqueConstraint(
                fields=("workspace", "vocabulary", "name"), name="term_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="team",
            constraint=models.UniqueConstraint(fields=("workspace", "name"), name="team_is_unique"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(
                fields=("workspace", "user"), name="membership_is_unique"
            ),
        ),
    ]
