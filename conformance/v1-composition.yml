# extends, include and weakens.
format: skillspec.conformance/v1
prelude: |
  schema: skillspec/v1
  id: case
  title: Case
  description: A conformance case.
cases:
  - name: a-child-has-all-of-its-parent
    files: &base
      base.yml: |
        schema: skillspec/v1
        id: base
        title: Base
        description: The parent.
        tools:
          push: { run: [git push] }
          tag: { run: [git tag] }
          look: { run: [git diff] }
          keys: { read: ["*.key"] }
          web: { fetch: ["*"] }
        requirements: { tested: { check: make test } }
        entry: { tool_boundary: { forbid: [keys] } }
        routes:
          - id: ship
            label: Ship
            rank: 1
            execution_plan:
              phases:
                - { id: verify, requires: [tested], forbid: [tag, push] }
                - { id: publish, tool_boundary: { permission_required_for: [push] } }
          - { id: peek, label: Peek, rank: 2, tool_boundary: { default: deny, allow: [look] } }
        rules:
          - { id: preview, when: { user_says_any: [preview] }, prefer: peek }
          - { id: offline, when: { user_says_any: [offline, on a plane] }, forbid: [web] }
    warning: none
    prelude: ""
    contract: |
      schema: skillspec/v1
      id: child
      extends: base.yml
    model: { id: child, title: Base, extends: null }
    decisions: [{ input: preview, expect: { route: peek } }]
    calls: [{ phase: verify, tool: run, input: git push, expect: deny }]
  - name: forbids-add-up
    files: *base
    contract: |
      extends: base.yml
      routes: [{ id: ship, execution_plan: { phases: [{ id: verify, forbid: [look] }] } }]
    calls:
      - { phase: verify, tool: run, input: git diff, expect: deny }
      - { phase: verify, tool: run, input: git push, expect: deny }
  - name: a-new-phase-goes-before-the-next-named-one
    files: *base
    contract: |
      extends: base.yml
      routes:
        - id: ship
          execution_plan:
            phases: [{ id: review, forbid: [push] }, { id: publish }, { id: announce }]
    decisions: [{ input: "", expect: { phases: [verify, review, publish, announce] } }]
  - name: tightening-needs-no-reason
    files: *base
    warning: none
    contract: |
      extends: base.yml
      tools: { tag: { run: [git] }, look: { run: [git diff --stat] } }
      rules: [{ id: offline, when: { user_says_any: [offline, plane] } }]
      routes: [{ id: ship, tool_boundary: { forbid: [push] }, execution_plan: { phases: [{ id: verify, forbid: [tag] }] } }]
  - name: weakens-accepts-a-loss
    files: *base
    warning: none
    contract: |
      extends: base.yml
      weakens: { push: The mirror is pushed to early. }
      routes: [{ id: ship, execution_plan: { phases: [{ id: verify, forbid: [tag] }] } }]
    calls:
      - { phase: verify, tool: run, input: git push, expect: allow }
      - { phase: verify, tool: run, input: git tag v1, expect: deny }
  - name: weakens-needs-a-reason
    files: *base
    error: empty-value
    contract: |
      extends: base.yml
      weakens: { keys: "" }
      entry: { tool_boundary: { forbid: [] } }
  - name: weakens-that-names-no-loss
    files: *base
    warning: unused-weakening
    contract: |
      extends: base.yml
      weakens: { push: Just in case. }
    calls: [{ phase: verify, tool: run, input: git push, expect: deny }]
  - name: dropped-forbid
    files: *base
    error: unnamed-weakening
    at: verify
    contract: |
      extends: base.yml
      routes: [{ id: ship, execution_plan: { phases: [{ id: verify, forbid: [tag] }] } }]
  - name: dropped-entry-forbid
    files: *base
    error: unnamed-weakening
    at: tool_boundary
    contract: |
      extends: base.yml
      entry: { tool_boundary: { forbid: [] } }
  - name: dropped-requirement
    files: *base
    error: unnamed-weakening
    at: verify
    contract: |
      extends: base.yml
      routes: [{ id: ship, execution_plan: { phases: [{ id: verify, requires: [] }] } }]
  - name: dropped-permission-gate
    files: *base
    error: unnamed-weakening
    at: publish
    contract: |
      extends: base.yml
      routes: [{ id: ship, execution_plan: { phases: [{ id: publish, tool_boundary: { permission_required_for: [] } }] } }]
  - name: narrowed-tool
    files: *base
    error: unnamed-weakening
    at: push
    contract: |
      extends: base.yml
      tools: { push: { run: [git push origin] } }
  - name: widened-allowed-tool
    files: *base
    error: unnamed-weakening
    at: look
    contract: |
      extends: base.yml
      tools: { look: { run: [git] } }
  - name: widened-allow
    files: *base
    error: unnamed-weakening
    at: peek
    contract: |
      extends: base.yml
      routes: [{ id: peek, tool_boundary: { allow: [look, tag] } }]
  - name: default-turned-to-allow
    files: *base
    error: unnamed-weakening
    at: peek
    contract: |
      extends: base.yml
      routes: [{ id: peek, tool_boundary: { default: allow } }]
  - name: allow-added-by-a-new-rule
    files: *base
    error: unnamed-weakening
    at: extra
    contract: |
      extends: base.yml
      rules: [{ id: extra, when: { user_says_any: [x] }, allow: { tag: any } }]
  - name: new-exception-to-a-rule
    files: *base
    error: unnamed-weakening
    at: offline
    contract: |
      extends: base.yml
      rules: [{ id: offline, allow: { look: any } }]
  - name: narrowed-rule
    files: *base
    error: unnamed-weakening
    at: offline
    contract: |
      extends: base.yml
      rules: [{ id: offline, when: { user_says_any: [offline] } }]
  - name: replaced-evidence
    files: *base
    error: unnamed-weakening
    at: tested
    contract: |
      extends: base.yml
      requirements: { tested: { exists: README } }
  - name: new-phase-without-the-forbids
    files: *base
    error: unnamed-weakening
    at: early
    contract: |
      extends: base.yml
      routes: [{ id: ship, execution_plan: { phases: [{ id: early, forbid: [tag] }, { id: verify }] } }]
  - name: new-jump-past-a-requirement
    files: *base
    error: unnamed-weakening
    at: verify
    contract: |
      extends: base.yml
      routes: [{ id: ship, execution_plan: { phases: [{ id: verify, jumps: [{ when: hurry, to_phase: publish }] }] } }]
  - name: new-default-route
    files: *base
    error: unnamed-weakening
    at: quick
    contract: |
      extends: base.yml
      routes: [{ id: quick, label: Quick, rank: 0 }]
  - name: fragments-add-up-in-order
    files:
      a.yml: |
        tools: { push: { run: [git push] }, tag: { run: [git tag] } }
        entry: { tool_boundary: { forbid: [push, tag] } }
        rules: [{ id: first, when: { user_says_any: [x] } }]
      b.yml: |
        include: [a.yml]
        entry: { tool_boundary: { forbid: [tag] } }
        rules: [{ id: second, when: { user_says_any: [x] } }]
    contract: |
      include: [a.yml, b.yml]
      entry: { tool_boundary: { forbid: [push] } }
      rules: [{ id: own, when: { user_says_any: [x] } }]
    model: { entry: { tool_boundary: { forbid: [push, tag] } } }
    decisions: [{ input: x, expect: { matched_rules: [first, second, own] } }]
  - name: a-fragment-cannot-weaken-another
    files: { a.yml: "tools: { push: { run: [git push] } }\nentry: { tool_boundary: { forbid: [push] } }", b.yml: "tools: { push: { run: [hg push] } }" }
    error: unnamed-weakening
    at: hg push
    contract: |
      include: [a.yml, b.yml]
  - name: inherited-paths-lead-from-the-parents-folder
    files:
      ../base/notes.md: "# Notes\n"
      ../base/skill.spec.yml: |
        schema: skillspec/v1
        id: base
        title: Base
        description: The parent.
        entry: { read: notes.md#notes }
    contract: |
      extends: ../base
    model: { entry: { read: ../base/notes.md#notes } }
  - name: a-parent-of-the-old-version-keeps-its-free-labels
    files:
      base.yml: |
        schema: skillspec/v0
        id: base
        title: Base
        description: The parent.
        routes: [{ id: a, label: A, execution_plan: { phases: [{ id: p, owner_skill: me, requires: [tested, told], forbid: [push, guess] }] } }]
    warning: none
    contract: |
      extends: base.yml
      tools: { push: { run: [git push] } }
      requirements: { tested: { check: make test } }
    calls: [{ phase: p, tool: run, input: git push, expect: deny }]
  - name: an-error-is-placed-in-its-own-file
    files: { a.yml: "# A fragment.\nrules: [{ id: r, prefer: gone }]" }
    error: unknown-reference
    at: gone
    contract: |
      include: [a.yml]
  - name: a-repeated-id-is-not-merged-away
    files: *base
    error: duplicate-id
    contract: |
      extends: base.yml
      rules: [{ id: preview, reason: One. }, { id: preview, reason: Two. }]
  - name: absent-parent
    error: missing-file
    contract: |
      extends: gone.yml
  - name: parent-by-url
    error: invalid-path
    contract: |
      extends: https://example.com/base.yml
  - name: extends-itself
    error: composition-cycle
    contract: |
      extends: skill.spec.yml
  - name: cycle-through-fragments
    files: { a.yml: "include: [b.yml]", b.yml: "include: [./a.yml]" }
    error: composition-cycle
    at: ./a.yml
    contract: |
      include: [a.yml]
  - name: a-shared-fragment-does-not-undo-a-change-to-it
    files: &diamond
      common.yml: |
        tools: { push: { run: [git push] } }
        requirements: { tested: { check: make test } }
        entry: { prompt: Old., tool_boundary: { forbid: [push] } }
        routes: [{ id: ship, label: Old }]
      changed.yml: |
        include: [common.yml]
        tools: { push: { run: [git push, gh pr merge] } }
        entry: { prompt: New. }
        routes: [{ id: ship, label: New }]
      other.yml: |
        include: [./common.yml]
        tools: { tag: { run: [git tag] } }
        entry: { tool_boundary: { forbid: [tag] } }
    contract: |
      include: [changed.yml, other.yml]
    model: &changed
      entry: { prompt: New., tool_boundary: { forbid: [push, tag] } }
      routes: [{ id: ship, label: New }]
    calls: &both
      - { tool: run, input: gh pr merge, expect: deny }
      - { tool: run, input: git tag v1, expect: deny }
  - name: a-change-to-a-shared-fragment-holds-in-the-other-order
    files: *diamond
    contract: |
      include: [other.yml, changed.yml]
    model: *changed
    calls: *both
  - name: a-fragment-does-not-undo-what-the-parent-changed
    files: *diamond
    contract: |
      extends: changed.yml
      include: [other.yml, common.yml]
    model: *changed
    calls: *both
