import pytest
from upstream import Upstream


@pytest.fixture
def upstream(tmp_path):
    """A team's recipe in the spec's shape, released as v1.0.0."""
    upstream = Upstream(tmp_path.resolve() / "server/acme/shop.git")
    upstream.write({"recipe.toml": 'name = "shop"\n', "agents.md": Upstream.RULES})
    upstream.release("v1.0.0")
    return upstream


@pytest.fixture
def exported(tmp_path, outside, team):
    """The recipe `team` as an exported template, released as v1.0.0, and nowhere else."""
    upstream = Upstream(tmp_path.resolve() / "server/acme/team.git")
    outside.baker("recipe", "export", "team", upstream.root)
    team.root.rename(team.root.with_name("gone"))
    upstream.release("v1.0.0")
    return upstream
