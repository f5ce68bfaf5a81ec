# A tag such as v0.1.0 builds every platform, publishes the npm packages and makes a release.
# It needs the secret NPM_TOKEN. The variables NPM_PACKAGE and NPM_REGISTRY are optional.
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
          # The oldest Ubuntu on offer, since a binary needs the glibc that it was built on.
          - { platform: linux-x64, runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { platform: darwin-x64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: win32-x64, runner: windows-2022, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      CODEXA_BUILD_NPM_REGISTRY: ${{ needs.registry.outputs.url }}
      BINARY: target/${{ matrix.target }}/release/codexa${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --target ${{ matrix.target }}
      - run: cargo +1.95 build --locked --release --target ${{ matrix.target }}
      - name: Check that the binary runs and has the tag's version
        run: test "$("$BINARY" --version)" = "codexa ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.BINARY }}
          if-no-files-found: error

  publish:
    needs: [registry, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      PRERELEASE: ${{ contains(github.ref_name, '-') }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          registry-url: ${{ needs.registry.outputs.url }}
      - uses: actions/download-artifact@v5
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
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
          TAG: ${{ env.PRERELEASE == 'true' && 'next' || 'latest' }}
        run: xargs -I {} npm publish --access public --tag "$TAG" ./target/npm/{} < target/packed
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes --prerelease="$PRERELEASE" target/archives/*
