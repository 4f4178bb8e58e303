from django.contrib.auth.views import LoginView, LogoutView
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import include, path
from oauth2_provider import urls as oauth
from rest_framework.routers import SimpleRouter

from baker.api import __version__
from baker_oven.server import pages
from baker_oven.server.api.openapi import description
from baker_oven.server.api.protocol import error_response
from baker_oven.server.api.views import ROUTES
from baker_oven.server.models import Setting
from baker_oven.server.web import frame, htmx


def health(request: HttpRequest) -> HttpResponse:
    try:
        Setting.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok", "version": __version__})


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return error_response(404, "There is no such route, or no such thing.")
    return frame.not_found(request)


def failed(request: HttpRequest) -> HttpResponse:
    return error_response(500, "The server failed. Nothing was half-saved; its log says why.")


router = SimpleRouter(trailing_slash=False)
for name, view in ROUTES.items():
    router.register(name, view, basename=name)
_GRANTS = [
    each for each in oauth.base_urlpatterns if each.name.startswith(("token", "revoke", "device"))
]

handler404, handler500 = not_found, failed
urlpatterns = [
    path("health", health),
    path("api/openapi.json", description),
    path("api/", include(router.urls)),
    path("oauth/", include((_GRANTS, "oauth2_provider"))),
    path("login", LoginView.as_view(template_name="oven/login.html")),
    path("logout", LogoutView.as_view(next_page="/login")),
    path("enter/<str:signed>", pages.enter),
    path("htmx.js", htmx.script),
    path("", pages.board),
    path("projects/<slug:key>", pages.board),
    path("projects/<slug:key>/measurements", pages.measurements),
    path("tickets/<slug:key>", pages.ticket),
    path("runs/<int:number>", pages.run),
    path("machines", pages.machines),
    path("workspaces", pages.workspaces),
]
