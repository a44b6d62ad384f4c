import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { named, re } from '../rule.ts';
import { untilConnected } from './lib/success.ts';

export const loginRefused: KnownFailure = {
  id: 'log-login-refused',
  title: 'A database refuses the login',
  explanation:
    'The server is reached, and rejects the user or the password. A database keeps the password that its volume was first set up with, whatever the Secret says later.',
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
    ['login failed for user', re`SqlException.{0,80}for user '${named('user')}|mssql`],
    ['NOPERM '],
    ['invalid password', /\bERR invalid password/],
    ['authentication failed', re`mongo|SCRAM-SHA|AuthenticationFailed|SaslAuthenticationException`],
    ['not authorized on ', re`to execute command`],
    ['requires authentication', re`command \w+ requires`],
    ['security_exception', re`unable to authenticate user \[${named('user')}|missing authentication`],
  ],
  repeats: true,
  ...untilConnected,
  advise: ({ user }) => ({
    summary: `The server refuses the login${user ? ` of user ${user}` : ''}`,
    fixes: [byHand("Make the pod's Secret hold the password that the server has, then restart the pod")],
  }),
};
