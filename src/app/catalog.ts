import { checks, subjects } from '../checks/index.ts';
import type { Catalog } from '../engine/index.ts';
import { managerCaution } from '../facts/managers.ts';
import { relations } from '../facts/relations.ts';
import { kinds } from '../k8s/kinds/index.ts';

/** What every diagnosis starts from. */
export const catalog: Catalog = { kinds, subjects, checks, relations, caution: managerCaution };
