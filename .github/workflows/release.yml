name: Binaries and wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --out dist
      - name: Install the wheel, and run the demo
        shell: bash
        run: |
          pip install dist/*.whl
          coreflab --db "$RUNNER_TEMP/demo.db" demo
      - uses: actions/upload-artifact@v4
        with:
          name: coreflab-${{ matrix.target }}
          path: |
            dist/*.whl
            target/${{ matrix.target }}/release/coreflab
            target/${{ matrix.target }}/release/coreflab.exe
