import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["build/", "**/dist/"] },
  js.configs.recommended,
  ...typescript.configs.strict.map((config) => ({ ...config, files: ["**/*.ts"] })),
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  {
    files: ["tests/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "CallExpression Identifier[name=generateKeyPairSync]", message: "It can hang: use newKeyPair." },
      ],
    },
  },
];
