"""The oven: agents work a backlog of tickets unattended."""
