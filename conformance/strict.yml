# Checks on v0 contracts that the original implementation does not make.
format: skillspec.conformance/v1
prelude: |
  schema: skillspec/v0
  id: case
  title: Case
  description: A conformance case.
cases:
  - name: jump-to-a-missing-phase
    error: unknown-reference
    at: "gone"
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, owner_skill: me, jumps: [{ when: x, to_phase: gone }] }
  - name: repeated-phase-id
    error: duplicate-id
    at: "you"
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, owner_skill: me }
              - { id: p, owner_skill: you }
  - name: malformed-phase-id
    error: invalid-id
    at: "Phase One"
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: Phase One, owner_skill: me }
  - name: unknown-phase-route
    error: unknown-reference
    at: "gone"
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, owner_skill: me, route: gone }
  - name: no-phases
    error: empty-value
    at: "phases"
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases: []
  - name: repeated-command
    error: duplicate-key
    at: "pwd"
    yaml_only: true
    contract: |
      commands:
        c: { template: ls }
        c: { template: pwd }
  - name: byte-order-mark
    warning: none
    prelude: "\ufeff"
    contract: |
      schema: skillspec/v0
      id: case
      title: Case
      description: A case.
  - name: deep-nesting
    error: over-limit
    yaml_only: true
    contract: |
      metadata: { a: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]] }
  - name: alias-bomb
    error: over-limit
    yaml_only: true
    contract: |
      metadata:
        a0: &a0 [x, x, x, x, x, x, x, x]
        a1: &a1 [*a0, *a0, *a0, *a0, *a0, *a0, *a0, *a0]
        a2: &a2 [*a1, *a1, *a1, *a1, *a1, *a1, *a1, *a1]
        a3: &a3 [*a2, *a2, *a2, *a2, *a2, *a2, *a2, *a2]
        a4: &a4 [*a3, *a3, *a3, *a3, *a3, *a3, *a3, *a3]
        a5: &a5 [*a4, *a4, *a4, *a4, *a4, *a4, *a4, *a4]
        a6: &a6 [*a5, *a5, *a5, *a5, *a5, *a5, *a5, *a5]
        a7: &a7 [*a6, *a6, *a6, *a6, *a6, *a6, *a6, *a6]
        a8: &a8 [*a7, *a7, *a7, *a7, *a7, *a7, *a7, *a7]
        a9: &a9 [*a8, *a8, *a8, *a8, *a8, *a8, *a8, *a8]
  - name: unreachable-route
    warning: unreachable-route
    at: "id: b"
    contract: |
      routes:
        - { id: a, label: A }
        - { id: b, label: B }
  - name: route-preferred-in-vain
    warning: unreachable-route
    at: "id: b"
    contract: |
      routes:
        - { id: a, label: A }
        - { id: b, label: B }
      rules:
        - { id: narrow, when: { user_says_all_groups: [[quick], [ship]] }, prefer: b }
        - { id: wide, when: { user_says_any: [ship, release] }, prefer: a }
  - name: route-preferred-by-the-narrower-later-rule
    warning: none
    contract: |
      routes: [{ id: a, label: A }, { id: b, label: B }, { id: c, label: C }]
      rules:
        - { id: wide, when: { user_says_any: [ship, release] }, prefer: c }
        - { id: narrow, when: { user_says_all_groups: [[quick], [ship]] }, prefer: b }
  - name: route-reached-by-an-answer
    warning: none
    contract: |
      routes: [{ id: a, label: A }, { id: b, label: B }]
      elicitations: { q: { question: Sure?, choices: [{ id: ok, label: OK, route: b }] } }
  - name: rule-without-conditions
    warning: rule-never-matches
    contract: |
      rules: [{ id: r, forbid: [x] }]
  - name: rule-with-an-empty-group
    warning: rule-never-matches
    contract: |
      rules: [{ id: r, when: { user_says_all_groups: [[a], []] } }]
  - name: rule-that-contradicts-itself
    warning: rule-never-matches
    contract: |
      rules: [{ id: r, when: { user_says_any: [deploy], command_likely_long_running: false } }]
  - name: forbids-are-free-labels
    warning: none
    contract: |
      rules: [{ id: r, when: { user_says_any: [x] }, forbid: [push] }]
  - name: tools-in-v0
    error: needs-v1
    at: "tools"
    contract: |
      tools: { push: { run: [git push] } }
  - name: read-in-v0
    error: needs-v1
    at: "read"
    files:
      a.md: "# A\n"
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            phases:
              - { id: p, owner_skill: me, read: a.md }
  - name: denies-in-v0
    error: needs-v1
    at: "denies"
    contract: |
      routes: [{ id: a, label: A }]
      tests: [{ name: t, input: x, expect: { denies: { a: [git push] } } }]
  - name: include-in-v0
    error: needs-v1
    at: "include"
    files:
      a.yml: "review_required: [x]\n"
    contract: |
      include: [a.yml]
