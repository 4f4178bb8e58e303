"""The MCP servers that a project gets."""

from baker.agents.server import Server
from baker.config.project import Config
from baker.config.servers import literal_secret, secret_remedy
from baker.errors import SecretError
from baker.recipes.resolved import ResolvedRecipe
from baker.report import Report


def servers_to_write(config: Config, resolved: ResolvedRecipe, report: Report) -> list[Server]:
    """One that holds a secret is reported and left out, since the lock would commit it."""
    declared = [(server, config.table) for server in config.all_servers]
    if resolved.recipe:
        declared = [*((server, resolved.recipe.table) for server in resolved.servers), *declared]
    servers = []
    for server, file in declared:
        if secret := literal_secret(server):
            tables = (t for t in file.tables("mcp") if t.string("name").strip() == server.name)
            cause = f"the server '{server.name}' holds a literal secret ({secret}) and is left out"
            error = next(tables, file).error(None, cause, secret_remedy(server))
            report.problem(error.as_kind(SecretError))
        else:
            servers.append(server)
    return servers
