import { View } from '../../engine/index.ts';
import { Node, Pod } from '../../k8s/kinds/index.ts';
import { METRIC } from '../../k8s/metrics.ts';
import { ownMetricsOf } from '../numbers/own-metrics.ts';
import { fullest, type Reserve, reserveOf } from '../numbers/reserve.ts';
import { lastValue, type Numbers, seriesOf } from '../numbers/series.ts';
import { stored } from '../numbers/stores.ts';

export interface NodeReserve extends Reserve {
  /** As a report names it. */
  label: 'Memory' | 'Disk' | 'Inodes' | 'Processes' | 'Connections';
  /** The kubelet's series that it follows. */
  metric: string;
}

const labelled = (label: NodeReserve['label'], metric: string, ...reserves: (Reserve | undefined)[]): NodeReserve[] => {
  const reserve = fullest(reserves);
  return reserve ? [{ ...reserve, label, metric }] : [];
};

export function reservesIn(numbers: Numbers | undefined, node: string): NodeReserve[] {
  const onDisks = (name: string, unit: Reserve['unit'], size: string, free: string) =>
    ['nodefs', 'imagefs'].map((disk) =>
      reserveOf(`${name} on the ${disk} of ${node}`, unit, numbers, {
        limit: lastValue(numbers, size, { disk }),
        free: seriesOf(numbers, free, { disk }),
      }),
    );
  const memory = {
    limit: (lastValue(numbers, METRIC.nodeMemory) ?? NaN) + (lastValue(numbers, METRIC.nodeMemoryFree) ?? NaN),
    used: seriesOf(numbers, METRIC.nodeMemory),
  };
  const processes = {
    limit: lastValue(numbers, METRIC.nodeMostProcesses),
    used: seriesOf(numbers, METRIC.nodeProcesses),
  };
  return [
    ...labelled('Memory', METRIC.nodeMemory, reserveOf(`the memory used on ${node}`, 'bytes', numbers, memory)),
    ...labelled(
      'Disk',
      METRIC.nodeDiskFree,
      ...onDisks('the space used', 'bytes', METRIC.nodeDiskSize, METRIC.nodeDiskFree),
    ),
    ...labelled(
      'Inodes',
      METRIC.nodeInodesFree,
      ...onDisks('the number of inodes used', 'count', METRIC.nodeInodes, METRIC.nodeInodesFree),
    ),
    ...labelled(
      'Processes',
      METRIC.nodeProcesses,
      reserveOf(`the number of processes on ${node}`, 'count', numbers, processes),
    ),
  ];
}

/** An exporter's `instance` is the node's name or its address, as it was installed. */
export function isOfNode({ node: named, instance = '' }: Record<string, string>, { metadata, status }: Node): boolean {
  const host = instance.replace(/:\d+$/, '');
  return named
    ? named === metadata.name
    : host === metadata.name || !!status?.addresses?.some(({ address }) => address === host);
}

/** The part of a store's answer that is about one node. */
export function aboutNode(view: View, numbers: Numbers | undefined, name: string): Numbers | undefined {
  const node = numbers && view.optional(() => view.get(Node, undefined, name));
  return numbers && node && { ...numbers, series: numbers.series.filter(({ labels }) => isOfNode(labels, node)) };
}

/** The kubelet does not count tracked connections. node-exporter does, and is asked itself only on a suspicion. */
export function connectionsOn(view: View, node: string, isSuspect: boolean): NodeReserve[] {
  const fromExporter = () => {
    const pods = view.held(Pod, { fields: { 'spec.nodeName': node } });
    const exporter = pods.find(({ metadata }) => /node-exporter/.test(metadata.name));
    return exporter && ownMetricsOf(view, exporter);
  };
  const known = aboutNode(view, stored(view, [METRIC.connections, METRIC.mostConnections], {}), node);
  const numbers = known?.series.length || !isSuspect || view.origin !== 'cluster' ? known : fromExporter();
  const use = { limit: lastValue(numbers, METRIC.mostConnections), used: seriesOf(numbers, METRIC.connections) };
  return labelled(
    'Connections',
    METRIC.connections,
    reserveOf(`the number of tracked connections on ${node}`, 'count', numbers, use),
  );
}

/** Six hours of the node's root file system, as node-exporter has them. */
export function diskHistoryOf(view: View, node: string): Reserve | undefined {
  const names = [METRIC.nodeDiskFree, METRIC.nodeDiskSize];
  const numbers = aboutNode(view, stored(view, names, { mountpoint: '/' }, 360), node);
  const use = { limit: lastValue(numbers, METRIC.nodeDiskSize), free: seriesOf(numbers, METRIC.nodeDiskFree) };
  return reserveOf(`the space used on the root disk of ${node}`, 'bytes', numbers, use);
}
