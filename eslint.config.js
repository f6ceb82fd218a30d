import js from '@eslint/js';
import globals from 'globals';

const MARKUP = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'srcdoc'];

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error', 'no-eval': 'error' } },
  {
    files: ['app/web/page/*.js'],
    languageOptions: { globals: globals.browser },
    rules: {
      'no-restricted-properties': ['error', ...MARKUP.map((property) => ({ property, message: 'Use dom.js.' }))],
    },
  },
  { files: ['packaging/npm/**/*.js', 'tests/client/*.js'], languageOptions: { globals: globals.nodeBuiltin } },
  // A test also has functions that run in the browser.
  { files: ['tests/page/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
