import { defineCheck } from '../../engine/index.ts';
import { capacityLine, HOW_CAPACITY_IS_JUDGED } from './lib/capacity.ts';
import { preflights } from './lib/requirements.ts';

export const memory = defineCheck({
  id: 'preflight-memory',
  title: 'Less memory is free than the install needs',
  explanation: `The amount of --memory ${HOW_CAPACITY_IS_JUDGED}`,
  subject: preflights,
  aspect: 'availability',
  run: (view, requirements) => capacityLine(view, requirements, 'memory').fault,
});
