# baker's template. It needs no trust and no baker: `copier copy` renders it as it is.
_min_copier_version: "9.19.1"
_subdirectory: template

# Copier cannot merge into an existing file, so it must not touch one that a project may own.
_skip_if_exists:
  - /.agents/mcp_config.json
  - /.aider.conf.yml
  - /.amp/settings.json
  - /.claude/settings.json
  - /.codex/config.toml
  - /.codex/hooks.json
  - /.cursor/hooks.json
  - /.cursor/mcp.json
  - /.devin/mcp_config.json
  - /.gemini/settings.json
  - /.gitattributes
  - /.gitignore
  - /.kimi-code/mcp.json
  - /.mcp.json
  - /.pi/mcp.json
  - /.vscode/mcp.json
  - /.zed/settings.json
  - /WORKFLOW.md
  - /baker.toml
  - /memory/**
  - /opencode.json

_exclude:
  - /_macros
  - |
    {% set served = servers | map(attribute="agents") | sum(start=[]) %}
    {% set hooked = agents if hooks == "project" else [] %}
    {% if "claude" not in agents %}/CLAUDE.md{% endif %}
    {% if "claude" not in agents %}/.claude{% endif %}
    {% if not oven %}/WORKFLOW.md{% endif %}
    {% if not oven %}/.agents/skills/work-ticket{% endif %}
    {% if "gemini" not in agents %}/GEMINI.md{% endif %}
    {% if "aider" not in agents %}/.aider.conf.yml{% endif %}
    {% if not served | select("in", ["claude", "copilot", "grok"]) | list %}/.mcp.json{% endif %}
    {% if "claude" not in hooked %}/.claude/settings.json{% endif %}
    {% if "codex" not in served + hooked %}/.codex{% endif %}
    {% if "codex" not in served %}/.codex/config.toml{% endif %}
    {% if "codex" not in hooked %}/.codex/hooks.json{% endif %}
    {% if "gemini" not in served + hooked %}/.gemini{% endif %}
    {% if "cursor" not in served + hooked %}/.cursor{% endif %}
    {% if "cursor" not in served %}/.cursor/mcp.json{% endif %}
    {% if "cursor" not in hooked %}/.cursor/hooks.json{% endif %}
    {% if "copilot" not in hooked %}/.github{% endif %}
    {% if "opencode" not in hooked %}/.opencode{% endif %}
    {% if "copilot" not in served %}/.vscode{% endif %}
    {% if "opencode" not in served %}/opencode.json{% endif %}
    {% if "windsurf" not in served %}/.devin{% endif %}
    {% if "amp" not in served %}/.amp{% endif %}
    {% if "zed" not in served %}/.zed{% endif %}
    {% if "pi" not in served %}/.pi{% endif %}
    {% if "kimi" not in agents or not servers %}/.kimi-code{% endif %}
    {% if "antigravity" not in served %}/.agents/mcp_config.json{% endif %}

_message_after_copy: |
  {{ name }} is ready for coding agents. Put your own instructions under "Project notes" in AGENTS.md.
  Copier cannot detect versions or merge into existing files: run `baker init` there for both.
---
!include recipes/index.yml
---
name:
  type: str
  help: Project name
  default: "{{ _folder_name }}"

recipe:
  type: str
  help: Stack
  choices: "{{ recipe_index | list | to_json }}"
  default: "{{ recipe_index | first }}"
  when: "{{ recipe_index | length > 1 }}"

agents:
  type: str
  help: Coding agents
  multiselect: true
  choices:
    [claude, codex, gemini, cursor, copilot, opencode, aider, windsurf, amp, zed, cline, pi, kimi, grok, antigravity]
  default: [claude, codex, gemini, cursor, copilot, opencode]

# baker supplies the next five from the project. Copier alone uses these defaults.
hooks:
  type: str
  when: false
  default: project

graph:
  type: json
  when: false
  default: {}

oven:
  type: bool
  when: false
  default: false

facts:
  type: json
  when: false
  default: "{{ recipe_index[recipe].facts | to_json }}"

# Each has name, command, args, env, url, headers, and the agents that can express it.
servers:
  type: json
  when: false
  default: |
    [{% for server in recipe_index[recipe].servers -%}
    {{ dict(server, agents=server.agents | select("in", agents) | list) | to_json }}{{ "," if not loop.last }}
    {%- endfor %}]

# One source gives a skill in both folders, so the repository holds no copies.
skill_copies:
  type: yaml
  when: false
  default: |
    {% for skill in recipe_index[recipe].skills %}
    {% if not skill.src.startswith("template/") %}
    - {{ {"src": skill.src, "dst": ".agents/skills/" ~ skill.name} | to_json }}
    {% endif %}
    {% if "claude" in agents %}
    - {{ {"src": skill.src, "dst": ".claude/skills/" ~ skill.name} | to_json }}
    {% endif %}
    {% endfor %}
