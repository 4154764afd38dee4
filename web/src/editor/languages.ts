// Colouring only: what a text means, and what is wrong with it, is for the engine to say.

import { StreamLanguage, type StreamParser, type StringStream } from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";

function transcriptToken(stream: StringStream): string | null {
  if (stream.sol()) {
    if (stream.match(/^\s*#.*/)) return "comment";
    if (stream.match(/^\s*@\w+/) || stream.match(/^\s*[^\s"'<>]*[<>]/)) return "keyword";
  }
  if (stream.match(/^"(?:[^"\\]|\\.)*"|^'(?:[^'\\]|\\.)*'/)) return "string";
  if (!stream.match(/^[^"']+/)) stream.next();
  return null;
}

interface ScenarioState {
  /** The marks that opened the block, or nothing in prose. */
  fence: string;
  block: string;
  lua?: unknown;
}

const scenario: StreamParser<ScenarioState> = {
  startState: () => ({ fence: "", block: "" }),
  copyState: (state) => ({ ...state, lua: state.lua && { ...state.lua } }),
  token(stream, state) {
    const [, marks, block = ""] = (stream.sol() && /^\s*(`{3,}|~{3,})\s*(\S*)/.exec(stream.string)) || [];
    if (marks?.startsWith(state.fence)) {
      state.fence = state.fence ? "" : marks;
      state.block = block.toLowerCase();
      state.lua = lua.startState?.(2);
      stream.skipToEnd();
      return "meta";
    }
    if (state.block === "lua") return lua.token(stream, state.lua);
    if (state.block === "redis") return transcriptToken(stream);
    stream.skipToEnd();
    return !state.fence && stream.string.startsWith("#") ? "heading" : null;
  },
};

export const languages = {
  lua: StreamLanguage.define(lua),
  transcript: StreamLanguage.define({ token: transcriptToken }),
  scenario: StreamLanguage.define(scenario),
  plain: [],
};

export type Language = keyof typeof languages;
