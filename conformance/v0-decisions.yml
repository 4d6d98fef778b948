# Phrases, predicates, and how matching rules combine.
format: skillspec.conformance/v1
prelude: |
  schema: skillspec/v0
  id: case
  title: Case
  description: A conformance case.
cases:
  - name: no-routes
    contract: ""
    decisions: [{ input: anything, expect: { route: null, route_order: [], execution_plan: null, matched_rules: [] } }]
  - name: rank-then-file-order
    contract: |
      routes: [{ id: none, label: N }, { id: b, label: B, rank: 5 }, { id: a, label: A, rank: 5 }, { id: low, label: L, rank: -1 }]
    decisions: [{ input: "", expect: { route: low, route_order: [low, b, a, none], basis: default_route_order, rule_id: null } }]
  - name: whole-words-in-any-case
    contract: |
      rules: [{ id: r, when: { user_says_any: [" Ship "] } }]
    decisions:
      - { input: SHIP it, expect: { matched_rules: [r] } }
      - { input: pre-ship, expect: { matched_rules: [r] } }
      - { input: "don't ship", expect: { matched_rules: [r] } }
      - { input: "--ship", expect: { matched_rules: [r] } }
      - { input: shipping, expect: { matched_rules: [] } }
      - { input: ship_it, expect: { matched_rules: [] } }
      - { input: 2ship, expect: { matched_rules: [] } }
  - name: plural-only-adds-an-s
    contract: |
      rules: [{ id: one, when: { user_says_any: [tag] } }, { id: many, when: { user_says_any: [notes] } }]
    decisions:
      - { input: Tags!, expect: { matched_rules: [one] } }
      - { input: note, expect: { matched_rules: [] } }
      - { input: notess, expect: { matched_rules: [] } }
  - name: only-ascii-continues-a-word
    contract: |
      rules: [{ id: latin, when: { user_says_any: [ship] } }, { id: kanji, when: { user_says_any: [公開] } }]
    decisions:
      - { input: shipé, expect: { matched_rules: [latin] } }
      - { input: 今公開する, expect: { matched_rules: [kanji] } }
      - { input: x公開, expect: { matched_rules: [] } }
  - name: unicode-lower-casing-without-folding
    contract: |
      rules: [{ id: r, when: { user_says_any: [Été, straße] } }]
    decisions:
      - { input: ÉTÉ, expect: { matched_rules: [r] } }
      - { input: ete, expect: { matched_rules: [] } }
      - { input: STRASSE, expect: { matched_rules: [] } }
  - name: punctuation-and-spaces-are-literal
    contract: |
      rules: [{ id: r, when: { user_says_any: [.env, dry run, "a*z"] } }]
    decisions:
      - { input: a .env, expect: { matched_rules: [r] } }
      - { input: my.env, expect: { matched_rules: [] } }
      - { input: "dry  run", expect: { matched_rules: [] } }
      - { input: "dry\nrun", expect: { matched_rules: [] } }
      - { input: abz, expect: { matched_rules: [] } }
  - name: occurrences-do-not-overlap
    contract: |
      rules: [{ id: r, when: { user_says_any: [go go] } }]
    decisions:
      - { input: ago go go, expect: { matched_rules: [] } }
      - { input: ago go go go, expect: { matched_rules: [r] } }
  - name: nothing-to-match
    contract: |
      rules:
        - { id: bare }
        - { id: empty, when: { user_says_any: [] } }
        - { id: blank, when: { user_says_any: [" "] } }
        - { id: group, when: { user_says_all_groups: [[a], []] } }
    decisions: [{ input: a b, expect: { matched_rules: [] } }]
  - name: every-condition-must-hold
    contract: |
      rules: [{ id: r, when: { user_says_any: [please], user_says_all_groups: [[tag, ship], [now]] } }]
    decisions:
      - { input: now ship please, expect: { matched_rules: [r] } }
      - { input: now ship, expect: { matched_rules: [] } }
      - { input: please tag, expect: { matched_rules: [] } }
  - name: built-in-signals
    contract: |
      rules:
        - { id: recurs, when: { task_recurrence_likely: true } }
        - { id: object, when: { domain_object_task: true } }
        - { id: long, when: { command_likely_long_running: true } }
        - { id: asks, when: { interactive_prompt_likely: true } }
    decisions:
      - { input: every morning, expect: { matched_rules: [recurs] } }
      - { input: list pull requests, expect: { matched_rules: [object] } }
      - { input: in the background, expect: { matched_rules: [long] } }
      - { input: login and deploy again, expect: { matched_rules: [recurs, long, asks] } }
      - { input: author a report, expect: { matched_rules: [] } }
  - name: a-false-signal-demands-absence
    contract: |
      rules: [{ id: r, when: { task_recurrence_likely: false } }]
    decisions:
      - { input: "", expect: { matched_rules: [r] } }
      - { input: daily, expect: { matched_rules: [] } }
  - name: the-last-prefer-wins-and-all-rules-contribute
    contract: |
      routes: [{ id: a, label: A }, { id: b, label: B }, { id: c, label: C }]
      rules:
        - { id: first, when: { user_says_any: [x] }, prefer: c, forbid: [f, g], reason: First. }
        - { id: second, when: { user_says_any: [y] }, prefer: b, forbid: [h, f] }
    decisions:
      - input: y x
        expect: { route: b, route_order: [a, b, c], basis: rule_prefer, rule_id: second, forbid: [f, g, h], reason: First. }
  - name: route-order-is-replaced-as-written
    contract: |
      routes: [{ id: a, label: A }, { id: b, label: B }, { id: c, label: C }]
      rules:
        - { id: wish, when: { user_says_any: [wish] }, prefer: a }
        - { id: first, when: { user_says_any: [x] }, route_order: [b] }
        - { id: second, when: { user_says_any: [y] }, route_order: [c, c, b] }
    decisions:
      - { input: x y, expect: { route: c, route_order: [c, c, b], basis: route_order_default, rule_id: second } }
      - { input: wish x, expect: { route: a, route_order: [b], basis: rule_prefer } }
  - name: allows-merge-by-key-and-cancel-nothing
    contract: |
      rules:
        - { id: first, when: { user_says_any: [x] }, forbid: [web], allow: { web: { a: 1 }, docs: links } }
        - { id: second, when: { user_says_any: [x] }, allow: { web: { b: 2 } } }
    decisions: [{ input: x, expect: { forbid: [web], allow: { docs: links, web: { b: 2 } } } }]
  - name: questions-and-closing-work-drop-repeats
    contract: |
      elicitations: { q: { question: Sure?, choices: [{ id: ok, label: OK }] } }
      closures: { a: {}, b: {} }
      rules:
        - { id: first, when: { user_says_any: [x] }, elicit: [q], after_success: [b], reason: First. }
        - { id: second, when: { user_says_any: [x] }, elicit: [q], after_success: [a, b], reason: Second. }
    decisions: [{ input: x, expect: { elicit: [q], after_success: [b, a], reason: Second. } }]
  - name: the-plan-is-the-chosen-routes-own
    contract: |
      activation: { summary: Ignored., keywords: [other] }
      routes:
        - { id: a, label: A, execution_plan: { phases: [{ id: one, owner_skill: me, route: b, forbid: [f] }] } }
        - { id: b, label: B, execution_plan: { phases: [{ id: two, owner_skill: me }] } }
    decisions: [{ input: other, expect: { route: a, phases: [one], forbid: [] } }]
