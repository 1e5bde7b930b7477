version: v2
modules:
  - path: proto
    excludes: [proto/google]
lint:
  use: [STANDARD]
breaking:
  use: [FILE]
