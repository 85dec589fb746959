# `uv run pre-commit install`: the quick checks before each commit, and all of CI before a push.
default_install_hook_types: [pre-commit, pre-push]
default_stages: [pre-commit]
repos:
  - repo: local
    hooks:
      - {id: ruff, name: ruff, entry: uv run ruff check --fix, language: system, types: [python]}
      - {id: format, name: format, entry: uv run ruff format, language: system, types: [python]}
      - id: ci
        name: CI
        entry: .ci/run
        language: system
        pass_filenames: false
        always_run: true
        stages: [pre-push]
