import { execFile } from 'node:child_process';
import { resolve } from 'node:path';

export const root = resolve(import.meta.dirname, '../..');
export const demo = `${root}/demo/shop.snapshot`;

/** Runs the built command, with no kubeconfig unless one is given. */
export function cli(args, env = {}, cwd = undefined) {
  const options = { env: { HOME: `${root}/test/support`, PATH: process.env.PATH, ...env }, maxBuffer: 1 << 26, cwd };
  return new Promise((done) => {
    execFile(process.execPath, [`${root}/bin/kubectl-doctor.js`, ...args], options, (error, stdout, stderr) =>
      done({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}
