# A tag vX.Y.Z publishes an archive per platform, and makes this repository a krew index for them.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - run: npm ci && npm test

  # The binary embeds the Node that builds it, so each platform has a runner of its own.
  build:
    needs: test
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - run: npm ci && npm run package
      - name: Diagnose the demo with the binary
        run: release/kubectl-doctor -f demo/shop.snapshot --fail-on never
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: release/*.tar.gz
          if-no-files-found: error

  publish:
    needs: [test, build]
    # One platform that fails to build does not hold back the others.
    if: ${{ !cancelled() && needs.test.result == 'success' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - uses: actions/download-artifact@v5
        with: { path: release, merge-multiple: true }
      - name: Write the manifest and the checksums
        run: |
          npm ci
          npm pack --pack-destination release
          node scripts/publish-manifest.js "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" >release/doctor.yaml
          cp dist/sbom.cdx.json dist/THIRD-PARTY-LICENSES release/
          cd release
          sha256sum -- *.tar.gz *.tgz >SHA256SUMS
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" release/* --verify-tag --generate-notes
      # krew reads plugins/ on an index's default branch.
      - name: Publish the index
        env:
          BRANCH: ${{ github.event.repository.default_branch }}
        run: |
          git fetch origin "$BRANCH"
          git switch --detach FETCH_HEAD
          install -D -m 644 release/doctor.yaml plugins/doctor.yaml
          git add plugins/doctor.yaml
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit -m "List $GITHUB_REF_NAME in the krew index"
          git push origin "HEAD:refs/heads/$BRANCH"
