"""`baker login`, with a real browser at the other end."""

import subprocess

import pytest
from browser import press
from helpers import BAKER

pytestmark = pytest.mark.needs("chromium")


@pytest.mark.slow
def test_a_person_signs_a_terminal_in_by_device_code(world, page, outside, home):
    password = world.server.operate("add-user", world.key, "--workspace", world.key)["password"]
    with subprocess.Popen([*BAKER, "login", world.url], stdout=subprocess.PIPE, text=True) as login:
        page.goto(f"/oauth/device/?user_code={login.stdout.readline().split()[-1]}")
        page.get_by_label("Name").fill(world.key)
        page.get_by_label("Password").fill(password)
        for button in ("Sign in", "Continue", "Agree"):
            press(page, button)
        assert f"as {world.key}" in login.stdout.read()
    connections = home / ".baker/connections.toml"
    connections.write_text(connections.read_text().replace('\ntoken = "', '\ntoken = "expired'))
    assert "No ticket fits" in outside.baker("ticket", "list")
    world.server.operate("remove-user", world.key)
    outside.baker("ticket", "list", status=1)
