"""Install each client under an npm prefix of its own."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

LOWEST_NODE = 22


def has_node():
    if not shutil.which("node"):
        return False
    version = subprocess.check_output(["node", "--version"], text=True)
    return int(version.removeprefix("v").partition(".")[0]) >= LOWEST_NODE


def install(client, folder, latest):
    """Returns the version that is now installed."""
    prefix = folder / client.name
    wanted = "latest" if latest else client.version
    if _installed_version(client, prefix) != wanted:
        _npm_install(f"{client.package}@{wanted}", prefix)
    return _installed_version(client, prefix)


def programs(client, folder):
    return folder / client.name / "node_modules/.bin"


def _installed_version(client, prefix):
    manifest = prefix / "node_modules" / client.package / "package.json"
    return json.loads(manifest.read_text())["version"] if manifest.exists() else None


def _npm_install(package, prefix):
    # Install scripts start the client, so they get a temporary home. npm keeps its own settings.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    if "NPM_CONFIG_USERCONFIG" not in environment:
        environment.setdefault("npm_config_userconfig", str(Path.home() / ".npmrc"))
    with tempfile.TemporaryDirectory() as home:
        subprocess.run(
            ["npm", "install", "--prefix", prefix, "--no-audit", "--no-fund", package],
            cwd=home,
            env=environment | {"HOME": home},
            stdin=subprocess.DEVNULL,
            check=True,
        )
