import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

const PARSE_HTML = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"];

export default defineConfig(globalIgnores([".*/", "dist/"]), {
  files: ["custom_components/**/*.js"],
  extends: [js.configs.recommended],
  languageOptions: { ecmaVersion: 2023, globals: globals.browser },
  rules: {
    eqeqeq: "error",
    "no-console": "error",
    "no-shadow": "error",
    "no-var": "error",
    "prefer-const": "error",
    "no-restricted-properties": [
      "error",
      ...PARSE_HTML.map((property) => ({ property, message: "Names and errors must stay text." })),
    ],
  },
});
