"""Apart from the change of tables, since PostgreSQL refuses both in one transaction."""

import re
from typing import Any

from django.db import migrations

_METHODS = ("quick", "bug", "deployment", "verification")
_IMPORTED_FROM = re.compile(r"(?:\A|\n\n)(https?://\S{1,450}/issues/\d+)\Z")
_BY_AGENT = re.compile(r" \(run (\d+)\)\Z")


def fill(apps: Any, schema_editor: Any) -> None:
    rows = {
        name: apps.get_model("oven", name).objects
        for name in ("Workspace", "Ticket", "Run", "Comment")
    }
    for workspace in rows["Workspace"].all():
        for name in _METHODS:
            workspace.terms.get_or_create(vocabulary="method", name=name)
    for key, body in list(
        rows["Ticket"].filter(body__contains="/issues/").values_list("pk", "body")
    ):
        if address := _IMPORTED_FROM.search(body):
            rows["Ticket"].filter(pk=key).update(source=address[1])
    rows["Ticket"].filter(frozen_for="approval").update(needs_approval=True)
    worked = dict(rows["Run"].values_list("pk", "ticket_state"))
    for number, author in list(rows["Comment"].filter(user=None).values_list("pk", "author")):
        if run := _BY_AGENT.search(author):
            rows["Comment"].filter(pk=number).update(ticket_state=worked.get(int(run[1]), ""))
    verifications = rows["Comment"].filter(kind="verification", ticket__state="done").order_by("pk")
    for key, text in dict(verifications.values_list("ticket", "body")).items():
        verdict = "passed" if text.startswith("Verification passed") else "failed"
        rows["Ticket"].filter(pk=key).update(verdict=verdict)


class Migration(migrations.Migration):
    dependencies = (("oven", "0002_checks_and_merges"),)
    operations = (migrations.RunPython(fill, migrations.RunPython.noop),)
