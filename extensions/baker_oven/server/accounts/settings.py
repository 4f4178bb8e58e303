"""Django's settings for passwords and signing in."""

import secrets
from typing import Any

PASSWORD_LENGTH = 12
_VALIDATORS = "django.contrib.auth.password_validation"
# From RFC 8628: none looks like another, and they spell no word.
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"


def new_user_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))


SETTINGS: dict[str, Any] = {
    "AUTH_PASSWORD_VALIDATORS": [
        {
            "NAME": f"{_VALIDATORS}.MinimumLengthValidator",
            "OPTIONS": {"min_length": PASSWORD_LENGTH},
        },
        {"NAME": f"{_VALIDATORS}.UserAttributeSimilarityValidator"},
        {"NAME": f"{_VALIDATORS}.CommonPasswordValidator"},
        {"NAME": f"{_VALIDATORS}.NumericPasswordValidator"},
    ],
    "CSRF_FAILURE_VIEW": "baker_oven.server.web.admin.signing_in.outdated_form",
}
OAUTH = {"OAUTH_DEVICE_USER_CODE_GENERATOR": new_user_code}
