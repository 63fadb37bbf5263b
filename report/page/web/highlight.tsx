// Colours one row of source or SASS. Tokens become elements with text nodes, never markup.
import type { ComponentChild } from "preact";
import type { Grammar, TokenStream } from "prismjs";
import Prism from "prismjs/components/prism-core";
import "prismjs/components/prism-clike";
import "prismjs/components/prism-c";
import "prismjs/components/prism-cpp";
import "prismjs/components/prism-python";

export const SASS: Grammar = {
  opcode: { pattern: /^(\s*(?:@\S+\s+)?)[A-Z]\w*/, lookbehind: true, greedy: true },
  keyword: /@!?U?P\w+/,
  number: /\b(?:0x[\da-f]+|\d+(?:\.\d+)?(?:e[+-]?\d+)?)\b/,
};

const CUDA = Prism.languages.insertBefore("cpp", "keyword", {
  qualifier: { pattern: /\b__\w+__\b/, alias: "keyword" },
});

/** Python is for Triton's and Numba's kernels. */
export const grammarFor = (path: string) => (path.endsWith(".py") ? Prism.languages.python! : CUDA);

function render(tokens: TokenStream): ComponentChild {
  if (typeof tokens === "string") return tokens;
  if (Array.isArray(tokens)) return tokens.map(render);
  const kinds = [tokens.type, tokens.alias ?? []].flat().map((kind) => `token-${kind}`);
  return <span class={kinds.join(" ")}>{render(tokens.content)}</span>;
}

export function Code({ text, grammar }: { text: string; grammar: Grammar }) {
  return <code>{render(Prism.tokenize(text, grammar))}</code>;
}
