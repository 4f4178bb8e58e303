# scripts/generate.py writes this file.
recipe_index:
  type: json
  when: false
  default:
    "generic":
      version: 1
      block: "recipes/generic/agents.md"
      gitignore: []
      facts: {}
      servers: []
      copies: []
      skills:
        - {"name": "consolidate/SKILL.md", "src": "template/.agents/skills/consolidate/SKILL.md"}
        - {"name": "ingest/SKILL.md", "src": "template/.agents/skills/ingest/SKILL.md"}
        - {"name": "memory-note/SKILL.md", "src": "template/.agents/skills/memory-note/SKILL.md"}
        - {"name": "session-close/SKILL.md", "src": "template/.agents/skills/session-close/SKILL.md"}
    "django":
      version: 1
      block: "recipes/django/agents.md"
      gitignore: ["__pycache__/", ".venv/", "db.sqlite3"]
      facts: {}
      servers: []
      copies: []
      skills:
        - {"name": "consolidate/SKILL.md", "src": "template/.agents/skills/consolidate/SKILL.md"}
        - {"name": "django-migration/SKILL.md", "src": "recipes/django/skills/django-migration/SKILL.md"}
        - {"name": "ingest/SKILL.md", "src": "template/.agents/skills/ingest/SKILL.md"}
        - {"name": "memory-note/SKILL.md", "src": "template/.agents/skills/memory-note/SKILL.md"}
        - {"name": "python-dependency/SKILL.md", "src": "recipes/python/skills/python-dependency/SKILL.md"}
        - {"name": "session-close/SKILL.md", "src": "template/.agents/skills/session-close/SKILL.md"}
    "dotnet":
      version: 1
      block: "recipes/dotnet/agents.md"
      gitignore: ["obj/", "**/bin/Debug/", "**/bin/Release/"]
      facts: {}
      servers: []
      copies: []
      skills:
        - {"name": "consolidate/SKILL.md", "src": "template/.agents/skills/consolidate/SKILL.md"}
        - {"name": "ingest/SKILL.md", "src": "template/.agents/skills/ingest/SKILL.md"}
        - {"name": "memory-note/SKILL.md", "src": "template/.agents/skills/memory-note/SKILL.md"}
        - {"name": "session-close/SKILL.md", "src": "template/.agents/skills/session-close/SKILL.md"}
    "go":
      version: 1
      block: "recipes/go/agents.md"
      gitignore: []
      facts: {}
      servers: []
      copies: []
      skills:
        - {"name": "consolidate/SKILL.md", "src": "template/.agents/skills/consolidate/SKILL.md"}
        - {"name": "go-test/SKILL.md", "src": "recipes/go/skills/go-test/SKILL.md"}
        - {"name": "ingest/SKILL.md", "src": "template/.agents/skills/ingest/SKILL.md"}
        - {"name": "memory-note/SKILL.md", "src": "template/.agents/skills/memory-note/SKILL.md"}
        - {"name": "session-close/SKILL.md", "src": "template/.agents/skills/session-close/SKILL.md"}
    "java":
      version: 1
      block: "recipes/java/agents.md"
      gitignore: ["/target/", ".gradle/"]
      facts: {}
      servers: []
      copies: []
      skills:
        - {"name": "consolidate/SKILL.md", "src": "template/.agents/skills/consolidate/SKILL.md"}
        - {"name": "ingest/SKILL.md", "src": "template/.agents/skills/ingest/SKILL.md"}
        - {"name": "memory-note/SKILL.md", "src": "template/.agents/skills/memory-note/SKILL.md"}
        - {"name": "session-close/SKILL.md", "src": "template/.agents/skills/session-close/SKILL.md"}
    "laravel":
      version: 1
      block: "recipes/laravel/agents.md"
      gitignore: [".env"]
      facts: {}
      servers: []
      copies: []
      skills:
        - {"name": "consolidate/SKILL.md", "src": "template/.agents/skills/consolidate/SKILL.md"}
        - {"name": "ingest/SKILL.md", "src": "template/.agents/skills/ingest/SKILL.md"}
        - {"name": "laravel-migration/SKILL.md", "src": "recipes/laravel/skills/laravel-migration/SKILL.md"}
        - {"name": "memory-note/SKILL.md", "src": "template/.agents/skills/memory-note/SKILL.md"}
        - {"name": "session-close/SKILL.md", "src": "template/.agents/skills/session-close/SKILL.md"}
    "nextjs":
      version: 1
      block: "recipes/nextjs/agents.md"
      gitignore: ["node_modules/", ".next/", ".env*.local"]
      facts: {}
      servers: []
      copies: []
      skills:
        - {"name": "consolidate/SKILL.md", "src": "template/.agents/skills/consolidate/SKILL.md"}
        - {"name": "ingest/SKILL.md", "src": "template/.agents/skills/ingest/SKILL.md"}
        - {"name": "memory-note/SKILL.md", "src": "template/.agents/skills/memory-note/SKILL.md"}
        - {"name": "nextjs-route/SKILL.md", "src": "recipes/nextjs/skills/nextjs-route/SKILL.md"}
        - {"name": "node-dependency/SKILL.md", "src": "recipes/node/skills/node-dependency/SKILL.md"}
        - {"name": "session-close/SKILL.md", "src": "template/.agents/skills/session-close/SKILL.md"}
    "node":
      version: 1
      block: "recipes/node/agents.md"
      gitignore: ["node_modules/"]
      facts: {}
      servers: []
      copies: []
      skills:
        - {"name": "consolidate/SKILL.md", "src": "template/.agents/skills/consolidate/SKILL.md"}
        - {"name": "ingest/SKILL.md", "src": "template/.agents/skills/ingest/SKILL.md"}
        - {"name": "memory-note/SKILL.md", "src": "template/.agents/skills/memory-note/SKILL.md"}
        - {"name": "node-dependency/SKILL.md", "src": "recipes/node/skills/node-dependency/SKILL.md"}
        - {"name": "session-close/SKILL.md", "src": "template/.agents/skills/session-close/SKILL.md"}
    "python":
      version: 1
      block: "recipes/python/agents.md"
      gitignore: ["__pycache__/", ".venv/"]
      facts: {}
      servers: []
      copies: []
      skills:
        - {"name": "consolidate/SKILL.md", "src": "template/.agents/skills/consolidate/SKILL.md"}
        - {"name": "ingest/SKILL.md", "src": "template/.agents/skills/ingest/SKILL.md"}
        - {"name": "memory-note/SKILL.md", "src": "template/.agents/skills/memory-note/SKILL.md"}
        - {"name": "python-dependency/SKILL.md", "src": "recipes/python/skills/python-dependency/SKILL.md"}
        - {"name": "session-close/SKILL.md", "src": "template/.agents/skills/session-close/SKILL.md"}
    "rails":
      version: 1
      block: "recipes/rails/agents.md"
      gitignore: ["/config/master.key"]
      facts: {}
      servers: []
      copies: []
      skills:
        - {"name": "consolidate/SKILL.md", "src": "template/.agents/skills/consolidate/SKILL.md"}
        - {"name": "ingest/SKILL.md", "src": "template/.agents/skills/ingest/SKILL.md"}
        - {"name": "memory-note/SKILL.md", "src": "template/.agents/skills/memory-note/SKILL.md"}
        - {"name": "rails-migration/SKILL.md", "src": "recipes/rails/skills/rails-migration/SKILL.md"}
        - {"name": "session-close/SKILL.md", "src": "template/.agents/skills/session-close/SKILL.md"}
    "rust":
      version: 1
      block: "recipes/rust/agents.md"
      gitignore: ["/target/"]
      facts: {}
      servers: []
      copies: []
      skills:
        - {"name": "consolidate/SKILL.md", "src": "template/.agents/skills/consolidate/SKILL.md"}
        - {"name": "ingest/SKILL.md", "src": "template/.agents/skills/ingest/SKILL.md"}
        - {"name": "memory-note/SKILL.md", "src": "template/.agents/skills/memory-note/SKILL.md"}
        - {"name": "rust-dependency/SKILL.md", "src": "recipes/rust/skills/rust-dependency/SKILL.md"}
        - {"name": "session-close/SKILL.md", "src": "template/.agents/skills/session-close/SKILL.md"}
