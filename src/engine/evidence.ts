import type { Evidence } from './report.ts';

export const fromObject = (text: string): Evidence => ({ source: 'object', text });
export const fromProbe = (text: string): Evidence => ({ source: 'probe', text });
export const fromLog = (text: string): Evidence => ({ source: 'log', text });
