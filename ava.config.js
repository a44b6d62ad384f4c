export default {
  files: ['test/**/*.test.ts', '!test/cluster/**', '!test/install/**', '!test/browser/**'],
  extensions: { ts: 'module' },
  // Node's own reading of TypeScript, where it has one, starts a test file in a third of the time.
  nodeArguments: process.features.typescript ? [] : ['--import=tsx'],
  workerThreads: false,
  timeout: '2m',
};
