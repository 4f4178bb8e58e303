"""Configure Django for a database, and bring that database up to date."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import django
from django.conf import settings
from django.db import DatabaseError, connection
from filelock import FileLock

from baker.api import BakerError, UsageError
from baker_oven.server.accounts import settings as accounts
from baker_oven.server.web import settings as pages

_MIGRATION_LOCK = 0x6F76656E
_PACKAGE = "baker_oven.server"


def start_up(database: str | Path, url: str, *, migrate: bool = True) -> None:
    """`database` is a SQLite file or a PostgreSQL URL. People reach the server at `url`."""
    settings.configure(DATABASES={"default": _database(database)}, **_settings(url.rstrip("/")))
    django.setup()
    try:
        if migrate:
            with _only_migrator(database):
                _migrate()
    except DatabaseError as error:
        cause = str(error).strip().splitlines()[0]
        raise BakerError(
            f"cannot use the database: {cause}", "Check it, and its address."
        ) from None


def _database(place: str | Path) -> dict[str, Any]:
    if isinstance(place, Path):
        # With Django's defaults, a transaction that reads and then writes fails when it is busy.
        options = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL",
        }
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": place,
            "OPTIONS": options,
            "CONN_MAX_AGE": None,
        }
    parts = urlsplit(place)
    if parts.scheme not in ("postgres", "postgresql") or not parts.path.strip("/"):
        raise UsageError("that is no database URL", "Write postgresql://user@host/name.")
    return {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": unquote(parts.path[1:]),
        "USER": unquote(parts.username or ""),
        "PASSWORD": unquote(parts.password or ""),
        "HOST": parts.hostname or "",
        "PORT": parts.port or "",
        "OPTIONS": {"connect_timeout": 10, **dict(parse_qsl(parts.query))},
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
    }


def _settings(url: str) -> dict[str, Any]:
    is_secure = url.startswith("https:")
    return {
        # Replaced by the one in the database, which all processes share.
        "SECRET_KEY": secrets.token_urlsafe(),
        "ALLOWED_HOSTS": ["127.0.0.1", "localhost", "[::1]", urlsplit(url).hostname],
        "CSRF_TRUSTED_ORIGINS": [url],
        "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https") if is_secure else None,
        "SESSION_COOKIE_SECURE": is_secure,
        "CSRF_COOKIE_SECURE": is_secure,
        "SESSION_COOKIE_NAME": "oven_session",
        "CSRF_COOKIE_NAME": "oven_csrf",
        "DATA_UPLOAD_MAX_MEMORY_SIZE": None,
        "USE_TZ": True,
        "TIME_ZONE": "UTC",
        "USE_I18N": False,
        "ROOT_URLCONF": f"{_PACKAGE}.urls",
        "LOGIN_URL": "/login",
        "LOGIN_REDIRECT_URL": "/",
        **pages.SETTINGS,
        **accounts.SETTINGS,
        "INSTALLED_APPS": [
            f"{_PACKAGE}.apps.OvenConfig",
            *(f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions")),
            "oauth2_provider",
            *pages.APPS,
        ],
        "MIDDLEWARE": [
            f"{_PACKAGE}.guard.guard",
            "whitenoise.middleware.WhiteNoiseMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            *pages.MIDDLEWARE,
        ],
        "LOGGING": {
            "version": 1,
            "disable_existing_loggers": False,
            "handlers": {"log": {"class": "logging.StreamHandler", "level": "ERROR"}},
            "root": {"handlers": ["log"]},
        },
        "REST_FRAMEWORK": {
            "DEFAULT_AUTHENTICATION_CLASSES": [f"{_PACKAGE}.api.authentication.Authentication"],
            "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
            "DEFAULT_PARSER_CLASSES": [f"{_PACKAGE}.api.protocol.Parser"],
            "DEFAULT_RENDERER_CLASSES": ["rest_framework_json_api.renderers.JSONRenderer"],
            "DEFAULT_FILTER_BACKENDS": [f"{_PACKAGE}.api.filters.Filters"],
            "DEFAULT_PAGINATION_CLASS": f"{_PACKAGE}.api.protocol.Paging",
            "EXCEPTION_HANDLER": f"{_PACKAGE}.api.protocol.handle_exception",
            "URL_FORMAT_OVERRIDE": None,
        },
        "OAUTH2_PROVIDER": {
            "COMPLIANT_BCP_RFC9700_TOKEN_STORAGE": True,
            "OAUTH_DEVICE_VERIFICATION_URI": f"{url}/oauth/device/",
            "DEVICE_FLOW_INTERVAL": 2,
            **accounts.OAUTH,
            "ACCESS_TOKEN_EXPIRE_SECONDS": 8 * 3600,
        },
    }


def _migrate() -> None:
    from django.core.management import call_command
    from django.db.migrations.executor import MigrationExecutor
    from oauth2_provider.models import Application

    from baker_oven.server import query_plans, text_index
    from baker_oven.server.models import Setting

    executor = MigrationExecutor(connection)
    loader = executor.loader
    if any(
        app == "oven" for app, _ in loader.applied_migrations.keys() - loader.disk_migrations.keys()
    ):
        raise BakerError("a newer baker has migrated this database", "Upgrade baker.")
    if executor.migration_plan(loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0)
    text_index.build_if_missing()
    if connection.vendor == "sqlite":
        query_plans.describe_to_sqlite()
    key, _ = Setting.objects.get_or_create(
        name="secret_key", defaults={"value": secrets.token_urlsafe(50)}
    )
    settings.SECRET_KEY = key.value
    device_flow = {
        "authorization_grant_type": Application.GRANT_DEVICE_CODE,
        "client_type": "public",
    }
    Application.objects.get_or_create(client_id="baker", defaults={"name": "baker", **device_flow})


@contextmanager
def _only_migrator(database: str | Path) -> Iterator[None]:
    if isinstance(database, Path):
        with FileLock(f"{database}.migrating"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()
