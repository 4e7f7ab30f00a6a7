import { fileURLToPath } from 'node:url';

import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

// Each of the viewer's folders may import only from those before it.
const VIEWER_FOLDERS = ['scene', 'play', 'ui', 'overlays', 'editor'];
const oneWayImports = VIEWER_FOLDERS.map((folder, index) => {
  const group = ['../*.js', ...VIEWER_FOLDERS.slice(index + 1).map((later) => `../${later}/*`)];
  return { files: [`viewer/src/${folder}/*.ts`], rules: { 'no-restricted-imports': ['error', { patterns: [{ group }] }] } };
});

export default typescript.config(
  { ignores: ['**/build', '**/dist', '**/generated'] },
  js.configs.recommended,
  oneWayImports,
  {
    files: ['**/*.{js,mjs}'],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: {
      parserOptions: {
        project: './tsconfig.json',
        tsconfigRootDir: fileURLToPath(new URL('.', import.meta.url)),
      },
    },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-floating-promises': [
        'error',
        {
          allowForKnownSafeCalls: [
            { from: 'package', package: 'node:test', name: ['test', 'describe', 'it'] },
          ],
        },
      ],
    },
  },
);
