- id: baker-doctor
  name: baker doctor
  description: Check the agents' set-up and the memory.
  entry: baker doctor
  language: python
  pass_filenames: false
  always_run: true

- id: baker-sync-check
  name: baker sync --check
  description: Fail while a sync would change something.
  entry: baker sync --check
  language: python
  pass_filenames: false
  always_run: true
