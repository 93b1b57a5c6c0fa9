# One `aalab run`, spread over a matrix of jobs. The merged report is the artifact `report`.
name: Sharded run

on:
  workflow_dispatch:
    inputs:
      arguments:
        description: Arguments of `aalab run`, split at spaces
        default: --spp 1,4,16 --seeds 4

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # Parts merge only if one build made them all.
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: aalab
          path: target/dist/*.tar.gz

  part:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4, 5, 6, 7, 8]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: aalab
      - run: mkdir aalab && tar -xzf aalab-*.tar.gz -C aalab --strip-components 1
      # Status 1 is a failed verdict, which is for the merge to report.
      - name: Render this part
        env:
          ARGUMENTS: ${{ inputs.arguments }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          read -ra arguments <<<"$ARGUMENTS"
          aalab/bin/aalab run "${arguments[@]}" --shard "$SHARD" --out part || test $? = 1
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.shard }}
          path: part
          include-hidden-files: true

  merge:
    needs: part
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v5
      - run: tar -xzf aalab/aalab-*.tar.gz -C aalab --strip-components 1
      - run: aalab/bin/aalab merge part-* --out report
      - if: ${{ !cancelled() }}
        run: cat report/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: report
          # .aalab lists the files that aalab wrote. Without it, `aalab report` replaces none.
          include-hidden-files: true
