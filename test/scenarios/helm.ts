import { binding, chart, fixAsAdministrator, impersonation, killHelm, realTiller, tiller } from '../lab/helm.ts';
import { app, busybox, object, run, type Scenarios, type Stage } from '../lab/index.ts';

const settings = (version: string) => object('v1', 'ConfigMap', 'settings', { data: { version } });
const hook = (event: string, script: string) =>
  app('migrate', {
    kind: 'Job',
    run: script,
    spec: { backoffLimit: 0 },
    metadata: { annotations: { 'helm.sh/hook': event } },
  });
/** Helm waits for it, and nothing is wrong with it. */
const slowHook = (event: string) => hook(event, 'exec sleep 1d');
const hookRuns = (s: Stage) => () => s.shows('pods', '"phase":"Running"');

async function succeeds(command: Promise<unknown>) {
  return command.then(
    () => true,
    () => false,
  );
}

const upgrades = (s: Stage, env = {}) =>
  succeeds(s.helm(['upgrade', '--install', 'shop', chart(s, settings('3'))], { env }));

async function may(s: Stage, account: string, ...right: string[]) {
  const as = `--as=system:serviceaccount:${s.namespace}:${account}`;
  const kubectl = ['kubectl', '--kubeconfig', s.kubeconfig, '-n', s.namespace];
  return (await run([...kubectl, 'auth', 'can-i', ...right, as])).status === 0;
}

const { account, rights, deployment, service } = tiller();
const inConfigMaps = { HELM_DRIVER: 'configmap' };

export default {
  'a tiller that works': {
    objects: realTiller(),
    run: 'tiller --hold 1s',
    notes: ['tiller-open Deployment/tiller-deploy'],
    check(t, { report }) {
      t.deepEqual(
        report.path.map(({ label, status }) => `${label} ${status}`),
        [
          'Tiller ok',
          'TCP check ok',
          'Port-forward ok',
          'gRPC call ok',
          'Your rights ok',
          "Tiller's rights ok",
          'Releases ok',
        ],
      );
      t.regex(report.path[3].text, /it is 2\.17\.0$/);
    },
  },
  'a tiller that ends silent connections itself': {
    objects: [account, rights, tiller({ run: 'exec nc -ll -p 44134 -e sleep 1' }).deployment, service],
    run: 'helm --hold 5s',
    check: (t, { report }) => t.regex(report.path[2].text, /closed it in good order/),
  },
  'a tiller without its service account': {
    objects: [rights, deployment, service],
    settled: (s) => s.event('FailedCreate'),
    run: 'helm --hold 1s',
    finds: ['* */tiller*'],
    says: [/service ?account/i, 'Helm 2 finds no ready tiller'],
    works: (s) => s.ready('deploy/tiller-deploy'),
  },
  'a tiller that answers nc and refuses port-forwards': {
    objects: [
      account,
      rights,
      service,
      tiller({
        container: {
          name: 'tiller',
          ports: [{ name: 'tiller', containerPort: 44134 }],
          env: [{ name: 'POD_IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } }],
          command: ['sh', '-c', 'at=${0#--listen=}; exec httpd -f -p "${at#:}" -h /www'],
          args: ['--listen=$(POD_IP):44134'],
        },
      }).deployment,
    ],
    run: 'helm --hold 1s',
    finds: ['tiller-forward-refused Deployment/tiller-deploy'],
    says: ['port-forward', 'nc to the Service'],
    async works(s) {
      const [pod] = await s.pods('helm');
      return (await s.exec(pod.metadata.name, 'nc 127.0.0.1 44134 -e true')).status === 0;
    },
  },
  'a tiller without rights': {
    objects: [tiller({ pod: {} }).deployment, service],
    run: 'helm --hold 1s',
    finds: ['tiller-forbidden Deployment/tiller-deploy'],
    says: ['configmaps'],
    works: async (s) =>
      may(s, (await s.get('deploy/tiller-deploy')).spec.template.spec.serviceAccountName ?? 'default', 'list', 'cm'),
  },
  'an upgrade that was killed': {
    async setup(s) {
      await s.helm(['install', 'shop', chart(s, settings('1')), '--set', 'password=not-to-be-printed']);
      await killHelm(s, ['upgrade', 'shop', chart(s, settings('2'), slowHook('pre-upgrade'))], hookRuns(s));
    },
    run: 'helm shop',
    finds: ['helm-release-stuck HelmRelease/shop'],
    says: ['pending-upgrade', 'rollback shop 1', /pre-upgrade hook Job \S+migrate/],
    async check(t, { stdout }, s) {
      t.false(stdout.includes('not-to-be-printed'));
      const early = await s.doctor('helm --grace 10m');
      t.like(early, { status: 0 });
      t.like(early.report.findings, [{ id: 'helm-release-stuck', severity: 'info' }]);
    },
    works: upgrades,
  },
  'a first install that was killed': {
    setup: (s) => killHelm(s, ['install', 'shop', chart(s, settings('1'), slowHook('post-install'))], hookRuns(s)),
    finds: ['helm-release-stuck HelmRelease/shop'],
    says: ['pending-install', 'uninstall shop'],
    works: upgrades,
  },
  'an uninstall that hangs in a hook': {
    async setup(s) {
      await s.helm(['install', 'shop', chart(s, settings('1'), slowHook('pre-delete'))]);
      await killHelm(s, ['uninstall', 'shop'], hookRuns(s));
    },
    run: 'helm',
    finds: ['helm-release-stuck HelmRelease/shop'],
    says: ['uninstalling', '--no-hooks'],
    works: upgrades,
  },
  'a killed upgrade that is kept in ConfigMaps': {
    async setup(s) {
      await s.helm(['install', 'shop', chart(s, settings('1'))], { env: inConfigMaps });
      await killHelm(s, ['upgrade', 'shop', chart(s, slowHook('pre-upgrade'))], hookRuns(s), inConfigMaps);
    },
    run: 'helm',
    finds: ['helm-release-stuck HelmRelease/shop'],
    works: (s) => upgrades(s, inConfigMaps),
  },
  'a wait on an image that is not there': {
    setup: (s) =>
      killHelm(s, ['install', 'shop', chart(s, app('web', { image: `${busybox}7` })), '--wait'], () =>
        s.event('not found'),
      ),
    run: 'helm',
    finds: ['* Deployment/web'],
    says: ['Helm release shop is pending-install', 'uninstall shop'],
  },
  'an upgrade that the API server refused': {
    async setup(s) {
      await s.helm(['install', 'shop', chart(s, settings('1'))]);
      const labelled = { ...settings('2'), metadata: { name: 'settings', labels: { owner: '{{ .Values.owner }}' } } };
      await succeeds(s.helm(['upgrade', 'shop', chart(s, labelled), '--set', 'owner=not to be printed']));
    },
    run: 'helm',
    finds: ['helm-release-failed HelmRelease/shop'],
    says: ['metadata.labels', 'rollback shop 1'],
    check: (t, { stdout }) => t.false(stdout.includes('not to be printed')),
    works: (s) => s.shows('secret/sh.helm.release.v1.shop.v3', '"status":"deployed"'),
  },
  'an installer that waits for a pod that cannot start': {
    objects: [
      app('installer', { run: "echo 'TASK [common : Deploy minio] ******'; exec sleep 1d" }),
      app('minio', { image: `${busybox}7` }),
    ],
    settled: async (s) => (await s.event('not found')) && s.ready('deploy/installer'),
    finds: ['* Deployment/minio'],
    says: ['its step "Deploy minio" has no result'],
  },
  'a caller who may not port-forward': {
    objects: [account, rights, deployment, service, object('v1', 'ServiceAccount', 'ci'), binding('ci', 'view')],
    run: (s) => `helm --hold 1s --as system:serviceaccount:${s.namespace}:ci`,
    rights: [impersonation],
    finds: ['tiller-caller-forbidden Cluster/*'],
    says: ['create pods/portforward'],
    repair: (s) => fixAsAdministrator(s, `helm --hold 1s --as system:serviceaccount:${s.namespace}:ci`),
    works: (s) => may(s, 'ci', 'create', 'pods', '--subresource=portforward'),
  },
} satisfies Scenarios;
