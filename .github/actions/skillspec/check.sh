#!/usr/bin/env bash
# Runs every check in CHECKS, also after one has failed, and exits with the highest code.
set -u

has_contracts() {
    [ -n "$(find "$FOLDER" \( -name skill.spec.yml -o -name AGENTS.spec.yml \) -not -path '*/node_modules/*' -print -quit)" ]
}

check() {
    case "$1" in
        check)
            skillspec check --github --fail-on "$FAIL_ON" ${CHANGED_SINCE:+--changed-since "$CHANGED_SINCE"} -- "$FOLDER"
            ;;
        doctor)
            skillspec doctor --github --fail-on "$FAIL_ON" \
                ${CHANGED_SINCE:+--changed-since "$CHANGED_SINCE"} ${SHARD:+--shard "$SHARD"} -- "$FOLDER"
            ;;
        validate | test) ! has_contracts || skillspec "$1" --github -- "$FOLDER" ;;
        compile) ! has_contracts || skillspec compile --check --github -- "$FOLDER" ;;
        conformance) skillspec conformance --github ${CASES:+-- "$CASES"} ;;
        *)
            echo "::error::unknown check; use check, doctor, validate, test, compile or conformance"
            return 2
            ;;
    esac
}

worst=0
read -r -d '' -a names <<<"$CHECKS"
for name in "${names[@]}"; do
    echo "::group::skillspec $name"
    check "$name"
    code=$?
    echo "::endgroup::"
    worst=$((code > worst ? code : worst))
done
exit "$worst"
