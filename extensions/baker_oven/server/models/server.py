"""What the server keeps for itself."""

from django.db import models
from django.utils import timezone

from baker_oven.server.models.fields import text


class Setting(models.Model):
    """What every server process must agree on."""

    name = models.CharField(max_length=40, primary_key=True)
    value = models.TextField()


class Submission(models.Model):
    """A write that must happen once, however often it is sent."""

    digest = models.CharField(max_length=64, primary_key=True)
    result = text(300)
    created = models.DateTimeField(default=timezone.now, db_index=True)
