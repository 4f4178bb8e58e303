from django.apps import AppConfig


class OvenConfig(AppConfig):
    name = "baker_oven.server"
    label = "oven"
    default_auto_field = "django.db.models.BigAutoField"
