# scripts/generate.py writes this file from the recipes beside it.
recipe_index:
  type: json
  when: false
  default:
    generic:
      version: 1
      gitignore: []
      skills:
        - {name: consolidate/SKILL.md, src: template/.agents/skills/consolidate/SKILL.md}
        - {name: ingest/SKILL.md, src: template/.agents/skills/ingest/SKILL.md}
        - {name: session-close/SKILL.md, src: template/.agents/skills/session-close/SKILL.md}
    laravel:
      version: 1
      gitignore: [".env"]
      skills:
        - {name: consolidate/SKILL.md, src: template/.agents/skills/consolidate/SKILL.md}
        - {name: ingest/SKILL.md, src: template/.agents/skills/ingest/SKILL.md}
        - {name: session-close/SKILL.md, src: template/.agents/skills/session-close/SKILL.md}
        - {name: laravel-migration/SKILL.md, src: recipes/laravel/skills/laravel-migration/SKILL.md}
    python:
      version: 1
      gitignore: ["__pycache__/", ".venv/"]
      skills:
        - {name: consolidate/SKILL.md, src: template/.agents/skills/consolidate/SKILL.md}
        - {name: ingest/SKILL.md, src: template/.agents/skills/ingest/SKILL.md}
        - {name: session-close/SKILL.md, src: template/.agents/skills/session-close/SKILL.md}
        - {name: python-dependency/SKILL.md, src: recipes/python/skills/python-dependency/SKILL.md}
