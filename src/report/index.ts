import type { Report } from '../engine/index.ts';
import { renderJson, renderYaml } from './data.ts';
import { renderJunit } from './junit.ts';
import { renderMarkdown } from './markdown.ts';
import type { Style } from './style.ts';
import { renderText } from './text.ts';

export const FORMATS = ['text', 'json', 'yaml', 'markdown', 'junit', 'html'] as const;
export type Format = (typeof FORMATS)[number];

export const renderers: Record<Format, (report: Report, style: Style) => string | Promise<string>> = {
  text: renderText,
  json: (report) => renderJson(report),
  yaml: renderYaml,
  markdown: renderMarkdown,
  junit: renderJunit,
  html: async (report, style) => (await import('./html/page.ts')).renderHtml(report, style),
};
