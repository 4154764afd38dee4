export const lesson: Record<string, string> = {};
