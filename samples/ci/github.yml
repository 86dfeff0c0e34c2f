# Save as .github/workflows/linecost.yml, and linecost-gate as ci/linecost-gate.
# Set the repository variable LINECOST_REPOSITORY to the Git address of your copy of linecost.
name: linecost
on: pull_request
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-26.04
    steps:
      - uses: actions/checkout@v7
        with:
          # The pull request merged into its base, and that base.
          fetch-depth: 2
          persist-credentials: false
      - name: Install linecost
        env:
          LINECOST_REPOSITORY: ${{ vars.LINECOST_REPOSITORY }}
        run: |
          git clone --depth 1 "$LINECOST_REPOSITORY" "$RUNNER_TEMP/linecost"
          sudo make -C "$RUNNER_TEMP/linecost" deps install
      - name: Compare with the base
        env:
          GATE_BUILD: make CC="$CC" CXX="$CXX" CFLAGS="-O2 -g" CXXFLAGS="-O2 -g"
          GATE_RUN: ./prog tests/input.txt
          GATE_PROGRAM: prog
        run: ci/linecost-gate HEAD^
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: linecost
          path: linecost-gate/
