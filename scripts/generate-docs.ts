// Writes the check reference and the schema of a project's file.
import { writeFileSync } from 'node:fs';
import { generatedFiles } from './generated-files.ts';

for (const [path, text] of Object.entries(generatedFiles())) writeFileSync(`${import.meta.dirname}/../${path}`, text);
