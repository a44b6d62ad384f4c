import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';
import { untilConnected } from './lib/success.ts';

export const databaseMissing: KnownFailure = {
  id: 'log-database-missing',
  title: 'The server has no database of that name',
  explanation:
    "The server is reached, and the database that the client asks for is not on it. The client's setting is wrong, or the database was never created: an image creates one only when its volume is empty.",
  signs: [
    ['does not exist', re`database "${named('database')}" does not exist`],
    ['unknown database', re`unknown database '${named('database')}`],
    ['cannot open database', re`cannot open database "${named('database')}`],
    ['vhost ', re`vhost '?/?${named('database')}'? not found`],
    ['keyspace ', re`keyspace '?${named('database')}'? does not exist`],
  ],
  repeats: true,
  ...untilConnected,
  advise: ({ database = '' }) => ({
    summary: `The server has no database ${database}`,
    fixes: [byHand("Correct the name in the client's settings, or create the database")],
  }),
};
