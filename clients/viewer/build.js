// Writes the viewer's static files to the folder given, or to dist.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

import { build } from 'esbuild';

const here = fileURLToPath(new URL('.', import.meta.url));
const out = resolve(process.argv[2] ?? join(here, 'dist'));

const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: [{ in: 'src/main.ts', out: 'viewer' }, { in: 'page/viewer.css', out: 'viewer' }],
  outdir: out,
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  metafile: true,
  logLevel: 'warning',
});
for (const name of ['index.html', 'icon.svg']) copyFileSync(join(here, 'page', name), join(out, name));

/** The licence of a bundled package, which asks that its notice go wherever its code does. */
function noticeOf(folder) {
  const read = (name) => readFileSync(join(here, folder, name), 'utf8');
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = readdirSync(join(here, folder)).filter((file) => /^licen[cs]e/i.test(file)).map(read);
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

const packages = Object.keys(metafile.inputs)
  .flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
writeFileSync(join(out, 'licenses.txt'), [...new Set(packages)].sort().map(noticeOf).join('\n\n\n'));
