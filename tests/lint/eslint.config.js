import js from "@eslint/js";
import stylistic from "@stylistic/eslint-plugin";
import { defineConfig } from "eslint/config";
import globals from "globals";

export default defineConfig([
  {
    files: ["**/*.js"],
    plugins: { js, stylistic },
    extends: ["js/recommended"],
    rules: {
      eqeqeq: "error",
      "logical-assignment-operators": ["error", "always", { enforceForIfStatements: true }],
      "no-eval": "error",
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
        { object: "document", property: "write" },
      ],
      "no-var": "error",
      "prefer-const": "error",
      "stylistic/max-len": ["error", 120],
      "stylistic/semi": "error",
    },
  },
  {
    // The page joins these into one script.
    files: ["tools/view/html/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
]);
