export * from "./engine";
export type * from "./methods.gen";
