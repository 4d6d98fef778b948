# What each key of a test's `expect` asserts.
format: skillspec.conformance/v1
prelude: |
  schema: skillspec/v0
  id: case
  title: Case
  description: A conformance case.
  routes:
    - id: a
      label: A
      execution_plan:
        phases:
          - { id: one, owner_skill: me, forbid: [of_phase] }
          - { id: two, owner_skill: me, jumps: [{ when: oops, to_phase: one }] }
    - { id: b, label: B }
  elicitations: { q: { question: Sure?, choices: [{ id: ok, label: OK }] } }
  closures: { c: {} }
  rules:
    - { id: r, when: { user_says_any: [x] }, forbid: [f, g], elicit: [q], after_success: [c] }
cases:
  - name: route-and-order
    contract: |
      tests:
        - { name: holds, input: x, expect: { route: a, route_order: [a, b] } }
        - { name: route, input: x, expect: { route: b } }
        - { name: order, input: x, expect: { route_order: [b, a] } }
    failing_tests: [route, order]
  - name: phases-and-jumps
    contract: |
      tests:
        - { name: holds, input: x, expect: { plan_phases: [one, two], plan_jumps: ["two:oops->one"] } }
        - { name: part, input: x, expect: { plan_phases: [one] } }
        - { name: jump, input: x, expect: { plan_jumps: ["one:oops->two"] } }
    failing_tests: [part, jump]
  - name: lists-ask-for-a-subset
    contract: |
      tests:
        - { name: holds, input: x, expect: { forbid: [g], elicit: [q], after_success: [c], matched_rules: [r] } }
        - { name: forbid, input: x, expect: { forbid: [of_phase] } }
        - { name: elicit, input: y, expect: { elicit: [q] } }
        - { name: after, input: y, expect: { after_success: [c] } }
        - { name: rules, input: y, expect: { matched_rules: [r] } }
    failing_tests: [forbid, elicit, after, rules]
  - name: exact-lists-are-sets
    contract: |
      tests:
        - { name: holds, input: x, expect: { forbid_exact: [g, f], elicit_exact: [q], after_success_exact: [c], matched_rules_exact: [r] } }
        - { name: forbid, input: x, expect: { forbid_exact: [f] } }
        - { name: elicit, input: x, expect: { elicit_exact: [] } }
        - { name: after, input: x, expect: { after_success_exact: [] } }
        - { name: rules, input: x, expect: { matched_rules_exact: [] } }
    failing_tests: [forbid, elicit, after, rules]
  - name: negative-lists
    contract: |
      tests:
        - { name: holds, input: y, expect: { not_forbid: [f], not_elicit: [q], not_after_success: [c], not_matched_rules: [r] } }
        - { name: forbid, input: x, expect: { not_forbid: [h, f] } }
        - { name: elicit, input: x, expect: { not_elicit: [q] } }
        - { name: after, input: x, expect: { not_after_success: [c] } }
        - { name: rules, input: x, expect: { not_matched_rules: [r] } }
    failing_tests: [forbid, elicit, after, rules]
