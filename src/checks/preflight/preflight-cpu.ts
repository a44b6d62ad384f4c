import { defineCheck } from '../../engine/index.ts';
import { capacityLine, HOW_CAPACITY_IS_JUDGED } from './lib/capacity.ts';
import { preflights } from './lib/requirements.ts';

export const cpu = defineCheck({
  id: 'preflight-cpu',
  title: 'Less CPU is free than the install needs',
  explanation: `The amount of --cpu ${HOW_CAPACITY_IS_JUDGED}`,
  subject: preflights,
  aspect: 'availability',
  run: (view, requirements) => capacityLine(view, requirements, 'cpu').fault,
});
