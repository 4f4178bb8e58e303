"""Django's settings for the pages. Its apps and middleware go after the server's own."""

from pathlib import Path
from typing import Any

APPS = ["django.contrib.messages", "django.forms"]
MIDDLEWARE = ["django.contrib.messages.middleware.MessageMiddleware"]
SETTINGS: dict[str, Any] = {
    "STATIC_URL": "/static/",
    "WHITENOISE_ROOT": Path(__file__).parents[1] / "public",
    "MESSAGE_STORAGE": "django.contrib.messages.storage.session.SessionStorage",
    "FORM_RENDERER": f"{__package__}.forms.Renderer",
    "TEMPLATES": [
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "builtins": [f"{__package__}.tags"],
                "context_processors": ["django.template.context_processors.request"],
            },
        }
    ],
}
