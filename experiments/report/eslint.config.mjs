import js from '@eslint/js';
import stylistic from '@stylistic/eslint-plugin';
import {defineConfig} from 'eslint/config';
import globals from 'globals';

export default defineConfig(
  {extends: [js.configs.recommended], plugins: {stylistic}, rules: {'stylistic/max-len': ['error', 120]}},
  {files: ['page/*.js'], languageOptions: {globals: globals.browser}},
);
