"""Projects, and the machines that work on them."""

from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone

from baker_oven.server.models.fields import USER, Versioned, choice, number, owner, text, unique
from baker_oven.server.models.people import Team, Workspace


class Term(Versioned):
    workspace = owner(Workspace, "terms")
    vocabulary = choice(("type", "method", "label"))
    name = models.CharField(max_length=60, validators=[RegexValidator(r"\A\w[\w .:@+/-]*\Z")])

    class Meta:
        constraints = unique("workspace", "vocabulary", "name")


class Project(Versioned):
    key = models.CharField(
        max_length=10,
        primary_key=True,
        validators=[RegexValidator(r"\A[A-Z0-9]{2,10}\Z", "Use 2 to 10 capitals or digits.")],
    )
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="projects")
    name = models.CharField(max_length=100)
    repository = text(300)
    teams = models.ManyToManyField(Team, blank=True, related_name="projects")
    approve_before = models.JSONField(default=list, blank=True)
    # For each ticket. They are finite, because a loop of working and review never fails.
    max_runs = number(20, 1)
    max_minutes = number(480, 1)
    max_tokens = number(20_000_000, 1)
    archived = models.BooleanField(default=False)
    hold_agent_tickets = models.BooleanField(default=False)
    last_number = number(0)


class Environment(Versioned):
    project = owner(Project, "environments")
    name = models.CharField(max_length=100)
    url = models.URLField(blank=True)
    tier = choice(("development", "staging", "production"), "staging")
    branch = text(200)

    class Meta:
        constraints = unique("project", "name")


class Machine(Versioned):
    owner = models.ForeignKey(USER, models.PROTECT, related_name="machines")
    name = models.CharField(max_length=100)
    max_parallel = number(1, 0, 1000)
    assignable_by = choice(("owner", "contributors"), "owner")
    client_id = models.CharField(max_length=100, null=True, unique=True)

    class Meta:
        constraints = unique("owner", "name")


class Conductor(models.Model):
    project = owner(Project, "conductors")
    machine = models.ForeignKey(Machine, models.PROTECT, related_name="conductors")
    # One for each checkout.
    name = models.CharField(max_length=100)
    active = models.BooleanField(default=True)
    # Empty for all.
    served_states = models.JSONField(default=list, blank=True)
    last_seen = models.DateTimeField(default=timezone.now)
    # Why it takes no work just now, in its own words.
    withheld = text(500)
    # Whether it checks branches. Only then do its tickets wait for a verdict.
    checks = models.BooleanField(default=False)
    # Its own random name, and the count of its heartbeats. A copy of it soon counts behind.
    instance = text(64)
    beat = models.BigIntegerField(default=0)

    class Meta:
        constraints = unique("project", "machine", "name")


class Measurement(Versioned):
    project = owner(Project, "measurements")
    name = models.CharField(max_length=100)
    subject = choice(("tickets", "runs"))
    function = choice(("count", "sum", "average"), "count")
    field = choice(("priority", "tokens", "seconds", "turns", "tool_calls"), "")
    group_by = choice(("state", "ticket_type", "priority", "agent", "model", "day"), "")
