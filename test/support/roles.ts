import { readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { root } from './cli.ts';

/** The ClusterRoles of one file in rbac/. */
export function rolesIn(file: 'read' | 'custom' | 'connect' | 'kubelets' | 'deep') {
  return parseAllDocuments(readFileSync(`${root}/rbac/${file}.yaml`, 'utf8')).map((document) => document.toJS());
}
