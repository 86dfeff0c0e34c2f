#!/usr/bin/env bats
# The programs in tests/unit/, which `make test` builds beside the staged install.
load helpers

unit() {
    "$LINECOST_PREFIX/../unit/test_$1" --seed "${UNIT_SEED:-R02S00000001000000020000000300000004}"
}

@test "placed counters give every count of random walks on random graphs" {
    unit flow
}

@test "random shards merge alike in any order and grouping" {
    unit merge
}

@test "lines are matched through random shifts, moves and edits" {
    unit match
}

@test "lengths that lie and deep nesting are refused under a cap on memory" {
    unit refusals
}
