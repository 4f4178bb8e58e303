"""Package caches that are the oven's own, so that no sandbox has to open the user's."""

import os
from contextlib import suppress
from pathlib import Path

from baker.api.home import make_state_folder
from baker_oven.client.local_server import oven_folder

# By the variable that moves it, each cache's folder.
_CACHES = {
    "npm_config_cache": "npm",
    # Left to itself in a sandbox, pnpm makes its store in the worktree. Version 10 reads the first.
    "npm_config_store_dir": "pnpm",
    "pnpm_config_store_dir": "pnpm",
    "pnpm_config_cache_dir": "pnpm-metadata",
    "YARN_CACHE_FOLDER": "yarn",
    "YARN_GLOBAL_FOLDER": "yarn-global",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "DENO_DIR": "deno",
    "COREPACK_HOME": "corepack",
    "UV_CACHE_DIR": "uv",
    "UV_TOOL_DIR": "uv-tools",
    "PIP_CACHE_DIR": "pip",
    "POETRY_CACHE_DIR": "poetry",
    "PDM_CACHE_DIR": "pdm",
    "PRE_COMMIT_HOME": "pre-commit",
    "CARGO_HOME": "cargo",
    "GOPATH": "go",
    "GOMODCACHE": "go/pkg/mod",
    "GOCACHE": "go-build",
    "GOLANGCI_LINT_CACHE": "golangci-lint",
    "GRADLE_USER_HOME": "gradle",
    "COMPOSER_CACHE_DIR": "composer",
    "BUNDLE_USER_CACHE": "bundler",
    "NUGET_PACKAGES": "nuget",
    "NUGET_HTTP_CACHE_PATH": "nuget-http",
}
# These tools keep the user's settings beside the cache: their usual folder, and those files.
_SETTINGS = {
    "CARGO_HOME": ("~/.cargo", ("config.toml", "credentials.toml")),
    "GRADLE_USER_HOME": ("~/.gradle", ("gradle.properties", "init.gradle", "init.d")),
}


def folder() -> Path:
    return oven_folder() / "caches"


def prepare() -> dict[str, str | None]:
    """Returns the variables that lead tools there. A value of None removes the variable."""
    make_state_folder(folder())
    top = folder().resolve()
    for variable, (usual, names) in _SETTINGS.items():
        users = Path(os.path.expanduser(os.environ.get(variable) or usual))
        for source in (users / name for name in names if (users / name).exists()):
            (top / _CACHES[variable]).mkdir(exist_ok=True)
            with suppress(FileExistsError):
                (top / _CACHES[variable] / source.name).symlink_to(source.absolute())
    # npm reads its variables in either case.
    variables: dict[str, str | None] = {"NPM_CONFIG_CACHE": None}
    return variables | {variable: str(top / name) for variable, name in _CACHES.items()}
