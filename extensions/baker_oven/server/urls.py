from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import include, path
from rest_framework.routers import SimpleRouter

from baker.api import __version__
from baker_oven.server.api.openapi import description
from baker_oven.server.api.protocol import error_response
from baker_oven.server.api.views import ROUTES
from baker_oven.server.models import Setting
from baker_oven.server.web import frame
from baker_oven.server.web import urls as page_urls
from baker_oven.server.web.admin import urls as admin_urls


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
    if "text/html" in request.headers.get("Accept", ""):
        return frame.failed()
    return error_response(500, "The server failed. Nothing was half-saved; its log says why.")


router = SimpleRouter(trailing_slash=False)
for name, view in ROUTES.items():
    router.register(name, view, basename=name)

handler404, handler500 = not_found, failed
urlpatterns = [
    path("health", health),
    path("api/openapi.json", description),
    path("api/", include(router.urls)),
    path("", include(page_urls)),
    path("", include(admin_urls)),
]
