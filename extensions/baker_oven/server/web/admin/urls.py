from django.urls import path

from baker_oven.server.accounts import tokens
from baker_oven.server.web.admin import (
    account,
    devices,
    joining,
    machines,
    measurements,
    members,
    projects,
    signing_in,
    teams,
    vocabulary,
    workspaces,
)

urlpatterns = [
    path("login", signing_in.SignIn.as_view()),
    path("logout", signing_in.SignOut.as_view()),
    path("enter/<str:signed>", signing_in.enter),
    path("join/<str:token>", joining.join),
    path("account", account.account),
    path("account/password", account.password),
    path("oauth/token/", tokens.token),
    path("oauth/revoke_token/", tokens.revoke_token),
    path("oauth/device-authorization/", tokens.device_authorization),
    path("oauth/device/", devices.enter_code),
    path("oauth/device-confirm/<slug:client>/<slug:code>", devices.confirm),
    path("oauth/device-grant-status/<slug:client>/<slug:code>", devices.confirm),
    path("workspaces", workspaces.usual),
    path("workspaces/<int:number>", projects.of_workspace),
    path("workspaces/<int:number>/people", members.members),
    path("workspaces/<int:number>/teams", teams.teams),
    path("workspaces/<int:number>/vocabulary", vocabulary.vocabulary),
    path("workspaces/<int:number>/settings", workspaces.settings),
    path("projects/<slug:key>/settings", projects.settings),
    path("projects/<slug:key>/measurements", measurements.measurements),
    path("machines", machines.machines),
]
