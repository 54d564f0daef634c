import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(js.configs.recommended, typescript.configs.recommendedTypeChecked, {
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    // Names, messages and logs stay text.
    "no-restricted-syntax": [
      "error",
      "JSXAttribute[name.name='dangerouslySetInnerHTML']",
      "Identifier[name='innerHTML']",
    ],
  },
});
