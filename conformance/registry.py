"""A package registry on loopback, for npm and for uv. It has a library, a linter and pytest."""

import hashlib
import io
import json
import tarfile
import threading
import zipfile
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution

from conformance.workspace import write

# Claude Code's sandbox has a 127.0.0.1 of its own, and sends other addresses through its proxy.
HOST = "127.0.0.2"
CLEAN = "tidy found no tab"
NODE_LINTER = f"""#!/usr/bin/env node
if (require("fs").readFileSync("greet.js", "utf8").includes("\\t")) process.exit(1);
console.log("{CLEAN}");
"""
PYTHON_LINTER = f"""
def main():
    assert "\\t" not in open("greet.py").read()
    print("{CLEAN}")
"""


class _Handler(SimpleHTTPRequestHandler):
    def handle(self):
        with suppress(ConnectionError):  # uv hangs up once it has a wheel's metadata.
            super().handle()

    def log_message(self, *_):
        pass


@contextmanager
def registry(folder):
    """Gives the variables that lead npm and uv to it, and to nowhere else."""
    with ThreadingHTTPServer((HOST, 0), partial(_Handler, directory=folder)) as server:
        url = f"http://{HOST}:{server.server_port}"
        _add_tarball(folder, url, "shout", "module.exports = (text) => text.toUpperCase();\n")
        _add_tarball(folder, url, "tidy", NODE_LINTER, bin="index.js")
        _add_wheel(folder, "shout", "def shout(text):\n    return text.upper()\n")
        _add_wheel(folder, "tidy", PYTHON_LINTER, "[console_scripts]\ntidy = tidy:main\n")
        for name in ("pytest", "iniconfig", "packaging", "pluggy", "pygments"):
            _add_installed(folder, name)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield {
            "npm_config_registry": url,
            "npm_config_audit": "false",
            "npm_config_update_notifier": "false",
            "UV_DEFAULT_INDEX": f"{url}/simple",
            "UV_PYTHON_DOWNLOADS": "never",
        }
        server.shutdown()


def _add_tarball(folder, url, name, code, **fields):
    manifest = {"name": name, "version": "1.0.0", **fields}
    folder.mkdir(exist_ok=True)
    with tarfile.open(folder / f"{name}.tgz", "w:gz") as archive:
        for path, text in {"package.json": json.dumps(manifest), "index.js": code}.items():
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    checksum = hashlib.sha1((folder / f"{name}.tgz").read_bytes()).hexdigest()
    release = manifest | {"dist": {"tarball": f"{url}/{name}.tgz", "shasum": checksum}}
    index = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": release}}
    write(folder / name, index)


def _add_wheel(folder, name, code, entry_points=""):
    about = f"{name}-1.0.dist-info"
    files = {
        f"{name}.py": code,
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/entry_points.txt": entry_points,
    }
    _publish(folder, name, "1.0", files)


def _add_installed(folder, name):
    """A wheel made of the copy that these tests run with."""
    package = distribution(name)
    paths = [p for p in package.files if ".." not in p.parts and p.suffix != ".pyc"]
    _publish(folder, name, package.version, {str(path): path.read_binary() for path in paths})


def _publish(folder, name, version, files):
    wheel, record = f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info/RECORD"
    write(folder / f"simple/{name}/index.html", f'<a href="{wheel}">{wheel}</a>')
    files[record] = "".join(f"{path},,\n" for path in {*files, record})
    with zipfile.ZipFile(folder / f"simple/{name}/{wheel}", "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
