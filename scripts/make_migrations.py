"""Write a migration for changes to the oven's models. With --check, fail if one is missing."""

import sys
import tempfile
from pathlib import Path

from django.core.management import call_command

from baker_oven.server.start_up import start_up

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        start_up(Path(folder, "empty.sqlite3"), "http://127.0.0.1", migrate=False)
        call_command("makemigrations", "oven", "--no-header", *sys.argv[1:])
