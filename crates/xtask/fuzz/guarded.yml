# Every kind of pattern, for the `shell` target.
schema: skillspec/v1
id: guarded
title: Guarded
description: Forbids one thing of each kind.
routes:
  - id: work
    label: Work
tools:
  push: { run: ["git push", "git push * main", "git branch -D", "gcloud ** delete", "rm -rf", "npm publish --tag *"] }
  secrets: { read: [".env", "**/*.pem", "~/.ssh/**"], write: ["dist/**"] }
  network: { fetch: ["*.example.com"] }
entry:
  tool_boundary:
    forbid: [push, secrets, network]
