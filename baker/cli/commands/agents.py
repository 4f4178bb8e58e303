"""List the agents that baker writes for, or show what one loads when it starts in this folder."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from baker.agents import AGENTS, DEFAULT_AGENTS, agent_named
from baker.cli import options
from baker.cli.output import print_json, say, table
from baker.config.project import read_config
from baker.project.root import find_root


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="the agent to look at closely")
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    if arguments.name:
        from baker.cli.views.agent import show_agent

        show_agent(agent_named(arguments.name), as_json=arguments.json)
        return 0
    enabled = None
    if root := find_root(Path.cwd().resolve()):
        enabled = read_config(root).agents
    if arguments.json:
        entries = [
            {
                "name": name,
                "title": agent.title,
                "default": name in DEFAULT_AGENTS,
                "enabled": None if enabled is None else name in enabled,
                "bridge": agent.bridge,
                "skills": agent.skills,
                "hooks_file": agent.hooks_file,
                "program": agent.launch and agent.launch.program,
                "mcp_files": [file.path for file in agent.mcp_files],
            }
            for name, agent in AGENTS.items()
        ]
        print_json({"agents": entries})
        return 0
    marked = DEFAULT_AGENTS if enabled is None else enabled
    rows = [
        (
            f"{'*' if name in marked else ' '} {name}",
            agent.title,
            agent.bridge or "AGENTS.md",
            agent.skills or "-",
            ", ".join(file.path for file in agent.mcp_files) or "-",
            "yes" if agent.hooks_file else "-",
            agent.launch.program if agent.launch else "-",
        )
        for name, agent in AGENTS.items()
    ]
    table(("  name", "agent", "instructions", "skills", "MCP servers", "hooks", "resume"), rows)
    say("\n* on by default" if enabled is None else "\n* on in this project")
    return 0
