import { readFileSync } from 'node:fs';
import { unlessMissing } from './api.ts';
import { mainCluster, uniqueName, type Cluster } from './cluster.ts';
import { doctor, words, type Args } from './doctor.ts';
import { busybox, object, type Manifest } from './manifests.ts';
import { Namespace } from './namespace.ts';
import type { RunOptions } from './process.ts';

const recipes = readFileSync(new URL('shell/images.sh', import.meta.url), 'utf8').match(/(?<=^fill_)[\w-]+/gm) ?? [];
const onDemand = recipes.filter((name) => !['busybox', 'pause', 'coredns'].includes(name));
const onDemandImage = new RegExp(`(?<=lab\\.test/)(${onDemand.join('|')})(?=:1")`, 'g');

/** How many stages use each object outside their namespace, by its URL. The last one deletes it. */
const users = new Map<string, number>();

/** A namespace made for one test, which undoes on `close` whatever the test did through it. */
export class Stage extends Namespace {
  /** The same namespace on other clusters, by context. */
  readonly peers: Record<string, Stage> = {};
  #undo: (() => unknown)[] = [];

  /** The name says nothing of the test, so that no pattern can match it by chance. */
  static async open(cluster = mainCluster(), name = uniqueName('test')) {
    const stage = new Stage(cluster, name);
    await stage.apply(object('v1', 'Namespace', name), object('v1', 'ServiceAccount', 'default'));
    stage.defer(() => stage.#stopWorkloads());
    return stage;
  }

  /** A further namespace, closed with this one. */
  async another(name = uniqueName('test'), cluster: Cluster = this.cluster) {
    const stage = await Stage.open(cluster, name);
    this.defer(() => stage.close());
    return stage;
  }

  /** A namespace that is there already, such as kube-system. */
  in(namespace: string) {
    return new Namespace(this.cluster, namespace);
  }

  async apply(...manifests: Manifest[]) {
    for (const image of JSON.stringify(manifests).match(onDemandImage) ?? []) await this.cluster.loadImage(image);
    for (const manifest of manifests) {
      const path = await this.write(manifest);
      // A CRD stays: other tests may have objects of its kind.
      const stays = manifest.kind === 'CustomResourceDefinition';
      if (!stays && !path.includes(`/namespaces/${this.namespace}/`)) this.#deleteOnClose(path);
      if (manifest.metadata.finalizers) this.defer(() => this.#release(path));
    }
  }

  override async patch(target: string, patch: { metadata?: Record<string, unknown>; [field: string]: unknown }) {
    if (patch.metadata?.finalizers) this.defer(async () => this.#release(await this.path(target)));
    return super.patch(target, patch);
  }

  /** Deleting the namespace would too, but only after several seconds in which its pods use the CPU. */
  async #stopWorkloads() {
    for (const type of ['deployments', 'statefulsets', 'daemonsets', 'replicasets', 'jobs', 'pods']) {
      await this.cluster.api.request('DELETE', await this.path(type), { propagationPolicy: 'Background' });
    }
  }

  #deleteOnClose(path: string) {
    const url = this.cluster.api.server + path;
    users.set(url, (users.get(url) ?? 0) + 1);
    this.defer(async () => {
      users.set(url, (users.get(url) ?? 1) - 1);
      if (!users.get(url)) await this.cluster.api.request('DELETE', path).catch(unlessMissing);
    });
  }

  #release(path: string) {
    return this.cluster.api.request('PATCH', path, { metadata: { finalizers: null } }).catch(unlessMissing);
  }

  /** Adds a rule, such as "FORWARD -d 10.244.1.5 -j DROP", on every node or on some. Gives a way to remove it early. */
  async iptables(rule: Args, { nodes = this.cluster.nodes, table = 'filter' } = {}) {
    const change = (verb) =>
      Promise.all(
        nodes.map((node) => this.cluster.onNode(node, ['iptables', '-w', '-t', table, verb, ...words(rule)])),
      );
    await change('-I');
    let removal;
    const remove = () => (removal ??= change('-D'));
    this.defer(remove);
    return remove;
  }

  /** Drops one app's packets to another, as a network plugin that enforces policy would. */
  async drop(from: string, to: string) {
    return this.iptables(`FORWARD -s ${await this.podIP(from)} -d ${await this.podIP(to)} -j DROP`);
  }

  /** An administrator's KUBECONFIG for this cluster and its peers. */
  get kubeconfig(): string {
    return [this, ...Object.values(this.peers)].map((stage) => stage.cluster.kubeconfig).join(':');
  }

  /** Runs the doctor on this namespace, with JSON output and no grace, unless the arguments say otherwise. */
  doctor(args: Args = [], options: RunOptions = {}) {
    const given = words(args);
    const unless = (flag: RegExp, ...defaults: string[]) => (given.some((word) => flag.test(word)) ? [] : defaults);
    const defaults = [
      ...unless(/^(-n|-A|--namespace|--all-namespaces)\b/, '-n', this.namespace),
      ...unless(/^(-o|--output)\b/, '-o', 'json'),
      ...unless(/^--grace\b/, '--grace', '0s'),
      ...unless(/^--probe-image\b/, '--probe-image', busybox),
    ];
    return doctor([...given, ...defaults], { ...options, env: { KUBECONFIG: this.kubeconfig, ...options.env } });
  }

  /** Runs on `close`, last first. */
  defer(undo: () => unknown) {
    this.#undo.push(undo);
  }

  async close() {
    const errors: unknown[] = [];
    for (const undo of this.#undo.splice(0).reverse()) {
      try {
        await undo();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw new Error(`Could not clean up ${this.namespace}: ${errors.join('\n')}`);
  }
}

/** A stage that closes when the ava test ends. */
export async function openStage(t: { teardown(undo: () => Promise<void>): void }, cluster?: Cluster) {
  const stage = await Stage.open(cluster);
  t.teardown(() => stage.close());
  return stage;
}
