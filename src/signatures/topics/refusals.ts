import { byHand } from '../../actions/index.ts';
import { re } from '../lib/patterns.ts';
import type { ErrorSignature } from '../signature.ts';

// What a server that is reached says when it will not do the work, and what pools and servers say of themselves.

const FIND_LOCKS =
  'In MySQL, SHOW PROCESSLIST shows who waits and who holds; in PostgreSQL, pg_stat_activity with pg_blocking_pids()';
const ANSWER = { stage: 'answer', repeats: true } as const;

export const serverReadOnly: ErrorSignature = {
  id: 'log-server-read-only',
  title: 'A database refuses writes, because it is read-only',
  explanation:
    'The client writes to a replica, as after a failover, or the server was set to read-only by hand or for lack of space. Reads still work, so probes pass.',
  ...ANSWER,
  signs: [
    ['read-only option'],
    ['in a read-only transaction', re`can ?not|error|exception`],
    ['against a read only replica'],
    ['NotWritablePrimary'],
    ['not primary', re`mongo`],
    ['database is read-only'],
    ['a readonly database'],
    ['index read-only'],
  ],
  advise: () => ({
    summary: 'The server is read-only, and refuses writes',
    fixes: [
      byHand(
        'Send writes to the primary, or make this server writable again',
        'If it is a replica, as after a failover, point the Service or the client at the primary. Never make a replica writable',
        'If it is the primary, undo what made it read-only: read_only in MySQL, default_transaction_read_only in PostgreSQL, replicaof in Redis',
      ),
    ],
  }),
};

const NAME = String.raw`["'\x60]?(?<missing>[\w.$]{1,128})`;

export const schemaMismatch: ErrorSignature = {
  id: 'log-schema-mismatch',
  title: 'A query names a column or a table that the database lacks',
  explanation:
    'The code and the schema are of different versions: a migration has not run, or has renamed or dropped what the running code still uses.',
  ...ANSWER,
  signs: [
    ['unknown column', re`unknown (?<what>column) ${NAME}`],
    [
      'does not exist',
      re`\b(?<what>column|relation|table) ${NAME}["'\x60]?(?: of relation \S+)? does not exist(?!, skipping)`,
    ],
    ["doesn't exist", re`(?<what>table) ${NAME}' doesn`],
    ['no such ', re`no such (?<what>table|column): ${NAME}`],
    ['invalid column name', re`(?<what>column) name ${NAME}`],
    ['invalid object name', re`object name ${NAME}`],
  ],
  identity: ['missing'],
  advise({ what = 'table', missing = '' }) {
    const thing = `${what.toLowerCase().replace('relation', 'table')} ${missing}`;
    return {
      summary: `The database has no ${thing}`,
      fixes: [
        byHand(
          `Bring the schema and the code to the same version: run the migration that adds ${thing}, or undo the one that removed it`,
        ),
      ],
    };
  },
};

export const lockHeld: ErrorSignature = {
  id: 'log-lock-held',
  title: 'Queries wait for a lock until they time out',
  explanation:
    'Another session holds a lock on a table or on rows: a migration, a backup, or a transaction that was left open.',
  ...ANSWER,
  signs: [
    ['lock wait timeout exceeded'],
    ['due to lock timeout'],
    ['could not obtain lock on'],
    ['lock request time out'],
    ['database is locked'],
    ['waiting for table metadata lock'],
  ],
  advise: () => ({
    summary: 'Another session holds a lock in the database, and queries time out on it',
    fixes: [byHand('End the session that holds the lock', FIND_LOCKS)],
  }),
};

export const poolUsedUp: ErrorSignature = {
  id: 'log-pool-exhausted',
  title: "A client's pool of connections is used up",
  explanation:
    'Every connection of the pool is in use, so new work waits and times out. Its queries are stuck on a lock or are slow, or the code does not give connections back.',
  ...ANSWER,
  signs: [
    // With none open, it cannot connect at all.
    ['connection is not available', re`total=(?<size>[1-9]\d*), active=[1-9]`],
    ['QueuePool limit', re`size (?<size>\d+)`],
    ['pool exhausted'],
    ['connection pool timeout'],
    ['pool has been exhausted'],
    ['a new connection from the connection pool'],
    ['a connection from the pool', re`obtain`],
    ['the pool is probably full'],
    ['timeout waiting for connection from pool'],
    ['timeout waiting for idle object'],
    ['pool timed out while waiting'],
  ],
  identity: [],
  advise: ({ size }) => ({
    summary: `Its pool of ${size ? `${size} ` : ''}connections is used up`,
    fixes: [
      byHand(
        'Free the connections: end the session whose lock they wait for, or the slow queries that hold them',
        FIND_LOCKS,
        'If the server shows them as idle, the code leaks them: a restart helps for a while. A larger pool only fills later',
      ),
    ],
  }),
};

export const serverAlarm: ErrorSignature = {
  id: 'log-server-alarm',
  title: 'A broker blocks its publishers, because of an alarm',
  explanation:
    'RabbitMQ stops reading from publishers while its memory is above its watermark or its disk is nearly full. They hang, and get no error.',
  stage: 'own',
  lasts: true,
  signs: [['resource limit alarm set', re`(?<resource>memory|disk) resource`]],
  recovery: [['resource limit alarm cleared', re`(?<resource>memory|disk) resource`]],
  advise: ({ resource = 'memory' }) => ({
    summary: `Its ${resource} alarm is set, so publishers are blocked`,
    fixes: [
      resource === 'disk'
        ? byHand('Free space on its volume, or grow it, until more than disk_free_limit is left')
        : byHand(
            'Let consumers empty its queues, or raise vm_memory_high_watermark together with its memory limit',
            'rabbitmqctl status shows the watermark, and what uses the memory',
          ),
    ],
  }),
};
