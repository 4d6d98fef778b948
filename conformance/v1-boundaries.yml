# Verdicts on tool calls.
format: skillspec.conformance/v1
prelude: |
  schema: skillspec/v1
  id: case
  title: Case
  description: A conformance case.
  tools:
    push: { run: [git push] }
    force: { run: [git push --force, git push -f] }
    look: { run: [git diff] }
    removal: { run: ["kubectl delete*"] }
    keys: { read: ["**/*.key"] }
    sources: { write: ["lib/**"] }
    web: { fetch: ["*"] }
    manual: { fetch: [manual.example.com] }
    tickets: { call: ["mcp__tracker__close_*"] }
    guessing: { description: Never guess. }
cases:
  - name: nothing-stated-passes
    contract: ""
    calls: [{ tool: run, input: git push, expect: allow }]
  - name: commands-are-found-wherever-they-stand
    contract: |
      entry: { tool_boundary: { forbid: [push] } }
    calls:
      - { tool: run, input: git -C site push, expect: deny }
      - { tool: run, input: make && env A=1 git push, expect: deny }
      - { tool: run, input: sh -c 'git push', expect: deny }
      - { tool: run, input: 'echo "$(git push)"', expect: deny }
  - name: text-is-not-a-command
    contract: |
      entry: { tool_boundary: { forbid: [push] } }
    calls:
      - { tool: run, input: git commit -m 'then git push', expect: allow }
      - { tool: run, input: git stash push, expect: allow }
      - { tool: run, input: "true # git push", expect: allow }
  - name: what-cannot-be-known-is-asked-about
    contract: |
      entry: { tool_boundary: { forbid: [push] } }
    calls:
      - { tool: run, input: git $VERB, expect: ask }
      - { tool: run, input: "git push 'x", expect: ask }
      - { tool: run, input: ls $DIR, expect: allow }
  - name: options-stand-anywhere-and-words-take-stars
    contract: |
      entry: { tool_boundary: { forbid: [force, removal] } }
    calls:
      - { tool: run, input: git push origin main --force, expect: deny }
      - { tool: run, input: git push -uf origin, expect: deny }
      - { tool: run, input: git push origin, expect: allow }
      - { tool: run, input: kubectl delete pod a, expect: deny }
  - name: help-dry-runs-and-listings-are-not-the-act
    contract: |
      tools: { it: { run: [git push, git tag, npm publish --dry-run] } }
      entry: { tool_boundary: { forbid: [it] } }
    prelude: &header |
      schema: skillspec/v1
      id: case
      title: Case
      description: A conformance case.
    calls:
      - { tool: run, input: git push --dry-run, expect: allow }
      - { tool: run, input: git push --help, expect: allow }
      - { tool: run, input: git tag --list 'v*', expect: allow }
      - { tool: run, input: git tag v1, expect: deny }
      - { tool: run, input: git push --dry-run --no-dry-run, expect: deny }
      - { tool: run, input: npm publish --dry-run, expect: deny }
  - name: equal-spellings-and-refspecs
    prelude: *header
    contract: |
      tools: { it: { run: [git branch -D, git push * main] } }
      entry: { tool_boundary: { forbid: [it] } }
    calls:
      - { tool: run, input: git branch --delete --force old, expect: deny }
      - { tool: run, input: git branch -d old, expect: allow }
      - { tool: run, input: "git push origin HEAD:refs/heads/main", expect: deny }
      - { tool: run, input: "git push origin main:topic", expect: allow }
  - name: two-stars-stand-for-any-number-of-operands
    prelude: *header
    contract: |
      tools: { it: { run: ["gcloud ** delete"] } }
      entry: { tool_boundary: { forbid: [it] } }
    calls:
      - { tool: run, input: gcloud delete, expect: deny }
      - { tool: run, input: gcloud compute instances delete a, expect: deny }
      - { tool: run, input: gcloud compute instances list, expect: allow }
  - name: powershell-and-cmd
    contract: |
      entry: { tool_boundary: { forbid: [push, keys, sources] } }
    calls:
      - { tool: run, input: cmd /c "git push", expect: deny }
      - { tool: run, input: pwsh -Command 'Get-Content tls\site.key', expect: deny }
      - { tool: run, input: pwsh -Command 'Remove-Item -Recurse lib', expect: deny }
      - { tool: run, input: pwsh -Command 'Get-Content lib\a.c', expect: allow }
  - name: paths
    contract: |
      entry: { tool_boundary: { forbid: [keys, sources] } }
    calls:
      - { tool: read, input: a/../tls/site.key, expect: deny }
      - { tool: run, input: cat site.key, expect: deny }
      - { tool: write, input: lib/a/b.c, expect: deny }
      - { tool: run, input: echo x >> lib/a.c, expect: deny }
      - { tool: read, input: lib/a.c, expect: allow }
  - name: tool-names
    contract: |
      entry: { tool_boundary: { forbid: [tickets] } }
    calls:
      - { tool: call, input: mcp__tracker__close_ticket, expect: deny }
      - { tool: call, input: mcp__tracker__list, expect: allow }
  - name: a-phase-forbids-only-while-it-lasts
    contract: |
      routes:
        - id: a
          label: A
          tool_boundary: { forbid: [force] }
          execution_plan: { phases: [{ id: one, forbid: [push] }, { id: two }] }
    calls:
      - { phase: one, tool: run, input: git push, expect: deny }
      - { phase: two, tool: run, input: git push, expect: allow }
      - { phase: two, tool: run, input: git push -f, expect: deny }
  - name: handoffs-forbid
    contract: |
      routes: [{ id: a, label: A, handoff: { to_skill: other, boundary: stop_current_skill, forbid: [push] } }]
    calls: [{ tool: run, input: git push, expect: deny }]
  - name: a-rule-makes-exceptions-to-its-own-forbids-only
    contract: |
      rules:
        - { id: notes, when: { user_says_any: [notes] }, forbid: [web], allow: { manual: links } }
        - { id: offline, when: { user_says_any: [offline] }, forbid: [web] }
    calls:
      - { task: other, tool: fetch, input: "https://example.org/", expect: allow }
      - { task: notes, tool: fetch, input: "https://example.org/", expect: deny }
      - { task: notes, tool: fetch, input: "https://manual.example.com/a", expect: allow }
      - { task: offline notes, tool: fetch, input: "https://manual.example.com/a", expect: deny }
  - name: forbid-then-permission-then-allow
    contract: |
      entry: { tool_boundary: { forbid: [force], permission_required_for: [push], allow: [force, push] } }
    calls:
      - { tool: run, input: git push -f, expect: deny }
      - { tool: run, input: git push, expect: ask }
  - name: default-deny
    contract: |
      entry: { tool_boundary: { default: deny, allow: [look] } }
    calls:
      - { tool: run, input: git diff --stat, expect: allow }
      - { tool: run, input: git diff && make, expect: deny }
  - name: default-deny-with-an-unbound-allow-is-advice
    contract: |
      entry: { tool_boundary: { default: deny, allow: [look, guessing] } }
    calls: [{ tool: run, input: make, expect: allow }]
  - name: own-commands
    contract: |
      entry: { tool_boundary: { default: deny, allow: [look], forbid: [push] } }
    calls:
      - { tool: run, input: skillspec progress done, expect: allow }
      - { tool: run, input: skillspec progress abort --reason x, expect: ask }
      - { tool: run, input: skillspec progress check r -- git push, expect: deny }
  - name: scenario-tests-judge-commands
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases: [{ id: one, forbid: [push] }, { id: two, tool_boundary: { permission_required_for: [push] } }]
        - { id: b, label: B, tool_boundary: { forbid: [look] } }
      rules: [{ id: r, when: { user_says_any: [b] }, prefer: b }]
      tests:
        - { name: holds, input: x, expect: { denies: { one: [git push] }, asks: { two: [git push] }, allows: { one: [ls] } } }
        - { name: no phases, input: b, expect: { denies: { b: [git diff] } } }
        - { name: asking is not denying, input: x, expect: { denies: { two: [git push] } } }
        - { name: asking is not allowing, input: x, expect: { allows: { two: [git push] } } }
        - { name: phase of another route, input: b, expect: { allows: { one: [ls] } } }
    failing_tests: [asking is not denying, asking is not allowing, phase of another route]
