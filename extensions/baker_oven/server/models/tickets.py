"""Tickets, and all that happens to them."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from baker_oven import states
from baker_oven.server.models.fields import (
    USER,
    Versioned,
    choice,
    link,
    number,
    owner,
    text,
    unique,
)
from baker_oven.server.models.projects import Conductor, Environment, Machine, Project, Term

COMMENT_KINDS = ("comment", "plan", "handoff", "summary", "review", "question", "verification")
BODY_LIMIT = 100_000
# SQLite uses the index on this only for a query that says the very same.
MAY_BE_PARKED = models.Q(frozen_for="cap") | models.Q(parked_until__isnull=False)
_UNMERGED = models.Q(state="done", merged_at=None)


class Ticket(Versioned):
    key = models.CharField(max_length=24, primary_key=True)
    project = models.ForeignKey(Project, models.PROTECT, related_name="tickets")
    number = models.IntegerField()
    title = models.CharField(max_length=200)
    body = models.TextField(blank=True, default="", max_length=BODY_LIMIT)
    state = choice(states.TICKET, states.FIRST)
    # Follows from the state. As text, since SQLite uses no index for a bare boolean.
    phase = choice(("open", "closed"), "open")
    ticket_type = models.CharField(max_length=60, default="feature")
    method = models.CharField(max_length=60, default="default")
    labels = models.ManyToManyField(Term, related_name="+")
    priority = models.IntegerField(
        default=2, validators=[MinValueValidator(1), MaxValueValidator(3)]
    )
    conductor = link(Conductor, "tickets")
    assignee = link(USER)
    reviewers = models.ManyToManyField(USER, related_name="+")
    parent = link("self", "children")
    blockers = models.ManyToManyField("self", symmetrical=False, related_name="blocks")
    environments = models.ManyToManyField(Environment, related_name="+")
    branch = models.CharField(max_length=100)
    # Empty unless it is frozen.
    frozen_for = choice(("question", "approval", "cap", "hold", "gave-up"), "")
    frozen_reason = text(2000)
    # It is frozen for approval, or will be once nothing else freezes it.
    needs_approval = models.BooleanField(default=False)
    parked_until = models.DateTimeField(null=True)
    # Runs up to these ids no longer count toward parking, and toward the caps.
    retried_after = models.BigIntegerField(default=0)
    counted_after = models.BigIntegerField(default=0)
    # The address of the issue that it was imported from.
    source = text(500)
    # A check names the move that it is for, so that a late one changes nothing.
    moves = models.IntegerField(default=0)
    verdict = choice((states.DUE, *states.PASSES, *states.FAULTS), "")
    checked_commit = text(64)
    # Empty until it is merged.
    merged_how = choice(states.MERGES, "")
    merged_commit = text(64)
    merged_at = models.DateTimeField(null=True)
    # What its machine's owner has asked its conductor for, and why the last such merge failed.
    merge_asked = choice(("merge", "squash"), "")
    merge_note = text(2000)
    created = models.DateTimeField(default=timezone.now, db_index=True)
    updated = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = (
            models.Index(
                fields=["project", "conductor", "phase", "frozen_for", "priority", "number"],
                name="ticket_queue",
            ),
            models.Index(fields=["project", "created"], name="ticket_list"),
            models.Index(fields=["project", "phase", "created"], name="ticket_list_by_phase"),
            models.Index(fields=["project", "state", "updated"], name="ticket_board"),
            models.Index(fields=["verdict", "conductor"], name="ticket_due"),
            models.Index(fields=["merge_asked", "conductor"], name="ticket_to_merge"),
            models.Index(
                fields=["project", "state", "frozen_for", "priority", "number"], name="ticket_turn"
            ),
            models.Index(fields=["project", "frozen_for", "updated"], name="ticket_frozen"),
            models.Index(
                fields=["project", "updated"], condition=MAY_BE_PARKED, name="ticket_parked"
            ),
            # Without the state among its fields, SQLite prefers ticket_board.
            models.Index(
                fields=["project", "state", "updated"], condition=_UNMERGED, name="ticket_unmerged"
            ),
            # For several projects at once, PostgreSQL cannot read the one above in order.
            models.Index(fields=["updated"], condition=_UNMERGED, name="ticket_unmerged_anywhere"),
        )

    @property
    def frozen(self) -> bool:
        return bool(self.frozen_for)

    @property
    def merged(self) -> bool:
        return bool(self.merged_how)

    @property
    def is_settled(self) -> bool:
        """Closed, and no check can send it back. Other tickets wait for this."""
        return self.phase == "closed" and self.verdict != states.DUE


class Change(models.Model):
    """What a ticket's own commits do, for those who do not have its branch."""

    ticket = models.OneToOneField(Ticket, models.CASCADE, primary_key=True, related_name="+")
    commit = text(64)
    commits = models.JSONField(default=list)
    diffstat = models.TextField(blank=True)
    diff = models.TextField(blank=True)
    is_cut = models.BooleanField(default=False)


class Run(models.Model):
    ticket = owner(Ticket, "runs")
    conductor = models.ForeignKey(Conductor, models.PROTECT, related_name="runs")
    machine = models.ForeignKey(Machine, models.PROTECT, related_name="runs")
    ticket_state = choice(states.OPEN)
    state = choice(states.RUN, "claimed")
    lease_ends = models.DateTimeField()
    # The conductor's own name for the claim, so that asking again gives the same run.
    claim_key = models.CharField(max_length=64, null=True)
    token_digest = models.CharField(max_length=64, db_index=True)
    agent = text(100)
    model = text(100)
    worktree = text(1000)
    error_log = models.TextField(blank=True, default="")
    hit_limit = models.BooleanField(default=False)
    given_up = models.BooleanField(default=False)
    # Null once it is finalised, which keeps the index of unfinished runs small.
    pending = models.CharField(max_length=3, null=True, default="yes")
    # Fresh input plus output.
    tokens = number(0)
    input_tokens = number(0)
    cached_tokens = number(0)
    output_tokens = number(0)
    # In US dollars. Null where the client reports none.
    cost = models.FloatField(null=True, blank=True, validators=[MinValueValidator(0)])
    seconds = number(0)
    turns = number(0)
    tool_calls = number(0)
    created = models.DateTimeField(default=timezone.now)
    ended = models.DateTimeField(null=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["ticket"], condition=models.Q(state__in=states.LIVE), name="one_live_run"
            ),
            *unique("conductor", "claim_key"),
        )
        indexes = (
            models.Index(fields=["state", "machine"], name="run_load"),
            models.Index(fields=["pending", "conductor"], name="run_unfinished"),
        )

    @property
    def finalised(self) -> bool:
        return not self.pending


class Transcript(models.Model):
    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    text = models.TextField(blank=True)


class Comment(Versioned):
    ticket = owner(Ticket, "comments")
    # A name, which outlives the account.
    author = models.CharField(max_length=300)
    user = link(USER)
    body = models.TextField(max_length=BODY_LIMIT)
    kind = choice(COMMENT_KINDS, "comment")
    review_state = choice(states.REVIEW, "")
    # The state that its author was working, if that is an agent.
    ticket_state = choice(states.OPEN, "")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = (
            models.Index(
                fields=["ticket"],
                condition=models.Q(review_state="submitted"),
                name="comment_submitted",
            ),
        )

    @property
    def by_person(self) -> bool:
        return self.user_id is not None


class Event(models.Model):
    """Who changed what, on a ticket, its runs or its reviews."""

    ticket = owner(Ticket, "events")
    actor = models.CharField(max_length=300)
    # Its name, if the actor was at work as a conductor.
    conductor = text(100)
    subject = models.CharField(max_length=60)
    old = models.TextField(blank=True)
    new = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
