"""The kinds of field that the models share."""

from collections.abc import Iterable

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

USER = settings.AUTH_USER_MODEL


def choice(values: Iterable[str], default: str | None = None) -> models.CharField:
    options = [(value, value) for value in values if value]
    extra = {} if default is None else {"default": default, "blank": not default}
    return models.CharField(max_length=20, choices=options, **extra)


def number(default: int, least: int = 0, most: int = 2**31 - 1) -> models.IntegerField:
    limits = [MinValueValidator(least), MaxValueValidator(most)]
    return models.IntegerField(default=default, validators=limits)


def text(length: int) -> models.CharField:
    return models.CharField(max_length=length, blank=True, default="")


def owner(model: object, name: str) -> models.ForeignKey:
    return models.ForeignKey(model, models.CASCADE, related_name=name)


def link(model: object, name: str = "+") -> models.ForeignKey:
    return models.ForeignKey(model, models.SET_NULL, null=True, blank=True, related_name=name)


def unique(*fields: str) -> list[models.UniqueConstraint]:
    return [models.UniqueConstraint(fields=fields, name="%(class)s_is_unique")]


class Versioned(models.Model):
    """A write may name the version that it was made from, and is refused if that is old."""

    version = number(1)

    class Meta:
        abstract = True
