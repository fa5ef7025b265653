# Both hooks use the rslc that is on the PATH.
- id: rslc-lint
  name: rslc lint
  description: Check each RSL file as a program of its own.
  entry: rslc lint --each
  # In one process, a pool is asked once, and a shared import is reported and mended once.
  require_serial: true
  language: system
  files: \.rsl$
- id: rslc-fmt
  name: rslc fmt
  description: Give RSL files the standard layout.
  entry: rslc fmt
  language: system
  files: \.rsl$
