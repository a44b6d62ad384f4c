// Wording, quoting and masking.
export * from './credentials.ts';
export * from './nearest.ts';
export * from './printable.ts';
export * from './shell.ts';
export * from './time.ts';
export * from './user-error.ts';
export * from './words.ts';
export * from './whole-word.ts';
export * from './harmless.ts';
export * from './secret-values.ts';
