// Words, durations and shell quoting.
export * from './nearest.ts';
export * from './printable.ts';
export * from './shell.ts';
export * from './time.ts';
export * from './user-error.ts';
export * from './words.ts';
export * from './whole-word.ts';
export * from './clean.ts';
export * from './log-line.ts';
export * from './log-record.ts';
export * from './variants.ts';
export * from './amounts.ts';
