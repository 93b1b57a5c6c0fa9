import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      // The type checker finds undefined names.
      "no-undef": "off",
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        { property: "innerHTML", message: "Students' text must stay text." },
      ],
    },
  },
];
