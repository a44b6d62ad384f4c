import unit from './ava.config.js';

export default {
  ...unit,
  files: ['test/cluster/**/*.test.ts'],
  // The files share one cluster, and some tests break all of it.
  concurrency: 1,
  timeout: '6m',
};
