import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import which from 'which';

export function launch() {
  const executablePath = process.env.CHROMIUM ?? which.sync('chromium', { nothrow: true });
  if (!executablePath) throw new Error('Install chromium, or set CHROMIUM to the path of a Chrome.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** Opens HTML as a file. `problems` collects each request beyond it, and each error, dialog or breach of its policy. */
export async function openPage(browser, html, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'doctor-page-'));
  const url = pathToFileURL(join(folder, 'report.html'));
  writeFileSync(url, html);
  const page = await browser.newPage(options);
  page.on('close', () => rmSync(folder, { recursive: true }));
  const problems = [];
  page.on('request', (request) => request.url() === url.href || problems.push(request.url()));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('dialog', (dialog) => problems.push(dialog.message()) && dialog.dismiss());
  await page.goto(url.href);
  return { page, problems };
}
