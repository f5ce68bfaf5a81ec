# A tag such as v0.2.0 builds every platform, publishes the npm packages and makes a release.
# Each npm package must name this workflow as its trusted publisher.
# The variables NPM_PACKAGE and NPM_REGISTRY are optional.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  CODEXA_BUILD_NPM_PACKAGE: ${{ vars.NPM_PACKAGE || 'codexa-shell' }}

defaults:
  run:
    shell: bash

jobs:
  registry:
    runs-on: ubuntu-latest
    outputs:
      url: ${{ steps.find.outputs.url }}
    steps:
      - id: find
        env:
          CHOSEN: ${{ vars.NPM_REGISTRY }}
        run: echo "url=${CHOSEN:-$(npm config get registry)}" >> "$GITHUB_OUTPUT"

  build:
    needs: registry
    strategy:
      matrix:
        include:
          # A binary needs the glibc that it was built on, which is 2.28 in this image.
          - { platform: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, image: "almalinux:8" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, image: "almalinux:8" }
          # Intel runners are being retired, so this one is cross-compiled, and checked under Rosetta.
          - { platform: darwin-x64, runner: macos-15, target: x86_64-apple-darwin }
          - { platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: win32-x64, runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.image }}
    env:
      CODEXA_BUILD_NPM_REGISTRY: ${{ needs.registry.outputs.url }}
      BINARY: target/${{ matrix.target }}/release/codexa${{ matrix.suffix }}
    steps:
      - name: Install a C compiler and rustup in the container
        if: matrix.image
        run: |
          dnf install -y gcc git-core
          curl --proto '=https' --tlsv1.2 -fsS https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --target ${{ matrix.target }}
      - run: cargo +1.95 build --locked --release --target ${{ matrix.target }}
      - name: Check that the binary runs and has the tag's version
        run: test "$("$BINARY" --version)" = "codexa ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.BINARY }}
          if-no-files-found: error

  publish:
    needs: [registry, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
      id-token: write
    env:
      CODEXA_BUILD_REPOSITORY: git+${{ github.server_url }}/${{ github.repository }}.git
      PRERELEASE: ${{ contains(github.ref_name, '-') }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          # Trusted publishing needs npm 11.5.1, which Node.js 22 does not have.
          node-version: 24
          registry-url: ${{ needs.registry.outputs.url }}
      - uses: actions/download-artifact@v7
        with:
          path: target/binaries
      - name: Pack
        run: |
          mkdir target/archives
          pairs=()
          for binary in target/binaries/*/codexa*; do
            folder=$(dirname "$binary")
            platform=$(basename "$folder")
            pairs+=("$platform=$binary")
            chmod +x "$binary"
            cp -R README.md LICENSE completions man "$folder/"
            tar -czf "target/archives/codexa-$platform.tar.gz" -C "$folder" .
          done
          packaging/pack target/npm "${pairs[@]}" > target/packed
          (cd target/archives && sha256sum -- *.tar.gz > SHA256SUMS)
      - name: Publish to npm, the main package last
        working-directory: target/npm
        run: xargs ../../packaging/publish < ../packed
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if gh release view "$GITHUB_REF_NAME" > /dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" --clobber target/archives/*
          else
            gh release create "$GITHUB_REF_NAME" --generate-notes --prerelease="$PRERELEASE" target/archives/*
          fi
