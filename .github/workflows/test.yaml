# The lab needs cgroup v1, which GitHub's runners lack. They run the scenarios that kind can; .ci/run has the rest.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - run: npm ci && npm test
      - run: npm run package && npm run test:install

  scenarios:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - run: npm ci && npm run package
      - run: test/lab/kind-up "$RUNNER_TEMP/kubeconfig"
      - run: LAB_KUBECONFIG="$RUNNER_TEMP/kubeconfig" npm run test:cluster:any
