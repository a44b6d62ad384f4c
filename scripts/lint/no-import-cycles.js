// An ESLint rule: no file imports itself by way of others, types included, and no area of checks imports another.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import ts from 'typescript';

const imports = new Map();

function importsOf(file) {
  if (!imports.has(file)) {
    const named = existsSync(file) ? ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles : [];
    const own = named.filter(({ fileName }) => fileName.startsWith('.'));
    imports.set(
      file,
      own.map(({ fileName }) => resolve(dirname(file), fileName)),
    );
  }
  return imports.get(file);
}

function wayBack(from, to) {
  const ways = new Map([[from, [from]]]);
  for (const [file, way] of ways) {
    if (file === to) return way;
    for (const next of importsOf(file)) if (!ways.has(next)) ways.set(next, [...way, next]);
  }
  return undefined;
}

const areaOf = (file) => /src[\\/]checks[\\/]([^\\/]+)[\\/]/.exec(file)?.[1];

export const noImportCycles = {
  create: (context) => ({
    ':matches(ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration)[source.value=/^\\./]'(
      node,
    ) {
      const [file, target] = [context.filename, resolve(dirname(context.filename), node.source.value)];
      const way = wayBack(target, file);
      if (way) context.report({ node, message: `A cycle: ${way.map((each) => basename(each)).join(' > ')}` });
      if (areaOf(file) && areaOf(target) && areaOf(file) !== areaOf(target)) {
        context.report({ node, message: 'One area of checks never imports another: move what both need down.' });
      }
    },
  }),
};
