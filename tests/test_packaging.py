import subprocess
import sys
import zipfile

import pytest
from helpers import REPOSITORY, Folder, Project


@pytest.mark.slow
def test_a_wheel_built_from_the_sdist_holds_the_template_and_works(outside, tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, REPOSITORY]
    subprocess.run(build, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    for name in ("template", "recipes"):
        packed, source = (
            Folder(root / name).snapshot() for root in (site / "baker/_data", REPOSITORY)
        )
        assert {p: c for p, (c, _) in packed.items()} == {p: c for p, (c, _) in source.items()}
    assert (site / "baker_jinja/__init__.py").exists()

    env = {"PYTHONPATH": str(site), "BAKER_HOME": str(tmp_path / "cold")}
    assert str(site) in outside.baker("recipes", "--json", env=env)
    outside.baker("new", "app", "--bare", "-r", "laravel", env=env)
    Project(outside / "app").assert_settled()
