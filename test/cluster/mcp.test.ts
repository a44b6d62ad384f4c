import test from 'ava';
import { doctorCommand } from '../lab/doctor.ts';
import { app, eventually, openStage, service } from '../lab/index.ts';
import { run } from '../lab/process.ts';
import { userWith } from '../lab/users.ts';
import { mcpClient } from '../support/mcp.ts';

test("an assistant finds a fault through the SDK's client, its fix works, and no tool writes or runs anything", async (t) => {
  const s = await openStage(t);
  await s.apply(app('web'), service('web', { ports: [{ port: 80, targetPort: 8000 }] }));
  await s.rollout('deploy/web');
  const rules = [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }];
  const { username, kubeconfig } = await userWith(s, [], { rules });
  const { call } = await mcpClient(t, [...doctorCommand(), 'mcp', '--grace', '0s'], { KUBECONFIG: kubeconfig });
  const { namespace } = s;
  const errors = ({ data }) => data.findings.filter(({ severity }) => severity === 'error');

  const [sweep, tcp, changes, logs] = await Promise.all([
    call('diagnose', { namespace }),
    call('tcp', { namespace, host: 'web', port: 80 }),
    call('changes', { namespace, object: 'deploy/web' }),
    call('logs', { namespace, object: 'deploy/web' }),
  ]);
  t.deepEqual(
    [sweep, tcp].flatMap(errors).map(({ id }) => id),
    Array(2).fill('service-target-port-closed'),
  );
  t.true(changes.data.changes.some(({ object }) => object.name === 'web'));
  t.regex(logs.data.title, /^Log of Deployment/);

  const requests = await eventually(() => {
    const own = s.cluster.auditLog().filter(({ user }) => user.username === username);
    return own.some(({ objectRef }) => objectRef?.subresource === 'log') && own;
  });
  const isRead = ({ verb, objectRef }) =>
    objectRef?.subresource !== 'exec' &&
    (['get', 'list'].includes(verb) || /reviews$/.test(objectRef.resource) || objectRef.subresource === 'portforward');
  t.deepEqual(
    requests.filter((request) => !isRead(request)),
    [],
  );

  for (const command of errors(tcp)[0].fixes[0].commands) await run(command, { env: { KUBECONFIG: kubeconfig } });
  await eventually(async () => errors(await call('diagnose', { namespace, object: 'svc/web' })).length === 0);
});
