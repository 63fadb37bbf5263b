import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(globalIgnores(["build*/"]), js.configs.recommended, {
  files: ["**/*.{ts,tsx}"],
  extends: [typescript.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    // A profile's text reaches the page only as text nodes.
    "no-restricted-syntax": [
      "error",
      "JSXAttribute[name.name='dangerouslySetInnerHTML']",
      "MemberExpression[property.name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]",
    ],
  },
});
