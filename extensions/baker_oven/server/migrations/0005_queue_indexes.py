from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("oven", "0004_people"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(
                condition=models.Q(("review_state", "submitted")),
                fields=["ticket"],
                name="comment_submitted",
            ),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(fields=["merge_asked", "conductor"], name="ticket_to_merge"),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(
                fields=["project", "state", "frozen_for", "priority", "number"], name="ticket_turn"
            ),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(fields=["project", "frozen_for", "updated"], name="ticket_frozen"),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(
                condition=models.Q(
                    ("frozen_for", "cap"), ("parked_until__isnull", False), _connector="OR"
                ),
                fields=["project", "updated"],
                name="ticket_parked",
            ),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(
                condition=models.Q(("merged_at", None), ("state", "done")),
                fields=["project", "state", "updated"],
                name="ticket_unmerged",
            ),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(
                condition=models.Q(("merged_at", None), ("state", "done")),
                fields=["updated"],
                name="ticket_unmerged_anywhere",
            ),
        ),
    ]
