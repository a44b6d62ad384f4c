import unit from './ava.config.js';

// Only the full run has the shop's incidents. They go first, so that what CI cannot see shows early.
const FIRST = /\/shop\.test\.ts$/;

export default {
  ...unit,
  files: ['test/cluster/**/*.test.ts'],
  // The files share one cluster, and some tests break all of it.
  concurrency: 1,
  sortTestFiles: (a, b) => FIRST.test(b) - FIRST.test(a) || a.localeCompare(b),
  timeout: '6m',
};
