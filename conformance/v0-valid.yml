# Valid v0 contracts, with the model that each must read as.
format: skillspec.conformance/v1
prelude: |
  schema: skillspec/v0
  id: case
  title: Case
  description: A conformance case.
cases:
  - name: header-alone
    contract: ""
    model: { schema: skillspec/v0, id: case, title: Case, description: A conformance case., routes: null }
  - name: activation-and-notes
    contract: |
      activation: { summary: When releasing., keywords: [release, ship], priority: high }
      applies_when: [{ user_intent: [ship it] }, always]
      proof: { metrics: [speed] }
      review_required: [Check the tag format.]
      metadata: { owner: { team: tools } }
    model:
      activation: { summary: When releasing., keywords: [release, ship], priority: high }
      applies_when: [{ user_intent: [ship it] }, always]
      proof: { metrics: [speed] }
      review_required: [Check the tag format.]
      metadata: { owner: { team: tools } }
  - name: entry
    contract: |
      entry:
        prompt: Decide first.
        decision_required: true
        supersedes_skills: [old]
        forbid_before_decision: [edit]
        tool_boundary: { default: deny, allow: [a], forbid: [b], permission_required_for: [c] }
    model:
      entry:
        prompt: Decide first.
        decision_required: true
        supersedes_skills: [old]
        forbid_before_decision: [edit]
        tool_boundary: { default: deny, allow: [a], forbid: [b], permission_required_for: [c] }
  - name: route
    contract: |
      routes:
        - id: a.b-c_1
          label: A
          rank: -9223372036854775808
          description: The only way.
          checks: [Any Free Label]
          handoff: { to_skill: other, boundary: stop_current_skill, pass_context: [url], forbid: [x], reason: Theirs. }
          tool_boundary: { default: allow }
    model:
      routes:
        - id: a.b-c_1
          label: A
          rank: -9223372036854775808
          description: The only way.
          checks: [Any Free Label]
          handoff: { to_skill: other, boundary: stop_current_skill, pass_context: [url], forbid: [x], reason: Theirs. }
          tool_boundary: { default: allow }
  - name: plan
    contract: |
      routes:
        - id: a
          label: A
          execution_plan:
            reason: One thing at a time.
            phases:
              - { id: one, owner_skill: me, route: a, description: First., requires: [Free Label], checks: [c], forbid: [f] }
              - id: two
                owner_skill: me
                handoff: { to_skill: other, boundary: resume_after_handoff }
                jumps: [{ when: it failed, to_phase: one, reason: Try again. }]
                tool_boundary: { forbid: [g] }
    model:
      routes:
        - id: a
          label: A
          execution_plan:
            mode: ordered
            reason: One thing at a time.
            phases:
              - { id: one, owner_skill: me, route: a, description: First., requires: [Free Label], checks: [c], forbid: [f] }
              - id: two
                owner_skill: me
                handoff: { to_skill: other, boundary: resume_after_handoff }
                jumps: [{ when: it failed, to_phase: one, reason: Try again. }]
                tool_boundary: { forbid: [g] }
  - name: rule
    contract: |
      routes: [{ id: a, label: A }]
      elicitations: { q: { question: Sure?, choices: [{ id: ok, label: OK }] } }
      closures: { wrap_up: { description: Say what was done. } }
      rules:
        - id: r
          when:
            user_says_any: [x]
            user_says_all_groups: [[y, z]]
            task_recurrence_likely: false
            domain_object_task: true
            interactive_prompt_likely: false
            command_likely_long_running: true
          prefer: a
          route_order: [a]
          forbid: [f]
          allow: { g: { only: once } }
          elicit: [q]
          after_success: [wrap_up]
          reason: Because.
    model:
      closures: { wrap_up: { description: Say what was done. } }
      rules:
        - id: r
          when:
            user_says_any: [x]
            user_says_all_groups: [[y, z]]
            task_recurrence_likely: false
            domain_object_task: true
            interactive_prompt_likely: false
            command_likely_long_running: true
          prefer: a
          route_order: [a]
          forbid: [f]
          allow: { g: { only: once } }
          elicit: [q]
          after_success: [wrap_up]
          reason: Because.
  - name: states
    contract: |
      snippets: { hello: { text: Hello. } }
      commands: { list: { template: ls } }
      elicitations: { q: { question: Sure?, choices: [{ id: ok, label: OK }] } }
      states:
        start: { do: [list], say: hello, ask: q, next: end, yes: end, no: start }
        end: {}
    model:
      snippets: { hello: { text: Hello. } }
      states:
        start: { do: [list], say: hello, ask: q, next: end, yes: end, no: start }
        end: {}
  - name: elicitation
    contract: |
      routes: [{ id: a, label: A }]
      states: { end: {} }
      elicitations:
        q:
          question: Which?
          default: one
          max_choices: 4294967295
          required_when: [{ route: a, missing: target, predicate: { user_says_any: [x] } }]
          choices: [{ id: one, label: One, description: The first., sets: { n: 1 }, route: a, next: end, safety: destructive }]
    model:
      elicitations:
        q:
          question: Which?
          default: one
          max_choices: 4294967295
          required_when: [{ route: a, missing: target, predicate: { user_says_any: [x] } }]
          choices: [{ id: one, label: One, description: The first., sets: { n: 1 }, route: a, next: end, safety: destructive }]
  - name: trace
    contract: |
      trace:
        mode: event_log
        required: true
        record: [input_received, spec_loaded, rule_evaluated, rule_matched, route_selected, route_order_set,
          forbid_added, allow_added, elicitation_requested, after_success_scheduled, outcome_recorded]
    model:
      trace:
        mode: event_log
        required: true
        record: [input_received, spec_loaded, rule_evaluated, rule_matched, route_selected, route_order_set,
          forbid_added, allow_added, elicitation_requested, after_success_scheduled, outcome_recorded]
  - name: dependencies
    contract: |
      elicitations: { q: { question: Install?, choices: [{ id: ok, label: OK }] } }
      dependencies:
        jq:
          kind: cli
          description: Reads JSON.
          command: jq
          check: { command: jq --version }
          permission: { required: true, reason: It runs., safety: local_read }
          provision:
            elicit: q
            options: [{ id: apt, label: With apt, description: As root., command: apt install jq, safety: network_read }]
        data: { kind: file, path: absent.csv, check: { path: absent.csv } }
        token: { kind: env, env: TOKEN, check: { env: TOKEN } }
        lib: { kind: package }
        api: { kind: service }
        mail: { kind: adapter }
        web: { kind: browser }
    model:
      dependencies:
        jq:
          kind: cli
          description: Reads JSON.
          command: jq
          check: { command: jq --version }
          permission: { required: true, reason: It runs., safety: local_read }
          provision:
            elicit: q
            options: [{ id: apt, label: With apt, description: As root., command: apt install jq, safety: network_read }]
        data: { kind: file, path: absent.csv, check: { path: absent.csv } }
        token: { kind: env, env: TOKEN, check: { env: TOKEN } }
        lib: { kind: package }
        api: { kind: service }
        mail: { kind: adapter }
        web: { kind: browser }
  - name: imports
    files: { a.md: "## House Rules\n", ../shared.md: "Shared.\n" }
    contract: |
      routes: [{ id: a, label: A }]
      imports:
        rules: { path: a.md, role: policy, description: Ours., section: house rules, load: always, requires: { imports: [shared] } }
        shared: { path: ../shared.md, role: reference }
        how: { path: a.md, role: procedure, used_by: [{ kind: route, id: a }], load_when: [unsure] }
    model:
      imports:
        rules: { path: a.md, role: policy, description: Ours., section: house rules, load: always, requires: { imports: [shared] } }
        shared: { path: ../shared.md, role: reference, load: on_demand }
        how: { path: a.md, role: procedure, load: on_demand, used_by: [{ kind: route, id: a }], load_when: [unsure] }
  - name: resources-elsewhere-are-taken-on-trust
    contract: |
      snippets: { s: { text: Hi } }
      resources:
        site: { path: "https://example.com/a", role: reference, description: Online., used_by: [{ kind: snippet, id: s }], load_when: [asked] }
        home: { path: ~/absent.md, role: asset, used_by: [{ kind: snippet, id: s }] }
    model:
      resources:
        site: { path: "https://example.com/a", role: reference, description: Online., used_by: [{ kind: snippet, id: s }], load_when: [asked] }
        home: { path: ~/absent.md, role: asset, used_by: [{ kind: snippet, id: s }] }
  - name: command
    files: { a.txt: a }
    contract: |
      dependencies: { git: { kind: cli } }
      resources: { a: { path: a.txt, role: example } }
      commands:
        log:
          template: git log <range>
          description: Lists commits.
          safety: read_only
          parse: { hash: first word }
          success_when: { exit_code: 0 }
          requires: { dependencies: [git], resources: [a], files: [.git], env: [HOME], auth: [github] }
    model:
      commands:
        log:
          template: git log <range>
          description: Lists commits.
          safety: read_only
          parse: { hash: first word }
          success_when: { exit_code: 0 }
          requires: { dependencies: [git], resources: [a], files: [.git], env: [HOME], auth: [github] }
  - name: code-and-artifacts
    files: { run.py: "print(1)\n", a.md: "# A\n" }
    contract: |
      dependencies: { python: { kind: cli } }
      imports: { doc: { path: a.md, role: example } }
      resources: { script: { path: run.py, role: script } }
      artifacts:
        table: { kind: json, description: Rows., path: out.json, schema: { type: array }, produced_by: [{ kind: code, id: make }], consumed_by: [{ kind: code, id: show }] }
      code:
        make:
          language: python
          kind: runnable_script
          source: { file: run.py, from_resource: script, fence_index: 0, heading: Run, sha256: abc }
          provenance: { resource: script, fence_index: 0, heading: Run, line_start: 1, line_end: 2 }
          purpose: Makes the table.
          requires: { dependencies: [python], imports: [doc], resources: [script], artifacts: [table] }
          outputs: [table]
          use_when: [asked]
          safety: { mutates_input: true, writes_files: true, network: true, notes: [Slow.] }
        show: { language: sh, kind: example, source: { inline: cat out.json }, provenance: { import: doc }, inputs: [table] }
    model:
      artifacts:
        table: { kind: json, description: Rows., path: out.json, schema: { type: array }, produced_by: [{ kind: code, id: make }], consumed_by: [{ kind: code, id: show }] }
      code:
        make:
          language: python
          kind: runnable_script
          source: { file: run.py, from_resource: script, fence_index: 0, heading: Run, sha256: abc }
          provenance: { resource: script, fence_index: 0, heading: Run, line_start: 1, line_end: 2 }
          purpose: Makes the table.
          requires: { dependencies: [python], imports: [doc], resources: [script], artifacts: [table] }
          outputs: [table]
          use_when: [asked]
          safety: { mutates_input: true, writes_files: true, network: true, notes: [Slow.] }
        show: { language: sh, kind: example, source: { inline: cat out.json }, provenance: { import: doc }, inputs: [table] }
  - name: recipe
    files: { a.md: "# A\n" }
    contract: |
      imports: { i: { path: a.md, role: skill } }
      resources: { r: { path: a.md, role: required_procedure } }
      commands: { c: { template: ls } }
      code: { k: { language: sh, kind: probe, source: { inline: pwd } } }
      artifacts: { f: { kind: file } }
      elicitations: { q: { question: Sure?, choices: [{ id: ok, label: OK }] } }
      recipes:
        all:
          description: Every kind of step.
          ordered: true
          requires: { artifacts: [f] }
          steps: [load_import: i, load_resource: r, run_command: c, run_code: k, produce_artifact: f,
            consume_artifact: f, ask: q, note: Look., branch: { if: it is late, then: c, otherwise: k }]
    model:
      recipes:
        all:
          description: Every kind of step.
          ordered: true
          requires: { artifacts: [f] }
          steps: [load_import: i, load_resource: r, run_command: c, run_code: k, produce_artifact: f,
            consume_artifact: f, ask: q, note: Look., branch: { if: it is late, then: c, otherwise: k }]
  - name: optional-fields-take-null
    contract: |
      activation: null
      routes: [{ id: a, label: A, rank: null, description: ~, handoff: null, execution_plan: null }]
      tests: [{ name: t, input: x, expect: { route: a, forbid_exact: null } }]
    model:
      activation: null
      routes: [{ id: a, label: A }]
      tests: [{ name: t, input: x, expect: { route: a } }]
  - name: a-key-with-nothing-after-it-is-empty
    yaml_only: true
    contract: |
      routes:
      commands:
      rules:
        - id: r
          when:
    model: { routes: null, commands: null, rules: [{ id: r }] }
  - name: scalars-keep-their-spelling-as-text
    yaml_only: true
    contract: |
      routes: [{ id: a, label: 2.50, description: true, checks: [0x10, no] }]
    model:
      routes: [{ id: a, label: "2.50", description: "true", checks: ["0x10", "no"] }]
  - name: free-form-scalars-follow-yaml-1.2
    contract: |
      metadata: { hex: 0x10, float: 1.50, zeros: 007, grouped: 1_000, date: 2026-01-01, word: yes, flag: True }
    model:
      metadata: { hex: 16, float: 1.5, zeros: "007", grouped: "1_000", date: "2026-01-01", word: "yes", flag: true }
  - name: aliases
    contract: |
      routes:
        - { id: a, label: A, checks: &shared [one, two] }
        - { id: b, label: B, checks: *shared }
    model:
      routes: [{ id: a, label: A, checks: [one, two] }, { id: b, label: B, checks: [one, two] }]
  - name: defaults-spelled-out
    files: { a.md: "# A\n" }
    contract: |
      routes: [{ id: a, label: A, execution_plan: { mode: ordered, phases: [{ id: p, owner_skill: me }] } }]
      imports: { i: { path: a.md, role: policy, load: on_demand, used_by: [{ kind: route, id: a }] } }
    model:
      imports: { i: { path: a.md, role: policy, load: on_demand, used_by: [{ kind: route, id: a }] } }
  - name: every-kind-of-code-artifact-and-safety
    contract: |
      code:
        transform: { language: sh, kind: transform, source: { inline: ls } }
        validator: { language: sh, kind: validator, source: { inline: ls } }
        troubleshooting: { language: sh, kind: troubleshooting, source: { inline: ls } }
        reference: { language: sh, kind: reference, source: { inline: ls } }
      artifacts:
        directory: { kind: directory }
        text: { kind: text }
        image: { kind: image }
        pdf: { kind: pdf }
        transcript: { kind: transcript }
        report: { kind: report }
      commands:
        local_write: { template: ls, safety: local_write }
        network_write: { template: ls, safety: network_write }
        browser_attach: { template: ls, safety: browser_attach }
        credential_request: { template: ls, safety: credential_request }
    model:
      artifacts:
        directory: { kind: directory }
        text: { kind: text }
        image: { kind: image }
        pdf: { kind: pdf }
        transcript: { kind: transcript }
        report: { kind: report }
  - name: every-kind-of-user
    files: { a.md: "# A\n" }
    contract: |
      rules: [{ id: x, when: { user_says_any: [x] } }]
      states: { x: {} }
      elicitations: { x: { question: Sure?, choices: [{ id: ok, label: OK }] } }
      dependencies: { x: { kind: cli } }
      commands: { x: { template: ls } }
      code: { x: { language: sh, kind: example, source: { inline: ls } } }
      recipes: { x: {} }
      artifacts: { x: { kind: file, produced_by: [{ kind: command, id: x }], consumed_by: [{ kind: recipe, id: x }] } }
      resources:
        a:
          path: a.md
          role: source_material
          used_by:
            - { kind: rule, id: x }
            - { kind: state, id: x }
            - { kind: elicitation, id: x }
            - { kind: dependency, id: x }
            - { kind: command, id: x }
            - { kind: code, id: x }
            - { kind: artifact, id: x }
            - { kind: recipe, id: x }
    model:
      artifacts: { x: { kind: file, produced_by: [{ kind: command, id: x }], consumed_by: [{ kind: recipe, id: x }] } }
  - name: required-text-left-blank
    contract: |
      entry: { prompt: }
      routes: [{ id: a, label: A, execution_plan: { phases: [{ id: p, owner_skill: null }] } }]
