import { collectionPath, unlessMissing } from './api.ts';
import type { Cluster } from './cluster.ts';
import { words, type Args } from './doctor.ts';
import type { Manifest } from './manifests.ts';
import { eventually, must, type RunOptions } from './process.ts';
import { awaitEndpoints, isPodReady } from './traffic.ts';

/** Reads and changes one namespace's objects. A `target` is TYPE/NAME as kubectl spells it, such as "deploy/web". */
export class Namespace {
  readonly cluster: Cluster;
  readonly namespace: string;

  constructor(cluster: Cluster, namespace: string) {
    this.cluster = cluster;
    this.namespace = namespace;
  }

  get context() {
    return this.cluster.context;
  }

  protected async path(target: string, apiVersion?: string, namespace = this.namespace) {
    const [type, name] = target.split('/');
    const collection = collectionPath(await this.cluster.api.resource(type, apiVersion), namespace);
    return name ? `${collection}/${name}` : collection;
  }

  /** The object, or undefined. */
  async get(target: string) {
    return this.cluster.api.request('GET', await this.path(target)).catch(unlessMissing);
  }

  async list(type: string, selector = '') {
    const path = `${await this.path(type)}?labelSelector=${encodeURIComponent(selector)}`;
    return (await this.cluster.api.request('GET', path)).items;
  }

  /** Creates an object, or merges it into the one that is there. A `status` in it is written too. */
  protected async write({ status, ...manifest }: Manifest) {
    const { api } = this.cluster;
    const collection = await this.path(manifest.kind, manifest.apiVersion, manifest.metadata.namespace);
    const written = await api.request('POST', `${collection}?fieldValidation=Strict`, manifest).catch((error) => {
      if (error.code !== 409) throw error;
      return api.request('PATCH', `${collection}/${manifest.metadata.name}`, manifest);
    });
    const path = `${collection}/${written.metadata.name}`;
    if (status) await api.request('PATCH', `${path}/status`, { status });
    return path;
  }

  /** A JSON merge patch: lists are replaced, and null removes a field. */
  async patch(target: string, patch: object) {
    return this.cluster.api.request('PATCH', await this.path(target), patch);
  }

  async setStatus(target: string, status: object) {
    return this.cluster.api.request('PATCH', `${await this.path(target)}/status`, { status });
  }

  async delete(target: string) {
    await this.cluster.api.request('DELETE', await this.path(target), { propagationPolicy: 'Background' });
  }

  kubectl(args: Args, options?: RunOptions) {
    return this.cluster.kubectl(['-n', this.namespace, ...words(args)], options);
  }

  helm(args: Args, options?: RunOptions) {
    return must(['helm', '--kubeconfig', this.cluster.kubeconfig, '-n', this.namespace, ...words(args)], options);
  }

  /** Runs a shell script, or a list of words without a shell. */
  exec(pod: string, command: Args, container?: string) {
    const argv = Array.isArray(command) ? command : ['sh', '-c', command];
    return this.cluster.api.exec(this.namespace, pod, argv, container);
  }

  /** The pods labelled app=NAME, but for those on their way out. */
  async pods(app: string) {
    return (await this.list('pods', `app=${app}`)).filter((pod) => !pod.metadata.deletionTimestamp);
  }

  /** What the kubelet says of an app's first pod. */
  async stats(app: string) {
    const [{ spec, metadata }] = await this.pods(app);
    const { pods } = await this.cluster.api.request('GET', `/api/v1/nodes/${spec.nodeName}/proxy/stats/summary`);
    return pods.find(({ podRef }) => podRef.uid === metadata.uid);
  }

  async podIP(app: string): Promise<string> {
    return (await this.pods(app))[0].status.podIP;
  }

  /** Whether each workload has rolled out, each pod is ready and each Job is complete. */
  async ready(...targets: string[]) {
    const objects = await Promise.all(targets.map((target) => this.get(target)));
    return objects.every((object) => object && isReady(object));
  }

  /** Whether an object, or a type's list, matches as JSON. */
  async shows(target: string, pattern: RegExp | string) {
    return new RegExp(pattern).test(JSON.stringify(await this.get(target)) ?? '');
  }

  /** Whether an event's "REASON MESSAGE" matches. */
  async event(pattern: RegExp | string) {
    return (await this.list('events')).some(({ reason, message }) => new RegExp(pattern).test(`${reason} ${message}`));
  }

  /** Whether a pod can connect. It does so a dozen times, to meet every replica. */
  async reach(host: string, port: number, from = 'client') {
    const script = `for i in $(seq 12); do timeout 3 nc ${host} ${port} -e true || exit 1; done`;
    return (await this.exec(from, script)).status === 0;
  }

  /** Waits until these workloads are ready, and their Services' endpoints say so. */
  async rollout(...targets: string[]) {
    await eventually(() => this.ready(...targets), { what: `${targets.join(', ')} to be ready` });
    await awaitEndpoints(this);
  }

  /** Writes the event that a controller absent from the lab would write. `fields` override the Event's own. */
  async warn(target: string, reason: string, message: string, fields: object = {}) {
    const { apiVersion, kind, metadata } = await this.get(target);
    const now = new Date().toISOString();
    await this.write({
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { generateName: `${metadata.name}.`, namespace: metadata.namespace ?? 'default' },
      involvedObject: { apiVersion, kind, name: metadata.name, namespace: metadata.namespace, uid: metadata.uid },
      source: { component: `${kind.toLowerCase()}-controller` },
      type: 'Warning',
      reason,
      message,
      count: 1,
      firstTimestamp: now,
      lastTimestamp: now,
      ...fields,
    });
  }

  /** Gives a Service or an Ingress the address that a load balancer would. */
  giveAddress(target: string, ip = '192.0.2.10') {
    return this.setStatus(target, { loadBalancer: { ingress: [{ ip }] } });
  }
}

function isReady({ kind, metadata, spec, status }) {
  if (kind === 'Pod') return isPodReady({ status });
  if (kind === 'Job') return status.succeeded > 0;
  if ((status.observedGeneration ?? 0) < metadata.generation) return false;
  if (kind === 'DaemonSet') {
    return [status.numberReady, status.updatedNumberScheduled].every((n = 0) => n === status.desiredNumberScheduled);
  }
  const updated = kind === 'ReplicaSet' ? status.replicas : status.updatedReplicas;
  return [status.replicas, status.readyReplicas, updated].every((n = 0) => n === spec.replicas);
}
