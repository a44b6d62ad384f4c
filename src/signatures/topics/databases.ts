import { byHand } from '../../actions/index.ts';
import { capitalised } from '../../text/index.ts';
import { named, re } from '../lib/patterns.ts';
import { peerAddress, testableAddress, withPeer } from '../lib/peer.ts';
import { untilConnected } from '../lib/success.ts';
import type { ErrorSignature } from '../signature.ts';

export const loginRefused: ErrorSignature = {
  id: 'log-login-refused',
  title: 'A database refuses the login',
  explanation:
    'The server is reached, and rejects the user or the password. A database keeps the password that its volume was first set up with, whatever the Secret says later.',
  stage: 'login',
  signs: [
    ['password authentication failed', re`for user "${named('user')}`],
    ['access denied for user', re`for user '${named('user')}`],
    ['WRONGPASS'],
    ['NOAUTH authentication required'],
    ['ACCESS_REFUSED', re`login was refused|access to vhost`],
    ['username or password not allowed'],
    ['no password supplied'],
    ['does not exist', re`(?:FATAL|pq|error):? +role "${named('user')}" does not exist`],
    ['not permitted to log in', re`role "${named('user')}`],
    ['permission denied for ', re`denied for (?:table|schema|database|relation|sequence)`],
    ['command denied to user', re`to user '${named('user')}`],
    [
      'login failed for user',
      re`(?:Sql(?:Server)?Exception|mssql|SQLSTATE|ODBC|TinyTds|ConnectionError|18456).{0,200}for user '${named('user')}`,
    ],
    ['NOAUTH HELLO'],
    ['authentication failure', re`redis|rabbit|amqp|kafka|mongo`],
    ['authentication required', re`redis.{0,80}authentication required`],
    ['invalid username-password pair'],
    ['without any password configured'],
    ['no password is set', re`sent AUTH`],
    ['SASL authentication', re`SASL authentication (?:failed|error)`],
    ['SASL_AUTHENTICATION_FAILED'],
    ['password must be a string', re`SASL: SCRAM`],
    ['authorization violation'],
    ['AUTHORIZATION_VIOLATION'],
    ['permissions violation for'],
    ['AuthorizationException', re`(?:Topic|Group|Cluster)AuthorizationException`],
    ['authorization failed', re`(?:topic|group|cluster) authorization failed|not authorized to access`],
    ['_AUTHORIZATION_FAILED'],
    ['ACCESS-REFUSED', re`login was refused|access to vhost`],
    ['AuthenticationFailure', re`Bunny::|RabbitMQ\.Client|rabbitmq\.client`],
    ['P1000', re`credentials for .?${named('user')}`],
    ['ORA-01017'],
    ['ORA-28000'],
    ['not allowed to connect to this', re`(?<unadmitted>Host) '`],
    ['no pg_hba.conf entry', re`(?<unadmitted>entry) for host "[^"]*", user "${named('user')}`],
    ['bad auth', re`mongo|Atlas|authentication failed`],
    ['is not authorized to access', re`Mongo::Auth`],
    ['unable to authenticate', re`using (?:sasl protocol )?mechanism`],
    ['NOPERM '],
    ['invalid password', /\bERR invalid password/],
    ['authentication failed', re`mongo|SCRAM-SHA|AuthenticationFailed|SaslAuthenticationException|kafka|Bunny::|amqp`],
    ['not authorized on ', re`to execute command`],
    ['requires authentication', re`command \w+ requires`],
    ['security_exception', re`unable to authenticate user \[${named('user')}|missing authentication`],
  ],
  repeats: true,
  ...untilConnected,
  advise: ({ user, unadmitted }) => ({
    summary: `The server refuses the login${user ? ` of user ${user}` : ''}${unadmitted ? ", since no account or rule admits this client's address" : ''}`,
    fixes: [
      unadmitted
        ? byHand(
            "Admit that user from the pods' address range: in MySQL with an account for it, in PostgreSQL in pg_hba.conf",
          )
        : byHand("Make the pod's Secret hold the password that the server has, then restart the pod"),
    ],
  }),
};

export const databaseMissing: ErrorSignature = {
  id: 'log-database-missing',
  title: 'The server has no database of that name',
  explanation:
    "The server is reached, and the database that the client asks for is not on it. The client's setting is wrong, or the database was never created: an image creates one only when its volume is empty.",
  stage: 'database',
  signs: [
    ['does not exist', re`database "${named('database')}" does not exist(?!, skipping)`],
    ['unknown database', re`unknown database '${named('database')}`],
    ['cannot open database', re`cannot open database "${named('database')}`],
    ['vhost ', re`vhost '?/?${named('database')}'? not found`],
    ['no such database', re`no such database: ${named('database')}`],
    ['does not exist', re`database [\x60']${named('database')}[\x60'] does not exist`],
    ['no access to this vhost'],
    ['keyspace ', re`keyspace '?${named('database')}'? does not exist`],
  ],
  repeats: true,
  ...untilConnected,
  advise: ({ database = '' }) => ({
    summary: `The server has no database ${database}`,
    fixes: [byHand("Correct the name in the client's settings, or create the database")],
  }),
};

const REMEDIES: Partial<Record<string, string>> = {
  connections: "Make the clients' pools smaller, or let the server take more connections",
  memory: 'Give the server more memory, or let it evict keys',
  disk: "Free space on the server's volume, or grow it",
};

export const serverAtLimit: ErrorSignature = {
  id: 'log-server-at-limit',
  title: 'A database or a cache is at its limit',
  explanation:
    'The server is up, and turns work away because its connections, its memory or its disk are used up. Each replica of a client has a pool of its own, so scaling the clients up often causes it.',
  stage: 'limit',
  signs: [
    ['too many clients'],
    ['remaining connection slots'],
    ['too many connections', re`too many connections(?! from)`],
    ['max_user_connections'],
    ['max_client_conn', re`no more|exceeded|reached`],
    ['connection limit', re`connection limit (?:\(\d+\) )?(?:is reached|exceeded|reached)`],
    ['no more connections allowed'],
    ['max number of clients reached'],
    ['too many open connections'],
    ['maximum connections exceeded'],
    ['command not allowed when used memory', /(?<memory>OOM)/],
    ['out of memory storing object', /(?<memory>memory)/],
    ['circuit_breaking_exception', /(?<memory>circuit)/],
    ['low on memory', /(?<memory>block)/i],
    ['MISCONF ', /(?<disk>persist|AOF)/],
    ['flood-stage watermark', /(?<disk>flood)/],
    ['could not extend file', /(?<disk>No space)/],
  ],
  refine: ({ memory, disk }) => ({ limit: memory ? 'memory' : disk ? 'disk' : 'connections' }),
  repeats: true,
  advise: ({ limit = '' }) => ({
    summary: `The server has run out of ${limit === 'disk' ? 'disk space' : limit}`,
    fixes: [byHand(REMEDIES[limit] ?? '')],
  }),
};

export const serverNotServing: ErrorSignature = {
  id: 'log-server-not-serving',
  title: 'A server takes connections, but is starting, recovering or shutting down',
  explanation:
    'The server is reached, and answers that it cannot serve yet. That passes by itself after a start. If it lasts, the server restarts again and again, or its recovery is slow or stuck.',
  stage: 'answer',
  signs: [
    [
      'the database system is',
      re`system is (?<state>starting up|shutting down|in recovery mode|not (?:yet )?accepting connections)`,
    ],
    ['is loading the dataset', re`(?<state>loading the dataset)`],
    ['server shutdown in progress', re`(?<state>shutdown in progress)`],
    ['is being recovered', re`Database '.{1,128}' is (?<state>being recovered)`],
  ],
  refine: ({ state }, text) => withPeer({ state }, text),
  identity: ['host'],
  repeats: true,
  ...untilConnected,
  advise: (names) => ({
    summary: `${capitalised(peerAddress(names))} is not ready to serve: ${names.state ?? ''}`,
    fixes: [byHand('Wait until it has started. If that lasts, read its own log for a restart or a slow recovery')],
    dials: testableAddress(names),
  }),
};
