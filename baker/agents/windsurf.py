from baker.agents.agent import LEFT_OUT, Agent, Output, UserFiles, without_variables

AGENT = Agent(
    "windsurf",
    "Windsurf",
    position=8,
    signs=(".windsurf", ".windsurfrules", ".devin"),
    outputs=(Output(".devin/mcp_config.json", "mcpServers", variable=LEFT_OUT),),
    skills=None,
    cannot_express=without_variables,
    user_files=UserFiles(
        "~/.codeium/windsurf", rules="memories/global_rules.md", skills=None, rules_limit=6000
    ),
)
