import { statSync } from 'node:fs';
import { unlessInvalid, type Catalog } from '../../engine/index.ts';
import type { Project } from './project.ts';

const USUAL_FILE = '.kubectl-doctor.yaml';

/** `given` is the value of --config, where an empty one stands for no file. */
export async function openProject(catalog: Catalog, given: string | undefined): Promise<Project | undefined> {
  // A pipe or a device of that name could keep us waiting.
  const isFound =
    given === undefined && unlessInvalid(() => statSync(USUAL_FILE, { throwIfNoEntry: false })?.isFile()) === true;
  const file = isFound ? USUAL_FILE : given;
  return file ? (await import('./load.ts')).loadProject(catalog, file, isFound, Date.now()) : undefined;
}
