"""The addresses of the pages for tickets and runs."""

from django.urls import path

from baker_oven.server.web import board, htmx, needs_you, run, ticket, ticket_editing

urlpatterns = [
    path("", board.home),
    path("htmx.js", htmx.script),
    path("needs-you", needs_you.needs_you),
    path("preview/<slug:field>", ticket_editing.preview),
    path("projects/<slug:key>", board.board),
    path("projects/<slug:key>/new", ticket_editing.new),
    path("projects/<slug:key>/tickets", board.listing),
    path("runs/<int:number>", run.run_page),
    path("tickets/<slug:key>", ticket.ticket_page),
    path("tickets/<slug:key>/edit", ticket_editing.edit),
]
