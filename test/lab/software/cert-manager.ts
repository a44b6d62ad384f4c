import { cpSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { object } from '../manifests.ts';
import { Namespace } from '../namespace.ts';
import { eventually, must } from '../process.ts';
import { applyForGood, oncePerCluster, parseManifests, source } from './install.ts';

const image = { repository: 'lab.test/cert-manager', tag: '1' };
const values = {
  image,
  crds: { enabled: true },
  cainjector: { enabled: false },
  startupapicheck: { enabled: false },
  prometheus: { enabled: false },
  // The controller's health server is part of the command that the lab replaces.
  livenessProbe: { enabled: false },
  securityContext: { runAsUser: 1000 },
  webhook: {
    image,
    extraArgs: ['--webhook'],
    securityContext: { runAsUser: 1000 },
    readinessProbe: { initialDelaySeconds: 0, periodSeconds: 1, timeoutSeconds: 10 },
    livenessProbe: { timeoutSeconds: 10 },
  },
};

async function renderChart() {
  const chart = mkdtempSync(`${tmpdir()}/chart-`);
  try {
    cpSync(source('cert-manager/deploy/charts/cert-manager'), chart, { recursive: true });
    renameSync(`${chart}/Chart.template.yaml`, `${chart}/Chart.yaml`);
    const args = ['template', 'cert-manager', chart, '-n', 'cert-manager', '-f', '-'];
    return parseManifests(await must(['helm', ...args], { input: JSON.stringify(values) }));
  } finally {
    rmSync(chart, { recursive: true });
  }
}

/** cert-manager's controller and webhook from its own chart, in the namespace cert-manager, until the cluster ends. */
export const installCertManager = oncePerCluster(async (cluster) => {
  const home = new Namespace(cluster, 'cert-manager');
  const [objects] = await Promise.all([renderChart(), cluster.loadImage('cert-manager')]);
  const hooks = objects.filter(({ webhooks }) => webhooks);
  const rest = objects.filter(({ webhooks }) => !webhooks);
  await applyForGood(cluster, [object('v1', 'Namespace', 'cert-manager'), ...rest]);
  await home.rollout('deploy/cert-manager', 'deploy/cert-manager-webhook');

  // What its CA injector would do.
  const caBundle = await eventually(async () => (await home.get('secret/cert-manager-webhook-ca')).data['ca.crt']);
  for (const hook of hooks.flatMap(({ webhooks }) => webhooks)) hook.clientConfig.caBundle = caBundle;
  await applyForGood(cluster, hooks);
  const issuer = object('cert-manager.io/v1', 'Issuer', 'trial', { spec: { selfSigned: {} } });
  const path = '/apis/cert-manager.io/v1/namespaces/cert-manager/issuers?dryRun=All';
  await eventually(() => cluster.api.request('POST', path, issuer), { what: "cert-manager's webhook to answer" });
});
