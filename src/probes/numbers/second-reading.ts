import { getOrAdd, observationKey } from '../../engine/index.ts';
import type { Series } from '../../k8s/metrics.ts';
import { secondReading, type SeriesReading } from '../../k8s/probes/numbers.ts';
import { oncePerRun } from '../once.ts';
import { defineRunner, NotTested } from '../runner.ts';
import { readUntil } from './patience.ts';
import { sourceRunners } from './sources.ts';

const readOnce = oncePerRun<unknown>();

export const secondReadingRunner = defineRunner({
  probe: secondReading,
  needs: 'get on pods/proxy',
  async run({ source, request, labels, metric, samples }, context) {
    const runner = sourceRunners.find(({ probe }) => probe.id === source);
    if (!runner) throw new NotTested('their source is unknown');
    const kept = new Map<string, Series>();
    const isWanted = (series: Series) => Object.entries(labels).every(([key, value]) => series.labels[key] === value);
    await readUntil(context, async (turn) => {
      const key = `${turn} ${observationKey(source, request)}`;
      const reading = (await readOnce(context, key, () => runner.run(request as never, context))) as SeriesReading;
      if (reading.isSilent) return false;
      for (const series of reading.series.filter(isWanted)) {
        const { points } = getOrAdd(kept, series.name + JSON.stringify(series.labels), () => ({
          ...series,
          points: [],
        }));
        points.push(...series.points.filter(([time]) => time > (points.at(-1)?.[0] ?? 0)));
      }
      return [...kept.values()].every(({ name, points }) => name !== metric || points.length >= samples);
    });
    return { series: [...kept.values()] };
  },
});
