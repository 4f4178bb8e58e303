from django.apps import AppConfig


class OvenConfig(AppConfig):
    name = "baker_oven.server"
    label = "oven"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        # The library can derive these, but would for each link it writes, which is slow.
        for model in (*self.get_models(), self.apps.get_model("auth", "User")):
            names = {"resource_name": f"{model._meta.model_name}s"}
            model.JSONAPIMeta = type("JSONAPIMeta", (), names)
