name: skillspec
description: Audit the Agent Skills of a repository and check their contracts, with annotations.

inputs:
  path:
    description: The folder that holds the skills.
    default: .
  checks:
    description: check, for everything that applies; or any of doctor, validate, test, compile and conformance, separated by spaces.
    default: doctor validate test compile
  fail-on:
    description: The severity at which check or doctor fails, error or warning.
    default: error
  changed-since:
    description: Audit only the skills that changed since this git ref, which must be fetched.
    default: ""
  shard:
    description: Audit only part I of N, written I/N.
    default: ""
  conformance-cases:
    description: A folder of conformance cases; by default the built-in suite.
    default: ""
  receipt:
    description: Also require that this receipt passes, and is about the pull request's own commit.
    default: ""
  receipt-spec:
    description: The contract that the receipt's run must have followed.
    default: ""
  receipt-strict:
    description: Set to true to count what rests on the agent's word alone as unproven.
    default: "false"

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../../.."
        hash="$(find Cargo.* conformance crates -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)"
        echo "hash=$hash" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/skillspec
        key: skillspec-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install stable --profile minimal
        cargo +stable install --locked --path "$GITHUB_ACTION_PATH/../../../crates/skillspec" --root "$RUNNER_TEMP/skillspec"
    - shell: bash
      run: |
        echo "$RUNNER_TEMP/skillspec/bin" >>"$GITHUB_PATH"
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/check.sh"
      env:
        FOLDER: ${{ inputs.path }}
        CHECKS: ${{ inputs.checks }}
        FAIL_ON: ${{ inputs.fail-on }}
        CHANGED_SINCE: ${{ inputs.changed-since }}
        SHARD: ${{ inputs.shard }}
        CASES: ${{ inputs.conformance-cases }}
    - if: ${{ !cancelled() && inputs.receipt != '' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/receipt.sh"
      env:
        RECEIPT: ${{ inputs.receipt }}
        SPEC: ${{ inputs.receipt-spec }}
        STRICT: ${{ inputs.receipt-strict }}
        COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}
